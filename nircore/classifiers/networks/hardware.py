"""Where networks run, and in which precision they train."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from nircore.arrays import Floats


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def on_device(values: Floats) -> Tensor:
    """As float32, sharing the array's memory where it can. NumPy asks for huge pages; PyTorch does not."""
    return torch.from_numpy(np.require(values, np.float32, ["C", "W"])).to(device())


def fastest_dtype() -> torch.dtype:
    """bfloat16 on a processor with instructions for it; others emulate it slowly.

    The answer is read, not timed, so that one machine always gives one result.
    """
    native = device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native and torch.backends.mkldnn.is_available() else torch.float32


@contextmanager
def repeatable() -> Iterator[None]:
    """Keep a GPU from choosing its convolutions by timing, or rounding them to TF32."""
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False), torch.no_grad():
        yield


@contextmanager
def without_subnormals() -> Iterator[None]:
    """Adam's averages for idle units decay to subnormal numbers, which many processors handle very slowly."""
    already = not (torch.tensor(1e-30) * 1e-10).item()
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(already)
