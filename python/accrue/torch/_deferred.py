"""Errors that only the GPU can notice. Each call leaves its findings here, and looks at those of the call before.

By then it has queued its own work, so the GPU is not left idle while the host waits.
"""

import atexit
import collections
from collections.abc import Callable

import torch
from torch import Tensor

from .._scatter import stray_error
from ._forks import abandon_in_children

Verdict = Callable[[list[int]], None]

_pending: collections.deque[tuple[torch.cuda.Event, Tensor, Verdict]] = collections.deque()


def _settle(kept: int) -> None:
    while len(_pending) > kept:
        try:
            arrived, findings, verdict = _pending.popleft()
        except IndexError:
            return  # Another thread has it.
        arrived.synchronize()
        verdict(findings.tolist())


def leave(findings: Tensor, stream: torch.cuda.Stream, verdict: Verdict) -> torch.cuda.Event:
    """Sends `findings` to the host on the current `stream`, for `verdict` to judge. The event marks their arrival."""
    on_host, arrived = findings.to("cpu", non_blocking=True), torch.cuda.Event()
    arrived.record(stream)
    _pending.append((arrived, on_host, verdict))
    return arrived


def raise_earlier() -> None:
    """Raises any error of the calls before the one that has just left its findings."""
    _settle(kept=1)


def synchronize() -> None:
    """Waits for accrue's work on CUDA tensors, and raises any error that it met, such as a bad index."""
    _settle(kept=0)


def earlier_stray(position: int, bins: int) -> IndexError:
    return IndexError(
        f"in an earlier call on CUDA tensors, the index at position {position} was out of range for {bins} bins, so "
        "that call's result is wrong; call accrue.torch.synchronize() after each call to find which"
    )


def in_range(index: Tensor, bins: int) -> Tensor:
    """Checks `index`, and gives one that is safe meanwhile. PyTorch's own check would end all use of CUDA."""
    if index.numel() == 0:
        return index
    safe = index.clamp(0, bins - 1)
    if not index.is_cuda or bins == 0:
        if bins == 0 or not torch.equal(safe, index):
            raise stray_error(index.cpu().numpy(), bins, can_drop=False)
        return index

    def verdict(found: list[int]) -> None:
        if found[0]:
            raise earlier_stray(found[1], bins)

    leave(torch.stack((safe != index).max(0)), torch.cuda.current_stream(index.device.index), verdict)
    raise_earlier()
    return safe


atexit.register(synchronize)
abandon_in_children(_pending)
