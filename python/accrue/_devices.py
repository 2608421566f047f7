"""Where calls run."""

import ctypes
import os

from . import _native

_engines: dict[str | None, _native.Engine] = {}

# A driver that a parent has loaded hangs or crashes in its forked child.
_may_have_driver = False
_has_inherited_driver = False


def may_load_driver() -> bool:
    """Call this before anything that may load a GPU driver. It is false in a child that has inherited one."""
    global _may_have_driver
    _may_have_driver = True
    return not _has_inherited_driver


def engine(device: str | None) -> _native.Engine:
    if device not in _engines:
        name = device.lower() if isinstance(device, str) else device
        _engines[device] = _native.Engine(name if name != "cpu" and may_load_driver() else "cpu")
    return _engines[device]


def adapters() -> list[str]:
    """The GPU adapters of this machine, such as "NVIDIA H200 (vulkan)". Any part of a name serves as a `device`."""
    return _native.adapters() if may_load_driver() else []


def release_scratch() -> None:
    """Frees the working memory that is kept between calls, on the host and on the GPU."""
    for known in list(_engines.values()):
        known.release_scratch()


def _skip_inherited_exit_handlers() -> None:
    """NVIDIA's would crash the child and hang its parent. Python's own clean-up, and the child's, still come first."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "on_exit"):
        libc.on_exit(libc._exit, None)


def _start_child() -> None:
    global _has_inherited_driver
    _has_inherited_driver = _may_have_driver
    _engines.clear()
    if _has_inherited_driver:
        _skip_inherited_exit_handlers()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_child)
