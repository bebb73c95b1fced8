"""GridSample, AffineGrid and RoiAlign in NumPy and float64. It shares no code with the tool, and
tests/end_to_end/test_resamplers.py compares it with ONNX Runtime."""

import itertools
import math

import numpy as np


def coordinates(grid, length, align_corners):
    grid = np.float64(grid)
    return (grid + 1) / 2 * (length - 1) if align_corners else ((grid + 1) * length - 1) / 2


def padded(index, length, padding, align_corners):
    """The input that stands at a whole position, and whether there is one."""
    if padding == "reflection":
        period = max(2 * length - 2, 1) if align_corners else 2 * length
        index = index % period
        mirrored = period - index if align_corners else period - 1 - index
        index = np.where(index < length, index, mirrored)
    inside = np.clip(index, 0, length - 1)
    return inside, (inside == index) | (padding != "zeros")


def cubic_weight(distance, a=-0.75):
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return np.where(distance <= 1, near, a * (((distance - 5) * distance + 8) * distance - 4))


def taps(x, mode):
    if mode == "nearest":
        return [(np.rint(x), np.ones_like(x))]
    positions = [np.floor(x) + step for step in ((0, 1) if mode == "linear" else (-1, 0, 1, 2))]
    weigh = cubic_weight if mode == "cubic" else lambda distance: 1 - distance
    return [(position, weigh(np.abs(x - position))) for position in positions]


def grid_sample(data, grid, mode="linear", padding="zeros", align_corners=False):
    axes = []
    for axis, length in enumerate(data.shape[2:]):
        x = coordinates(grid[..., -1 - axis], length, align_corners)
        axes.append(
            [
                (*padded(np.int64(position), length, padding, align_corners), weight)
                for position, weight in taps(x, mode)
            ]
        )
    batch = np.arange(len(data)).reshape(-1, *[1] * (grid.ndim - 2))
    pixels = np.moveaxis(np.float64(data), 1, -1)
    total = 0
    for corner in itertools.product(*axes):
        weight = math.prod(inside * weight for _, inside, weight in corner)
        total += pixels[(batch, *(index for index, _, _ in corner))] * weight[..., None]
    return np.moveaxis(total, -1, 1)


def affine_grid(theta, size, align_corners=False):
    def centres(length):
        steps = np.linspace(-1, 1, length)
        return steps if align_corners else (2 * np.arange(length) + 1) / length - 1

    mesh = np.meshgrid(*map(centres, size[2:]), indexing="ij")
    points = np.stack([*reversed(mesh), np.ones_like(mesh[0])], -1)
    return np.einsum("...k,nik->n...i", points, np.float64(theta))


def box_samples(start, end, bins, sampling_ratio, half_pixel):
    """The coordinates of the samples along one axis, with a row for each bin."""
    start, end = (start - 0.5, end - 0.5) if half_pixel else (start, max(end, start + 1))
    width = (end - start) / bins
    count = sampling_ratio or max(math.ceil(width), 0)
    return start + width * (np.arange(bins)[:, None] + (np.arange(count) + 0.5) / max(count, 1))


def roi_align(data, boxes, images, size, scale=1.0, sampling_ratio=0, half_pixel=True):
    def matrix(start, end, bins, length):
        rows = np.zeros((bins, length))
        for row, samples in zip(
            rows, box_samples(start, end, bins, sampling_ratio, half_pixel), strict=True
        ):
            for x in samples[(samples >= -1) & (samples <= length)].clip(0, length - 1):
                row[int(x)] += (1 - x % 1) / len(samples)
                row[min(int(x) + 1, length - 1)] += x % 1 / len(samples)
        return rows

    _, channels, height, width = data.shape
    result = np.zeros((len(boxes), channels, *size))
    for number, (left, top, right, bottom) in enumerate(np.float64(boxes) * scale):
        rows, columns = matrix(top, bottom, size[0], height), matrix(left, right, size[1], width)
        result[number] = rows @ data[images[number]] @ columns.T
    return result
