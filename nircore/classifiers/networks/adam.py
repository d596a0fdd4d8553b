"""Adam, through PyTorch's fused kernel. Its optimiser classes would import the compiler, which takes seconds."""

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, weights: dict[str, Tensor]) -> None:
        self.weights = [values.requires_grad_() for values in weights.values()]
        self.means = [torch.zeros_like(values) for values in self.weights]
        self.squares = [torch.zeros_like(values) for values in self.weights]
        self.counts = [torch.zeros((), device=values.device) for values in self.weights]
        self.steps = 0

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, self.weights)]
        with torch.no_grad():
            adam(
                self.weights,
                gradients,
                self.means,
                self.squares,
                [],
                self.counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )
        self.steps += 1
