"""The backward pass of `grid_sample`. The grid's own gradient is no scatter, and stays PyTorch's."""

import torch
from torch import Tensor

from .._bins import along
from ._registry import pass_on_if, pytorchs, replaces, require
from ._sums import positions, widened
from ._taps import Taps, cubic_weights, linear_weights, spread

_LINEAR, _NEAREST, _CUBIC = range(3)
_ZEROS, _BORDER, _REFLECTION = range(3)


def _padded(place: Tensor, size: int, padding: int, aligns: bool) -> Tensor:
    if padding == _REFLECTION and size > 1:
        edge, period = (0, 2 * size - 2) if aligns else (-0.5, 2 * size)
        phase = (place - edge).abs().fmod(period)
        place = torch.minimum(phase, period - phase) + edge
    return place if padding == _ZEROS else place.clamp(0, size - 1)


def _interpolated(grid: Tensor, sizes: tuple[int, ...], mode: int, padding: int, aligns: bool) -> list[Taps]:
    """Most steps take all axes at once, since launching them takes longer than running them."""
    places = grid + 1
    # A grid lists x first.
    for place, size in zip(places.unbind(-1), reversed(sizes), strict=True):
        place *= (size - 1) / 2 if aligns else size / 2
    if not aligns:
        places -= 0.5
    if mode == _LINEAR and padding != _ZEROS:
        for place, size in zip(places.unbind(-1), reversed(sizes), strict=True):
            place.copy_(_padded(place, size, padding, aligns))
    first = places.floor()
    weights = (linear_weights if mode == _LINEAR else cubic_weights)(places - first)
    reach = weights.shape[-1] // 2
    pixels = first[..., None] + torch.arange(1 - reach, 1 + reach, dtype=first.dtype, device=first.device)
    each = zip(pixels.unbind(-2)[::-1], weights.unbind(-2)[::-1], sizes, strict=True)
    return [
        Taps(own if mode == _LINEAR else _padded(own, size, padding, aligns), factors) for own, factors, size in each
    ]


def _nearest(grid: Tensor, sizes: tuple[int, ...], padding: int, aligns: bool) -> list[Taps]:
    """Samples an image of its own coordinates, so that ties fall as they did in the forward pass."""
    ramps = torch.meshgrid([positions(size, grid, grid.dtype) + 1 for size in sizes], indexing="ij")
    image = torch.stack(ramps).expand(len(grid), len(sizes), *sizes)
    found = torch.grid_sampler(image, grid, _NEAREST, padding, aligns) - 1
    return [Taps(pixels[..., None]) for pixels in found.unbind(1)]


@replaces("grid_sampler_2d_backward")
@replaces("grid_sampler_3d_backward")
def grid_sampler_backward(
    gradient: Tensor, input: Tensor, grid: Tensor, mode: int, padding: int, aligns: bool, wanted: list[bool]
) -> tuple[Tensor | None, Tensor]:
    require(input.dim() in (4, 5), gradient.shape == (*input.shape[:2], *grid.shape[1:-1]))
    (batches, channels), sizes = input.shape[:2], input.shape[2:]
    name = f"grid_sampler_{len(sizes)}d_backward"
    _, of_grid = pytorchs(name, gradient, input, grid, mode, padding, aligns, [False, wanted[1]])
    if not wanted[0] or gradient.numel() == 0:
        return input.new_zeros(input.shape) if wanted[0] else None, of_grid
    grid = widened(grid)
    axes = (
        _nearest(grid, sizes, padding, aligns)
        if mode == _NEAREST
        else _interpolated(grid, sizes, mode, padding, aligns)
    )
    table = gradient.movedim(1, -1).reshape(-1, channels)
    images = along(positions(batches, grid), 0, grid)
    return spread(table, axes, (batches, *sizes), images).movedim(-1, 1).contiguous(), of_grid


@replaces("cudnn_grid_sampler_backward", keys=("CUDA",))
def cudnn_backward(input: Tensor, grid: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor]:
    pass_on_if(gradient.numel() == 0)
    found: tuple[Tensor, Tensor] = grid_sampler_backward(gradient, input, grid, _LINEAR, _ZEROS, True, [True, True])
    return found
