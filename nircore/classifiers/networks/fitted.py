"""A trained network's scores and gradients, always in float32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from nircore.arrays import Floats, Ints, State
from nircore.classifiers.networks.architecture import Architecture
from nircore.classifiers.networks.forward import Net, device

_ROWS = 16  # every pass has this many rows, so that rounding cannot depend on what else is predicted
_PATH_STEPS = 16


@contextmanager
def repeatable() -> Iterator[None]:
    """Keep a GPU from choosing its convolutions by timing, or rounding them to TF32."""
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False), torch.no_grad():
        yield


def standardised(scaling: State, x: Floats) -> Tensor:
    return torch.from_numpy(((x - scaling["centre"]) / scaling["scale"]).astype(np.float32)).to(device())


class Fitted:
    def __init__(self, architecture: Architecture, state: State) -> None:
        arrays = {name: np.require(values, np.float32, "W") for name, values in state["weights"].items()}
        self.net = Net(architecture, {name: torch.from_numpy(a).to(device()) for name, a in arrays.items()})
        self.state = state

    def scores(self, x: Floats) -> Floats:
        return self._in_passes(lambda rows: self.net(standardised(self.state, x[rows])), len(x))

    def saliency(self, x: Floats, y: Ints) -> Floats:
        """(n, points) size of the gradient of class y's score."""
        gradient = self._in_passes(lambda rows: self._gradient(x[rows], y[rows]), len(x))
        return np.abs(gradient) / self.state["scale"]

    def integrated_gradients(self, x: Floats, y: Ints) -> Floats:
        """(n, points) shares of the rise in class y's score from the mean training spectrum to x."""
        start = self.state["mean"]
        along = (np.arange(_PATH_STEPS)[:, None] + 0.5) / _PATH_STEPS
        with repeatable():
            paths = (
                self._gradient(start + along * (row - start), np.full(_PATH_STEPS, code))
                for row, code in zip(x, y, strict=True)
            )
            gradient = np.array([path.mean(dim=0).cpu().numpy() for path in paths])
        return gradient * (x - start) / self.state["scale"]

    def _gradient(self, x: Floats, y: Ints) -> Tensor:
        """Scores are taken from their mean over the classes: what all share says nothing of any."""
        inputs = standardised(self.state, x).requires_grad_()
        with torch.enable_grad():
            scores = self.net(inputs)
            own = scores[np.arange(len(y)), y] - scores.mean(dim=1)
            return torch.autograd.grad(own.sum(), inputs)[0]

    def _in_passes(self, compute: Callable[[Ints], Tensor], n: int) -> Floats:
        if not n:
            return np.empty((0, self.state["classes"]))
        rows = np.minimum(np.arange(n + -n % _ROWS), n - 1).reshape(-1, _ROWS)
        with repeatable():
            return np.concatenate([compute(part).cpu().numpy() for part in rows], dtype=np.float64)[:n]
