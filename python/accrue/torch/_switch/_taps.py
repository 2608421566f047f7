"""The backward pass of an operator whose results are weighted sums of a few pixels, its taps, chosen axis by axis."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch._prims_common import suggest_memory_format

from ._sums import positions, total, weighted_total


class Taps(NamedTuple):
    """Along one axis: the last dimension lists the taps of a result. A pixel that is outside, or NaN, is left out."""

    pixels: Tensor
    weights: Tensor | None = None


def linear_weights(fraction: Tensor) -> Tensor:
    return torch.stack([1 - fraction, fraction], -1)


def cubic(distance: Tensor, a: float) -> Tensor:
    """Keys's filter."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a
    return torch.where(distance < 1, near, far).masked_fill_(distance >= 2, 0)


def cubic_weights(fraction: Tensor) -> Tensor:
    return cubic(torch.stack([fraction + 1, fraction, 1 - fraction, 2 - fraction], -1), -0.75)


def _outer(factors: list[Tensor]) -> Tensor:
    return functools.reduce(lambda some, more: (some[..., None] * more[..., None, :]).flatten(-2), factors)


def _pixels_within(pixels: Tensor, size: int, outside: int) -> Tensor:
    inside = pixels.clamp(0, size - 1)
    is_outside = inside != pixels
    return inside.long().masked_fill_(is_outside, outside)


def spread(table: Tensor, axes: Sequence[Taps], sizes: Sequence[int], images: Tensor | None = None) -> Tensor:
    """Adds each row of `table` to its taps in an image of `sizes`. The axes' taps broadcast to the rows.

    Args:
        images: Which of several each row belongs to. `sizes` then starts with their number.
    """
    index, bins = images, math.prod(sizes)
    for (pixels, _), size in zip(axes, sizes[-len(axes) :], strict=True):
        # This keeps the index negative, whatever the other axes add.
        pixels = _pixels_within(pixels, size, -bins)
        index = pixels if index is None else torch.add(pixels[..., None, :], index[..., None], alpha=size).flatten(-2)
    assert index is not None
    index = index.reshape(len(table), -1)
    factors = [taps.weights for taps in axes if taps.weights is not None]
    if index.shape[1] == 1 and not factors:
        return total(index.view(-1), table, bins, drops=True).unflatten(0, sizes)
    gather = positions(len(table), table)[:, None].expand_as(index).reshape(-1)
    weights = _outer(factors).reshape(-1) if factors else None
    return weighted_total(index.view(-1), table, gather, weights, bins, drops=True).unflatten(0, sizes)


def spread_planes(gradient: Tensor, axes: Sequence[Taps], shape: Sequence[int]) -> Tensor:
    """For taps that all planes share, so that the planes make up the rows. Each axis has a list for each result."""
    rank = len(axes)

    def placed(axis: int, part: Tensor | None) -> Tensor | None:
        return None if part is None else part.view(len(part), *[1] * (rank - axis - 1), -1)

    axes = [Taps(placed(axis, pixels), placed(axis, weights)) for axis, (pixels, weights) in enumerate(axes)]
    table = gradient.reshape(-1, math.prod(gradient.shape[-rank:])).t()
    planes = spread(table, axes, shape[-rank:]).movedim(-1, 0).unflatten(0, shape[:-rank])
    return planes.contiguous(memory_format=suggest_memory_format(gradient))
