"""Training examples for the fast model: varied views of a labelled frame, encoded once."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from beachlapse.segmentation.fast.cells import statistics
from beachlapse.segmentation.fast.geometry import CELL, padding
from beachlapse.segmentation.fast.predictor import Encoder, centre

CROP = 48  # Cells across one example for the detail network.


class View(NamedTuple):
    """What training needs of one picture. Its size does not grow with the picture's."""

    tokens: Tensor  # (feature, row, column), in half precision.
    textures: Tensor  # (statistic, row, column)
    shares: Tensor  # (label, row, column): how much of each token each label covers.
    grid: tuple[int, int]  # The picture's rows and columns of cells.
    corners: np.ndarray  # (crop, 2): where each crop starts, in cells.
    cells: Tensor  # (crop, channel, CROP, CROP), in half precision.
    labels: Tensor  # (crop, CROP, CROP)


def encode_view(
    rgb: np.ndarray,
    labels: np.ndarray,
    n_labels: int,
    n_crops: int,
    encoder: Encoder,
    rng: np.random.Generator,
) -> View:
    backend = encoder.backend
    tokens, cells = (torch.from_numpy(backend.fetch(array)) for array in encoder.encode(backend.put(rgb)))
    labels = _one_pixel_a_cell(np.pad(labels, [(0, extra) for extra in padding(labels.shape)]), rng)
    masks = [(labels == number).astype(np.float32) for number in range(1, n_labels + 1)]
    shares = [
        cv2.resize(mask, (tokens.shape[2], tokens.shape[1]), interpolation=cv2.INTER_AREA) for mask in masks
    ]
    corners = _corners(masks, n_crops, rng)
    textures = statistics(cells[None], (tokens.shape[1], tokens.shape[2]))[0]
    centre(cells)
    return View(
        tokens.half(),
        textures,
        torch.tensor(np.array(shares)),
        (len(labels), labels.shape[1]),
        corners,
        crops(cells, corners, CROP).half(),
        crops(torch.from_numpy(labels), corners, CROP),
    )


def crops(maps: Tensor, corners: np.ndarray, size: int) -> Tensor:
    """Squares of (..., row, column), filled up with zeros where the picture is smaller."""
    maps = torch.nn.functional.pad(maps, (0, max(size - maps.shape[-1], 0), 0, max(size - maps.shape[-2], 0)))
    squares = [maps[..., top : top + size, left : left + size] for top, left in corners]
    return torch.stack(squares) if squares else maps.new_empty(0, *maps.shape[:-2], size, size)


def vary(
    rgb: np.ndarray, labels: np.ndarray, index: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """View 0 is the frame itself. The others differ in light and haze, and in mirroring and framing."""
    if index > 1:
        rows, columns = np.ceil(
            np.array(labels.shape) * rng.uniform(0.55, 1) * rng.uniform(0.85, 1, 2)
        ).astype(int)
        top, left = rng.integers(len(labels) - rows + 1), rng.integers(labels.shape[1] - columns + 1)
        rgb, labels = (array[top : top + rows, left : left + columns] for array in (rgb, labels))
    if index % 2:
        rgb, labels = cv2.flip(rgb, 1), cv2.flip(labels, 1)
    if index > 0:
        levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
        levels = levels * np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.06, 3))
        haze = min(abs(rng.normal(0, 0.25)), 0.7)
        rgb = cv2.LUT(rgb, (255 * (levels + haze * (0.75 - levels))).clip(0, 255).astype(np.uint8)[None])
    return rgb, labels


def scatter(
    rgb: np.ndarray, labels: np.ndarray, number: int, onto: list[int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Strew small pieces cut from class `number` over the classes `onto`.

    People outline large things only, so their labels alone would teach that nothing is small.
    """
    sparse = labels[::CELL, ::CELL]
    sources, targets = (CELL * np.argwhere(np.isin(sparse, wanted)) for wanted in (number, onto))
    if not len(sources) or not len(targets):
        return rgb, labels
    rgb, labels = rgb.copy(), labels.copy()
    for _ in range(len(targets) // 1500):
        radius = int(np.exp(rng.uniform(np.log(4), np.log(24))))
        source, target = (
            (slice(y - radius, y + radius + 1), slice(x - radius, x + radius + 1))
            for y, x in (rng.choice(sources), rng.choice(targets))
        )
        piece = np.zeros((2 * radius + 1,) * 2, np.uint8)
        if labels[source].shape == labels[target].shape == piece.shape:
            axes = radius, int(radius * rng.uniform(0.3, 1)) + 1
            cv2.ellipse(piece, (radius, radius), axes, rng.uniform(0, 180), 0, 360, 1, cv2.FILLED)
            inside = (piece > 0) & (labels[source] == number)
            # A piece that looks like the ground beneath it would teach seeing things that are not there.
            if inside.any() and np.abs(rgb[source][inside].mean(0) - rgb[target][inside].mean(0)).max() > 40:
                rgb[target][inside], labels[target][inside] = rgb[source][inside], number
    return rgb, labels


def _one_pixel_a_cell(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random pixel's label, so that a cell on an edge learns the shares of its classes."""
    rows, columns = CELL * np.indices((len(labels) // CELL, labels.shape[1] // CELL), np.int32)
    return labels[rows + rng.integers(CELL, size=rows.shape), columns + rng.integers(CELL, size=rows.shape)]


def _corners(masks: list[np.ndarray], n_crops: int, rng: np.random.Generator) -> np.ndarray:
    """Crops around labelled cells, with more for rare classes and far more for small things and edges."""
    weights = sum(
        mask / np.sqrt(mask.sum()) / (cv2.blur(mask, (15, 15)) + 0.03) for mask in masks if mask.any()
    )
    if np.isscalar(weights):
        return np.empty((0, 2), int)
    total = np.cumsum(weights, dtype=float)
    shape = np.array(masks[0].shape)
    centres = np.stack(
        np.unravel_index(np.searchsorted(total, rng.uniform(0, total[-1], n_crops)), shape), axis=1
    )
    corners = centres - rng.integers(CROP // 6, CROP - CROP // 6, centres.shape)
    return corners.clip(0, np.maximum(shape - CROP, 0)) // 2 * 2
