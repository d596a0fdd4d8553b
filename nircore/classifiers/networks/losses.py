"""What training minimises. Each gives one value per row."""

import torch
from torch import Tensor

FOCUS = 2.0  # γ of the focal loss


def focal(logits: Tensor, y: Tensor, alpha: Tensor, gamma: float) -> Tensor:
    """(n,) −α_t (1 − p_t)^γ log p_t, with one α per class. At γ = 0 it is the cross-entropy."""
    log_p = torch.log_softmax(logits, dim=1).gather(1, y[:, None])[:, 0]
    return -alpha[y] * (1 - log_p.exp()) ** gamma * log_p


def squared_error(output: Tensor, target: Tensor) -> Tensor:
    return ((output - target) ** 2).mean(dim=1)
