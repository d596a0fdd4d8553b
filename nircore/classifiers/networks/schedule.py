"""The learning rate at each step, and when to stop."""

from dataclasses import dataclass
from math import ceil, cos, inf, pi

_DECAY = 1e-4
_PLATEAU, _DROP = 10, 0.2
_FULL_EPOCH = 8  # steps; a shorter epoch counts as a part of one, or a small set would stall before it learnt


@dataclass
class Progress:
    schedule: str
    first_rate: float
    patience: int
    epochs: int
    steps_per_epoch: int
    lowest: float = inf  # validation loss
    stalled: int = 0  # epochs since the lowest
    drops: int = 0

    def rate(self, step: int) -> float:
        factors = {
            "constant": 1.0,
            "decay": 1 / (1 + _DECAY * step),
            "plateau": _DROP**self.drops,
            "cosine": (1 + cos(pi * step / (self.epochs * self.steps_per_epoch))) / 2,
        }
        return self.first_rate * factors[self.schedule]

    def observe(self, validation_loss: float) -> bool:
        """Note an epoch's validation loss, and say whether it is the lowest yet."""
        if validation_loss < self.lowest:
            self.lowest, self.stalled = validation_loss, 0
            return True
        self.stalled += 1
        self.drops += self.stalled % self._stretched(_PLATEAU) == 0
        return False

    @property
    def exhausted(self) -> bool:
        return 0 < self._stretched(self.patience) <= self.stalled

    def _stretched(self, epochs: int) -> int:
        return ceil(epochs * max(_FULL_EPOCH / self.steps_per_epoch, 1))
