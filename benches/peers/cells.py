"""Times PyTorch on the positions of `cargo bench --bench cells -- --peers`.

The argument is a folder with cases.json and each case's raw arrays. The output is JSON: for each case,
a list of [route, milliseconds].
"""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from timing import median_milliseconds


def locate(positions: torch.Tensor, scale: float, side: int) -> torch.Tensor:
    """Cells as int32, which PyTorch sorts in half the rounds of int64."""
    along = (positions * scale).floor_().int().remainder_(side)
    return torch.add(along[:, 2], torch.add(along[:, 1], along[:, 0], alpha=side), alpha=side)


def group(keys: torch.Tensor, cells: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.sort(keys, stable=True).indices, torch.bincount(keys, minlength=cells).cumsum(0)


def time_case(folder: Path, name: str, side: int, length: float) -> list[tuple[str, float]]:
    def load(array: str, dtype: str) -> torch.Tensor:
        return torch.from_numpy(np.fromfile(folder / f"{name}.{array}", dtype)).cuda()

    positions = load("positions", "float32").view(-1, 3)
    # In f64, rounding moves no f32 position across an edge.
    keys = locate(positions.double() * side / length, 1.0, side)
    ids, ends = group(keys, side**3)
    if not (torch.equal(ids.int(), load("ids", "int32")) and torch.equal(ends.int(), load("offsets", "int32")[1:])):
        raise RuntimeError(f"PyTorch and accrue disagree on {name}")
    return [
        ("PyTorch", median_milliseconds(lambda: group(locate(positions, side / length, side), side**3))),
        ("PyTorch, cells given", median_milliseconds(partial(group, keys, side**3))),
        ("its sort alone", median_milliseconds(partial(torch.sort, keys, stable=True))),
    ]


def main() -> None:
    folder = Path(sys.argv[1])
    print(json.dumps([time_case(folder, **case) for case in json.loads((folder / "cases.json").read_text())]))


if __name__ == "__main__":
    main()
