"""Adam on PyTorch's fused kernel, with very large matrices updated slice by slice.

The origin CNN's dense layer holds 64 million weights at 2,000 points. Its whole gradient would be written to
fresh memory and read back at every step; a slice's gradient is made, used and dropped within the cache.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from nircore.classifiers.networks.hardware import on_device

LARGE, _SLICE = 2**21, 2**19  # values


class Adam:
    def __init__(self, weights: dict[str, Tensor]) -> None:
        self.weights, self.steps, self.rate = weights, 0, 0.0
        self.means = {name: on_device(np.zeros(values.shape, np.float32)) for name, values in weights.items()}
        self.squares = {
            name: on_device(np.zeros(values.shape, np.float32)) for name, values in weights.items()
        }
        self.whole = [name for name, values in weights.items() if not is_sliced(values)]
        for name in self.whole:
            weights[name].requires_grad_()
        # Stands in for the sliced matrices, so that the backward pass reaches even a first layer.
        self.handle = torch.zeros((), requires_grad=True)

    def product(self, name: str, h: Tensor) -> Tensor:
        """h @ weights[name], for a sliced matrix. The backward pass updates it."""
        return _UpdatedProduct.apply(h, self.handle, self, name)

    def step(self, loss: Tensor, rate: float) -> None:
        self.rate = rate
        weights, means, squares = ([arrays[name] for name in self.whole] for arrays in self.arrays)
        *gradients, _ = torch.autograd.grad(loss, [*weights, self.handle], allow_unused=True)
        # The fused kernel needs each gradient laid out exactly as its weights are.
        self.update(weights, means, squares, [each.flatten().view(each.shape) for each in gradients])
        self.steps += 1

    @property
    def arrays(self) -> tuple[dict[str, Tensor], ...]:
        return self.weights, self.means, self.squares

    @torch.no_grad()
    def update(
        self, weights: list[Tensor], means: list[Tensor], squares: list[Tensor], gradients: list[Tensor]
    ) -> None:
        counts = list(torch.full((len(weights),), float(self.steps), device=weights[0].device))
        constants: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
        adam(
            weights,
            gradients,
            means,
            squares,
            [],
            counts,
            fused=True,
            lr=self.rate,
            amsgrad=False,
            maximize=False,
            **constants,
        )


def is_sliced(weight: Tensor) -> bool:
    return weight.is_cpu and weight.ndim == 2 and weight.numel() > LARGE


def product_in_slices(h: Tensor, weight: Tensor) -> Tensor:
    """h @ weight in h's precision, summed in float32, converting the weights a slice at a time."""
    if h.dtype == weight.dtype:
        return h @ weight
    total = weight.new_zeros(len(h), weight.shape[1])
    for rows in _slices(weight):
        total += h[:, rows].contiguous() @ weight[rows].to(h.dtype)
    return total


def _slices(weight: Tensor) -> list[slice]:
    height = max(_SLICE // weight.shape[1], 1)
    return [slice(start, start + height) for start in range(0, len(weight), height)]


class _UpdatedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, handle: Tensor, optimiser: Adam, name: str) -> Tensor:
        ctx.save_for_backward(h)
        ctx.optimiser, ctx.name = optimiser, name
        return product_in_slices(h, optimiser.weights[name])

    @staticmethod
    def backward(ctx: Any, output: Tensor) -> tuple[Tensor | None, None, None, None]:
        (h,) = ctx.saved_tensors
        weight, mean, square = (arrays[ctx.name] for arrays in ctx.optimiser.arrays)
        output, upstream = output.to(h.dtype), torch.empty_like(h) if ctx.needs_input_grad[0] else None
        for rows in _slices(weight):
            if upstream is not None:
                upstream[:, rows] = output @ weight[rows].to(h.dtype).T
            gradient = (h[:, rows].T.contiguous() @ output).float()
            ctx.optimiser.update([weight[rows]], [mean[rows]], [square[rows]], [gradient])
        return upstream, None, None, None
