"""Matrix products by the fastest library for this processor.

The choice rests on the processor's features and never on a timing, so a resumed run rounds as it did before.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

# Multiplications below which a product is too short to repay oneDNN's set-up.
LARGE = 5_000_000


@cache
def has_avx512() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


@cache
def has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16 itself."""
    return has_avx512() and torch.cpu._is_avx512_bf16_supported()


def uses_onednn(left: Tensor, right: Tensor) -> bool:
    """torch gives float32 products to MKL, which leaves the AVX-512 of AMD's processors unused."""
    is_large = right.ndim == 2 and left.numel() * right.shape[1] >= LARGE
    return is_large and left.dtype == torch.float32 and not left.requires_grad and has_avx512()


def product(left: Tensor, right: Tensor) -> Tensor:
    """left @ right, on the CPU."""
    if left.dtype == torch.bfloat16 and not has_bfloat16():
        # torch's own stand-in is many times slower.
        return product(left.float(), right.float()).bfloat16()
    if uses_onednn(left, right):
        onednn: Any = torch.ops.mkldnn
        return onednn._linear_pointwise(left, right.T, None, "none", [], "")
    return left @ right


def add_product(total: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """total += left @ right"""
    if left.dtype != total.dtype or uses_onednn(left, right):
        return total.add_(product(left, right))
    return total.addmm_(left, right)
