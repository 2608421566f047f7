"""Builds CUDA sources and times GPU work, for the scripts beside this one."""

import ctypes
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch

SAMPLES = 9

# Routes slower than this are no rivals, and one sample shows that.
SLOW_MILLISECONDS = 100.0

# The GPU idles this long before each sample, so that the host has queued all launches by then.
HEAD_START_CYCLES = 400_000


def build(source: str) -> ctypes.CDLL:
    """Compiles a file in this folder for the GPU at hand, and loads it."""
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/peer.so"
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run(["nvcc", *flags, "-o", library, str(Path(__file__).parent / source)], check=True)
        return ctypes.CDLL(library)


def time_once(work: Callable[[], object]) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(HEAD_START_CYCLES)
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def median_milliseconds(work: Callable[[], object]) -> float:
    """The median GPU time of `work`, after a warm-up."""
    first = time_once(work)
    if first > 20 * SLOW_MILLISECONDS:
        return first
    second = time_once(work)
    if second > SLOW_MILLISECONDS:
        return second
    return statistics.median(time_once(work) for _ in range(SAMPLES))
