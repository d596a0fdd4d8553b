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
    """bfloat16 on a processor with instructions for it. Others emulate it slowly, and a GPU gains nothing
    on networks this small. The answer is read, not timed, so that one machine always gives one result."""
    native = torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native and device().type == "cpu" else torch.float32


@contextmanager
def repeatable() -> Iterator[None]:
    """Keep a GPU from choosing its convolutions by timing, or rounding them to TF32."""
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False), torch.no_grad():
        yield
