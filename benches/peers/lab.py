"""Repeats the lab's first four experiments in CUDA: `python3 lab.py results.json cuda.json`.

It takes the variants and sizes from the first run in a results file of `accrue lab`, and writes a
results file of its own, so that `accrue report` judges both by the same rules. Variants that lab.cu
lacks, such as accrue's own, are left out.
"""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from timing import SAMPLES, build, time_once

Words = NDArray[np.uint32]
Json = dict[str, Any]
Samples = dict[str, list[float]]

# The bits of each sum's terms, as in src/lab/experiments/subnormals.
TINY_SUMS = {
    "1e-20": (0, 0x1E3CE508),
    "1e-37": (0, 0x02081CEA),
    "1e-40": (0, 0x000116C2),
    "subnormal input": (0x00800000, 0x000116C2),
    "subnormal result": (0x00C00000, 0x80800000),
}


def random_words(count: int) -> Words:
    """The sequence of `random` in src/lab/rig."""
    state = np.arange(1, count + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)
    for factor in (0x85EBCA6B, 0xC2B2AE35):
        state = (state ^ (state >> 16)) * np.uint32(factor)
    return np.asarray(state ^ (state >> 16), dtype=np.uint32)


def upload(words: Words) -> torch.Tensor:
    return torch.from_numpy(words.view(np.int32)).cuda()


def download(buffer: torch.Tensor, count: int) -> Words:
    return np.asarray(buffer[:count].cpu().numpy().view(np.uint32), dtype=np.uint32)


class Rig:
    """The kernels, and the buffers that they share."""

    def __init__(self) -> None:
        self.library = build("lab.cu")
        self.table = upload(random_words(1 << 20))
        self.pairs = random_words(2 << 20).reshape(-1, 2)
        self.pairs[:, 1] = (119 << 23) + (self.pairs[:, 1] >> 6)
        self.input = upload(self.pairs)
        self.output, self.log = (upload(np.zeros(1 << 21, np.uint32)) for _ in range(2))

    def launch(self, name: str, grid: tuple[int, int], job: list[int], source: torch.Tensor, repeats: int = 1) -> None:
        buffers = (ctypes.c_void_p(buffer.data_ptr()) for buffer in (source, self.output, self.log))
        if error := self.library.launch(name.encode(), *grid, repeats, (ctypes.c_uint * 4)(*job), *buffers):
            raise RuntimeError(f"{name} gave CUDA error {error}")

    def reset(self) -> None:
        self.output.zero_()
        self.log.zero_()


@dataclass
class Point:
    """One measurement to repeat."""

    rig: Rig
    kernel: str
    variant: str
    at: int
    operations: int
    repeats: int

    def once(self, grid: tuple[int, int], job: list[int], source: torch.Tensor) -> None:
        self.rig.reset()
        self.rig.launch(self.kernel, grid, job, source)

    def time(self, grid: tuple[int, int], job: list[int], source: torch.Tensor) -> Samples:
        def sample() -> float:
            self.rig.reset()
            return time_once(lambda: self.rig.launch(self.kernel, grid, job, source, self.repeats)) / self.repeats

        return {"milliseconds": [sample() for _ in range(1 + SAMPLES)][1:]}


def one_workgroup(point: Point) -> Samples:
    return point.time((1, 32), [point.operations, 3 if "stride 3" in point.variant else 1], point.rig.input)


def whole_gpu(point: Point) -> Samples:
    launch = (point.at, 32), [point.operations // (32 * point.at), 1], point.rig.input
    samples = point.time(*launch)
    point.once(*launch)
    arrived = int(download(point.rig.output, 2048).sum())
    return samples | {"arrived": [arrived], "percent lost": [100 * abs(1 - arrived / point.operations)]}


def branch(point: Point) -> Samples:
    grid, never = (point.operations // 256, 256), 1 << 31
    samples = point.time(grid, [0, never], point.rig.table)
    for quantity, threshold in (("counter", never), ("counter if true", 0)):
        point.once(grid, [0, threshold], point.rig.table)
        samples[quantity] = [int(download(point.rig.log, 1)[0])]
    return samples


def contention(point: Point) -> Samples:
    rig, pairs, bins = point.rig, point.operations, point.at
    samples = point.time((pairs // 256, 256), [pairs, bins, 1], rig.input)
    if point.variant == "no update":
        return samples
    point.once((pairs // 256, 256), [pairs, bins, 1, 1], rig.input)
    if "CAS" in point.variant or "exchange" in point.variant:
        samples["attempts per add"] = [float(download(rig.log, pairs).mean())]
    words = download(rig.output, bins)
    sums = words / 1024 if point.variant == "integer atomic" else words.view(np.float32)
    truth = np.bincount(rig.pairs[:pairs, 0] % bins, rig.pairs[:pairs, 1].view(np.float32), bins)
    return samples | {"relative error": [float(np.linalg.norm(sums - truth) / np.linalg.norm(truth))]}


def tiny_sums(point: Point) -> Samples:
    samples: Samples = {}
    for quantity, terms in TINY_SUMS.items():
        both = upload(np.array(terms, np.uint32))
        point.rig.output[:1] = both[:1]
        point.rig.launch(point.kernel, (1, 1), [], both[1:])
        samples[quantity] = [int(download(point.rig.output, 1)[0])]
    return samples


STUDIES: dict[str, Callable[[Point], Samples]] = {
    "one-workgroup": one_workgroup,
    "loop-overhead": one_workgroup,
    "whole-gpu": whole_gpu,
    "branch": branch,
    "contention": contention,
    "sums": tiny_sums,
}


def repeat_study(rig: Rig, study: Json) -> Json:
    start, measurements = time.monotonic(), []
    for original in study["measurements"]:
        variant, parameters = original["variant"], original.get("parameters", {})
        kernel = f"{study['name']}/{variant.replace(', stride 3', '')}"
        registers = rig.library.registers(kernel.encode())
        operations, repeats = int(parameters.get("operations", 0)), int(parameters.get("repeats", 1))
        if registers < 0 or (operations == 0 and study["name"] != "sums"):
            continue
        samples = STUDIES[study["name"]](Point(rig, kernel, variant, int(original.get("at", 0)), operations, repeats))
        measurements.append(
            {
                "variant": variant,
                "at": original.get("at"),
                "parameters": parameters | {"registers": registers},
                "samples": {name: [shorten(sample) for sample in each] for name, each in samples.items()},
            }
        )
    seconds = round(time.monotonic() - start, 3)
    return {"experiment": study["experiment"], "name": study["name"], "seconds": seconds, "measurements": measurements}


def shorten(sample: float) -> float:
    return sample if isinstance(sample, int) else float(f"{sample:.4e}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    original = json.loads(Path(sys.argv[1]).read_text())["runs"][0]
    rig = Rig()
    studies = [repeat_study(rig, study) for study in original["studies"] if study["name"] in STUDIES]
    name, driver = torch.cuda.get_device_name(), f"CUDA {torch.version.cuda}"
    run = {
        "program": "benches/peers/lab.py",
        "adapter": {"name": name, "driver": driver, "backend": "cuda", "software": False, "features": []},
        "timer": original["timer"] | {"kind": "CUDA events", "overhead_milliseconds": 0},
        "quick": original["quick"],
        "seconds": round(sum(study["seconds"] for study in studies), 3),
        "studies": studies,
    }
    results = {"format": "accrue-lab", "version": 1, "runs": [run]}
    Path(sys.argv[2]).write_text(json.dumps(results, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
