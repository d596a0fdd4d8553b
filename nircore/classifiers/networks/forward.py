"""An architecture's weights and forward pass. Feature maps are (rows, positions, channels)."""

from dataclasses import dataclass
from math import prod, sqrt
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor

from nircore.classifiers.networks.architecture import Architecture, Block


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class Net:
    architecture: Architecture
    weights: dict[str, Tensor]  # the trained arrays, and each batch norm's mean and variance

    @classmethod
    def start(cls, architecture: Architecture, generator: torch.Generator) -> Self:
        weights = {}
        for name, shape in architecture.shapes.items():
            weights[name] = values = torch.zeros(shape, device=generator.device)
            if name.endswith("scale"):
                values.fill_(1)
            elif name.endswith("weight"):
                taps = prod(shape[2:])
                if architecture.xavier:
                    values.normal_(0, sqrt(2 / (taps * sum(shape[:2]))), generator=generator)
                else:
                    bound = 1 / sqrt(taps * shape[len(shape) - 2])
                    values.uniform_(-bound, bound, generator=generator)
        return cls(architecture, weights)

    def __call__(self, x: Tensor, generator: torch.Generator | None = None, settle: bool = False) -> Tensor:
        h = x[:, :, None]
        for i, block in enumerate(self.architecture.blocks):
            h = _dropout(self._block(i, block, h, generator is not None or settle), block.dropout, generator)
        h = h.amax(dim=1) if self.architecture.global_pool else h.flatten(1)
        for i in range(len(self.architecture.hidden) + 1):
            if i:
                h = _dropout(h.relu(), self.architecture.dropout, generator)
            h = torch.addmm(self.weights[f"dense{i}.bias"], h, self.weights[f"dense{i}.weight"])
        return h

    def _block(self, i: int, block: Block, h: Tensor, measure: bool) -> Tensor:
        w = self.weights
        if block.padded:
            h = F.pad(h, (0, 0, (block.kernel - 1) // 2, block.kernel // 2))
        h = F.conv1d(h.transpose(1, 2), w[f"conv{i}.weight"], w[f"conv{i}.bias"])
        if block.norm:
            if measure:
                w[f"norm{i}.variance"], w[f"norm{i}.mean"] = torch.var_mean(h.detach(), (0, 2), correction=0)
            statistics = (None, None) if measure else (w[f"norm{i}.mean"], w[f"norm{i}.variance"])
            h = F.batch_norm(h, *statistics, w[f"norm{i}.scale"], w[f"norm{i}.shift"], measure)
        return (F.avg_pool1d if block.average else F.max_pool1d)(h.relu(), block.pool).transpose(1, 2)


def _dropout(h: Tensor, rate: float, generator: torch.Generator | None) -> Tensor:
    if generator is None or not rate:
        return h
    return h * (torch.rand(h.shape, generator=generator, device=h.device) >= rate) / (1 - rate)
