"""Times CUDA on the inputs of `cargo bench --bench density -- --peers`.

The argument is a JSON object that describes each workload by name. The output is one that gives
each name its milliseconds.
"""

import ctypes
import json
import sys

import numpy as np
import torch
from timing import build, median_milliseconds


def time_workload(library: ctypes.CDLL, folder: str, side: int, linear: bool, first_bin: int) -> float:
    points, weights, slab = (
        torch.from_numpy(np.fromfile(f"{folder}/{name}", "float32")).cuda()
        for name in ("coordinates", "weights", "slab")
    )
    grid = torch.full((side**3,), float("nan"), device="cuda")
    at, weight, out = (ctypes.c_void_p(array.data_ptr()) for array in (points, weights, grid))

    def run() -> None:
        if error := library.by_atomics(at, weight, ctypes.c_long(len(weights)), out, side, linear):
            raise RuntimeError(f"CUDA gave error {error}")

    milliseconds = median_milliseconds(run)
    error = float((grid[first_bin : first_bin + len(slab)] - slab).norm() / slab.norm())
    if not error < 1e-3:
        raise RuntimeError(f"CUDA and accrue differ on {folder} by {error}")
    return milliseconds


def main() -> None:
    library = build("density.cu")
    workloads = json.loads(sys.argv[1])
    print(json.dumps({name: time_workload(library, **workload) for name, workload in workloads.items()}))


if __name__ == "__main__":
    main()
