"""What a forked child does with its parent's CUDA objects."""

import collections
import ctypes
import os
from typing import Any


def abandon_in_children(held: collections.deque[Any] | dict[Any, Any]) -> None:
    """Has each child empty `held`, and never free what was in it. That would call CUDA, which aborts a child."""

    def abandon() -> None:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(held.copy()))
        held.clear()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=abandon)
