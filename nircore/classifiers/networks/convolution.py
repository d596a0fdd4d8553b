"""Convolution of (rows, positions, channels) feature maps with (out, in, kernel) weights."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

_STRIDE = 48  # outputs per tile


def channels_last(operation: Callable[..., Tensor], h: Tensor, *arguments: Any) -> Tensor:
    """Apply a 2-D operation to a feature map. PyTorch's 1-D ones would reorder the memory each time."""
    return operation(h[:, None].permute(0, 3, 1, 2), *arguments).permute(0, 2, 3, 1).flatten(1, 2)


def convolve(h: Tensor, weight: Tensor, training: bool) -> Tensor:
    """Without padding or bias. Tiles pay in training on a processor, where long kernels mix many channels."""
    (_, length, channels), kernel = h.shape, weight.shape[2]
    if h.is_cpu and training and channels >= 32 and kernel >= 9 and length >= 2 * _STRIDE:
        return tiled(h, weight)
    return channels_last(F.conv2d, h, weight[:, :, None])


def tiled(h: Tensor, weight: Tensor, stride: int = _STRIDE) -> Tensor:
    """The same sums by overlap-save, with every stage one matrix product: a third of the multiplications.

    Each tile of the input, and the kernel, go to the frequency domain, multiply there, and come back.
    """
    (rows, length, channels), (filters, _, kernel) = h.shape, weight.shape
    into, of_kernel, back = _transforms(kernel, stride, h.dtype)
    tiles = _Tiles.apply(h, kernel, stride)
    spectrum = (into @ tiles.flatten(1)).view(len(into), -1, channels)
    response = (of_kernel @ weight.permute(2, 1, 0).flatten(1)).view(-1, channels, filters)
    outputs = back @ torch.bmm(spectrum, response).flatten(1)
    return _Joined.apply(outputs.view(stride, rows, -1, filters), length - kernel + 1)


@cache
def _transforms(kernel: int, stride: int, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
    """Real matrices with back @ ((into @ tile) × (of_kernel @ weights)) = the tile's `stride` outputs.

    The frequencies are the odd multiples of π / size, so none is purely real, and Gauss's rule does each
    complex product in three real ones: with k1 = (a + b)c, k2 = a(d − c) and k3 = b(c + d),
    (a + ib)(c + id) = (k1 − k3) + i(k1 + k2).
    """
    size = _tile_size(kernel, stride)
    angles = np.outer(np.arange(1, size, 2) * np.pi / size, np.arange(size))
    cos, sin = np.cos(angles), np.sin(angles)
    into = np.vstack([cos - sin, cos, -sin])
    of_kernel = np.vstack([cos, sin - cos, cos + sin])[:, :kernel]
    back = 2 / size * np.vstack([cos - sin, -sin, -cos])[:, :stride].T
    return tuple(torch.tensor(np.ascontiguousarray(m), dtype=dtype) for m in (into, of_kernel, back))  # type: ignore[return-value]


def _tile_size(kernel: int, stride: int) -> int:
    return stride + kernel - 1 + (stride + kernel - 1) % 2


class _Tiles(torch.autograd.Function):
    """(rows, positions, channels) to overlapping tiles, (size, rows, tiles, channels)."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, kernel: int, stride: int) -> Tensor:
        ctx.length, ctx.stride = h.shape[1], stride
        size, tiles = _tile_size(kernel, stride), -((kernel - 1 - ctx.length) // stride)
        padded = F.pad(h, (0, 0, 0, (tiles - 1) * stride + size - ctx.length))
        return padded.unfold(1, size, stride).permute(3, 0, 1, 2).contiguous()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        parts = gradient.permute(1, 2, 0, 3).split(ctx.stride, dim=2)
        rows, tiles, _, channels = parts[0].shape
        summed = gradient.new_zeros(rows, tiles + len(parts), ctx.stride, channels)
        for lag, part in enumerate(parts):
            summed[:, lag : lag + tiles, : part.shape[2]] += part
        return summed.flatten(1, 2)[:, : ctx.length], None, None


class _Joined(torch.autograd.Function):
    """(stride, rows, tiles, channels) to (rows, length, channels) in one copy each way."""

    @staticmethod
    def forward(ctx: Any, tiles: Tensor, length: int) -> Tensor:
        ctx.shape = tiles.shape
        h = tiles.new_empty(tiles.shape[1], length, tiles.shape[3])
        for part, tile in _matched(h, tiles):
            part.copy_(tile)
        return h

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        tiles = gradient.new_empty(ctx.shape)
        tiles[:, :, -1] = 0
        for part, tile in _matched(gradient, tiles):
            tile.copy_(part)
        return tiles, None


def _matched(h: Tensor, tiles: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Views of the same values in both layouts: the whole tiles, and the last one."""
    stride, whole = len(tiles), tiles.shape[2] - 1
    body, tail = h[:, : whole * stride], h[:, whole * stride :]
    by_row = tiles.permute(1, 2, 0, 3)
    return [
        (body.unflatten(1, (whole, stride)), by_row[:, :whole]),
        (tail, by_row[:, whole, : tail.shape[1]]),
    ]
