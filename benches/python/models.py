"""Trains unchanged models on CUDA: plainly, under `accrue.torch.exact`, and in PyTorch's deterministic mode.

It needs torch-geometric and transformers. Arguments choose models by name, and tables among "bits" and "clock". The
default is all.
"""

import contextlib
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from tensors import JOBS
from torch import Tensor, nn

import accrue.torch

STEPS = 3

# A model, and what computes its loss.
Task = tuple[Any, Callable[[], Tensor]]


def graph_network(name: str, run: int, **options: int) -> Task:
    """Three layers on the edges of the job "graph", which each run lists in another order."""
    import torch_geometric

    job = next(job for job in JOBS if job.name == "graph")
    model = getattr(torch_geometric.nn, name)(job.width, job.width, 3, 40, **options)
    nodes, labels = torch.randn(job.bins, job.width), torch.randint(40, (job.bins,))
    edges = torch.stack([torch.randint(job.bins, (job.rows,)), job.indices(job.rows, job.bins)])
    torch.manual_seed(run)
    edges = edges[:, torch.randperm(job.rows)]
    return model, lambda: F.cross_entropy(model(nodes, edges), labels)


def mixtral(_: int) -> Task:
    """227 million weights in bfloat16, on 8 sequences of 1,024 tokens."""
    import transformers

    config = transformers.MixtralConfig(
        hidden_size=1024,
        intermediate_size=1536,
        num_hidden_layers=4,
        num_attention_heads=16,
        num_key_value_heads=4,
        use_cache=False,
    )
    model = transformers.MixtralForCausalLM(config).bfloat16()
    tokens = (config.vocab_size ** torch.rand(8, 1024)).long() - 1
    return model, lambda: model(tokens, labels=tokens).loss


def spatial_transformer(batch: int, _: int) -> Task:
    """It warps the 32 channels of a first convolution, on images of 128 by 128."""

    def convolutions(*channels: int) -> list[Any]:
        pairs = zip(channels, channels[1:], strict=False)
        return [own for pair in pairs for own in (nn.Conv2d(*pair, 3, 2, 1), nn.BatchNorm2d(pair[1]), nn.ReLU())]

    features = nn.Sequential(*convolutions(3, 32))
    locate = nn.Sequential(*convolutions(32, 64, 64), nn.Flatten(), nn.Linear(64 * 16 * 16, 6))
    classify = nn.Sequential(*convolutions(32, 64, 128, 256), nn.Flatten(), nn.Linear(256 * 8 * 8, 10))
    images, labels, identity = torch.randn(batch, 3, 128, 128), torch.randint(10, (batch,)), torch.eye(2, 3)

    def loss() -> Tensor:
        maps = features(images)
        grid = F.affine_grid(identity + 0.1 * locate(maps).view(-1, 2, 3), maps.shape, align_corners=False)
        return F.cross_entropy(classify(F.grid_sample(maps, grid, align_corners=False)), labels)

    return nn.ModuleList([features, locate, classify]), loss


MODELS: dict[str, Callable[[int], Task]] = {
    "GCN": partial(graph_network, "GCN"),
    "GraphSAGE": partial(graph_network, "GraphSAGE"),
    "GAT": partial(graph_network, "GAT", heads=4),
    "Mixtral": mixtral,
    # The smaller batch waits for Python, and the larger for the GPU.
    "Spatial transformer, 128 images": partial(spatial_transformer, 128),
    "Spatial transformer, 512 images": partial(spatial_transformer, 512),
}


@contextlib.contextmanager
def deterministic() -> Iterator[None]:
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@contextlib.contextmanager
def both() -> Iterator[None]:
    with accrue.torch.exact(), deterministic():
        yield


MODES: dict[str, Any] = {
    "Plain": contextlib.nullcontext,
    "Switch": accrue.torch.exact,
    "Deterministic": deterministic,
    "Both": both,
}


def prepare(name: str, run: int) -> tuple[Any, Callable[[], None]]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        model, loss = MODELS[name](run)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return model, step


def differing_weights(name: str) -> str:
    """Between two runs."""
    ends = []
    for run in range(2):
        model, step = prepare(name, run)
        for _ in range(STEPS):
            step()
        ends.append(nn.utils.parameters_to_vector(model.parameters()))
    return f"{int((ends[0] != ends[1]).sum()):,} of {len(ends[0]):,}"


def milliseconds(name: str) -> str:
    """The median wall time of a training step."""
    step, seconds = prepare(name, 0)[1], []
    for _ in range(4):
        start = time.perf_counter()
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
        seconds.append((time.perf_counter() - start) / STEPS)
    return f"{1e3 * statistics.median(seconds[1:]):.1f}"


def cell(measure: Callable[[str], str], name: str, mode: Any) -> str:
    try:
        with mode():
            return measure(name)
    except RuntimeError as error:
        if "does not have a deterministic implementation" not in str(error):
            raise
        return "refused"


TABLES = {"bits": ("Weights that differ", differing_weights), "clock": ("A step, in ms", milliseconds)}


def main(names: list[str]) -> None:
    # The deterministic mode asks for this of cuBLAS.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for title, measure in [TABLES[name] for name in names if name in TABLES] or TABLES.values():
        print(f"\n| {title} | {' | '.join(MODES)} |\n|---|{'--:|' * len(MODES)}")
        for name in [name for name in names if name in MODELS] or MODELS:
            print(f"| {name} | {' | '.join(cell(measure, name, mode) for mode in MODES.values())} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
