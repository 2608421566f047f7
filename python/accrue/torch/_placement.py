"""Where a scatter of tensors runs: on their CUDA device if it shares memory with Vulkan, or else through the host."""

import functools
import math
import sys
import threading
import warnings
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from .. import _devices, _native
from .._arrays import Array
from .._scatter import stray_error
from . import _deferred
from ._forks import abandon_in_children

if TYPE_CHECKING:
    from ._bridge import Bridge

# The types that a GPU sums as they are.
_SHARED = (torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.int32, torch.int64)

_bridges: "dict[torch.device, Bridge | None]" = {}
_opening = threading.Lock()
abandon_in_children(_bridges)


@functools.cache
def element(dtype: torch.dtype) -> _native.Element:
    return _native.Element(str(dtype).removeprefix("torch."))


@functools.lru_cache(256)
def _options(values: torch.dtype, result: torch.dtype, width: int, op: str) -> _native.Options:
    # For PyTorch, the sum of booleans is their "or".
    op = "max" if (values, op) == (torch.bool, "sum") else op
    return _native.Options(element(values), element(result), width, op, "exact", None, "error", False, False)


def _open(device: torch.device) -> "Bridge | None":
    try:
        if device.type != "cuda" or torch.version.cuda is None or sys.platform != "linux":
            raise RuntimeError(
                "only CUDA on Linux shares its memory with accrue; keep them on the CPU to save the copies"
            )
        if not _devices.may_load_driver():
            raise RuntimeError("a GPU driver does not survive a fork; start this process by spawn")
        from ._bridge import Bridge

        return Bridge(device)
    except ImportError as error:
        cause = f"{error}; run `pip install cuda-bindings`"
    except RuntimeError as error:
        cause = str(error)
    warnings.warn(f"accrue copies tensors on {device} through the host, which is exact but slow: {cause}", stacklevel=2)
    return None


def _bridge(device: torch.device) -> "Bridge | None":
    with _opening:
        if device not in _bridges:
            _bridges[device] = _open(device)
        return _bridges[device]


def _raw(tensor: Tensor) -> tuple[Array, _native.Element]:
    """The bytes of a contiguous tensor on the CPU."""
    flat = tensor.detach().as_strided([tensor.numel()], [1])
    return flat.view(torch.uint8).numpy(), element(tensor.dtype)


def _through_host(
    index: Tensor, rows: Tensor, options: _native.Options, initial: Tensor | None, result: Tensor
) -> None:
    index, rows = index.cpu().contiguous(), rows.resolve_conj().resolve_neg().cpu().contiguous()
    on_host = (
        result
        if result.is_cpu and result.is_contiguous()
        else torch.empty(result.shape, dtype=result.dtype, device="cpu")
    )
    if initial is not None:
        on_host.copy_(initial)
    try:
        _devices.engine(None).scatter(_raw(index), _raw(rows), _raw(on_host), initial is not None, options)
    except _native.StrayIndex:
        raise stray_error(index.numpy(), len(result), can_drop=False) from None
    if on_host is not result:
        result.copy_(on_host)


def reduce_rows(index: Tensor, rows: Tensor, op: str, initial: Tensor | None, result: Tensor) -> None:
    """Fills `result`. The rows and the bins are along the first dimension, and any strides will do."""
    width = math.prod(rows.shape[1:])
    if width == 0:
        return
    options = _options(rows.dtype, result.dtype, width, op)
    if rows.is_complex() and rows.is_cuda:
        rows, result = torch.view_as_real(rows.resolve_conj()), torch.view_as_real(result)
        reduce_rows(index, rows, op, None if initial is None else torch.view_as_real(initial.resolve_conj()), result)
    elif not rows.is_cpu and (bridge := _bridge(rows.device)) and rows.dtype in _SHARED:
        bridge.reduce(options, element(index.dtype), index, rows, initial, result)
        _deferred.raise_earlier()
    else:
        _through_host(index, rows, options, initial, result)
        if rows.is_cuda:
            _deferred.synchronize()


def release_scratch() -> None:
    """Frees the working memory that is kept between calls, which `torch.cuda.empty_cache` does not see."""
    _devices.release_scratch()
    for bridge in filter(None, list(_bridges.values())):
        bridge.release()
