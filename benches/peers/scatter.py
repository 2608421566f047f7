"""Times CUDA and PyTorch on the inputs of `cargo bench --bench scatter -- --peers`.

Each line of standard input is a JSON request that names a folder of raw arrays. Each line of
standard output is the reply: a list of [route, milliseconds].
"""

import ctypes
import json
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from timing import build, median_milliseconds

Route = Callable[[], torch.Tensor]


def cuda_routes(
    library: ctypes.CDLL, indices: torch.Tensor, values: torch.Tensor, sums: torch.Tensor
) -> Iterator[tuple[str, Route]]:
    scratch = torch.empty(26 * len(indices) + (16 << 20), dtype=torch.uint8, device="cuda")

    def run(function: str) -> torch.Tensor:
        index, value, out, spare = (ctypes.c_void_p(array.data_ptr()) for array in (indices, values, sums, scratch))
        rows, bins, spare_bytes = (ctypes.c_long(len(array)) for array in (indices, sums, scratch))
        if error := getattr(library, function)(index, value, rows, out, bins, spare, spare_bytes):
            raise RuntimeError(f"{function} gave CUDA error {error}")
        return sums

    yield "CUDA atomicAdd", partial(run, "by_atomics")
    if 4 * len(sums) <= torch.cuda.get_device_properties(0).shared_memory_per_block_optin:
        yield "CUDA shared memory", partial(run, "by_shared_memory")
    yield "CUB sort and reduce", partial(run, "by_sorting")


def torch_routes(
    indices: torch.Tensor, values: torch.Tensor, sums: torch.Tensor, deterministic: bool
) -> Iterator[tuple[str, Route]]:
    def index_add(repeatable: bool) -> torch.Tensor:
        torch.use_deterministic_algorithms(repeatable)
        sums.zero_().index_add_(0, indices, values)
        torch.use_deterministic_algorithms(False)
        return sums

    yield "PyTorch index_add_", partial(index_add, False)
    if values.dim() == 1:
        yield "PyTorch bincount", partial(torch.bincount, indices, values, len(sums))
    if deterministic:
        yield "PyTorch deterministic", partial(index_add, True)


def numpy_times(indices: NDArray[np.int32], values: NDArray[np.float32], bins: int) -> Iterator[tuple[str, float]]:
    def wall_milliseconds(work: Callable[[], object]) -> float:
        return 1e3 * statistics.median(timeit.repeat(work, number=1, repeat=3))

    yield "np.add.at", wall_milliseconds(lambda: np.add.at(np.zeros(bins, np.float32), indices, values))
    yield "np.bincount", wall_milliseconds(lambda: np.bincount(indices, values, bins))


def time_workload(
    library: ctypes.CDLL, folder: str, bins: int, width: int, double: bool, suite: str
) -> Iterator[tuple[str, float]]:
    def load(name: str, dtype: str, columns: int) -> torch.Tensor:
        array = np.fromfile(f"{folder}/{name}", dtype)
        return torch.from_numpy(array if columns == 1 else array.reshape(-1, columns)).cuda()

    dtype = "float64" if double else "float32"
    indices, values, exact = load("indices", "int32", 1), load("values", dtype, width), load("sums", dtype, width)
    assert len(exact) == bins
    if suite == "host":
        yield from numpy_times(indices.cpu().numpy(), values.cpu().numpy(), bins)
        return
    sums = torch.empty_like(exact)
    routes = list(cuda_routes(library, indices, values, sums)) if width == 1 and not double else []
    for name, route in [*routes, *torch_routes(indices, values, sums, suite in ("seven", "family"))]:
        results: list[torch.Tensor] = [sums.fill_(float("nan"))]

        def keep(route: Route = route, results: list[torch.Tensor] = results) -> None:
            results[0] = route()

        milliseconds = median_milliseconds(keep)
        error = float((results[0].double() - exact.double()).norm() / exact.double().norm())
        if not error < 0.05:
            raise RuntimeError(f"{name} is wrong: its relative error is {error}")
        yield name, milliseconds


def main() -> None:
    library = build("scatter.cu")
    # The first call of each route loads code for seconds, which must not pass for a slow sample.
    for _, route in torch_routes(
        torch.zeros(9, dtype=torch.int32).cuda(), torch.ones(9).cuda(), torch.ones(1).cuda(), True
    ):
        route()
    for line in sys.stdin:
        print(json.dumps(list(time_workload(library, **json.loads(line)))), flush=True)
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
