"""From class probabilities to each pixel's code and the counts of the codes, in one pass on the CPU.

A block holds the pixels between the centres of four cells. What holds at all four corners holds between
them, as interpolation is linear, so only the other blocks are worked out pixel by pixel.
"""

import numba
import numpy as np

from beachlapse.segmentation.codes import CODE_BASE, doubt_threshold


def pixel_codes(
    probabilities: np.ndarray, stride: int, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The codes, (row, column) int16, and their counts, (first, second).

    `probabilities` is (class, row, column), one value for each `stride` x `stride` pixels. They are
    interpolated bilinearly to every pixel of `shape`; cells past its edge are padding, and are not counted.
    """
    n_classes = len(probabilities)
    cells = np.ascontiguousarray(probabilities, np.float32)
    threshold = np.float32(doubt_threshold(n_classes))
    coarse = _ranked(cells.reshape(n_classes, -1), threshold).reshape(cells.shape[1:])
    codes = np.empty(shape[:2], np.int16)
    counts = np.zeros(CODE_BASE * CODE_BASE, np.int64)
    _fill(cells, coarse, stride, threshold, codes, counts)
    return codes, counts.reshape(CODE_BASE, CODE_BASE)[:n_classes, :n_classes]


@numba.njit(nogil=True, cache=True)
def _ranked(values: np.ndarray, threshold: np.float32) -> np.ndarray:
    """The code of each column of (class, place). It has no branch, so the processor does several at once."""
    size = values.shape[1]
    first, second = np.zeros(size, np.int32), np.zeros(size, np.int32)
    p, q = np.full(size, -1, np.float32), np.full(size, -1, np.float32)
    for k in range(len(values)):
        for j in range(size):
            value, best, next_best, leader, runner_up = values[k, j], p[j], q[j], first[j], second[j]
            runner_up = np.int32(k) if value > next_best else runner_up
            second[j] = leader if value > best else runner_up
            first[j] = np.int32(k) if value > best else leader
            p[j], q[j] = max(value, best), max(min(value, best), next_best)
    for j in range(size):
        leader, runner_up = first[j], second[j]
        first[j] = leader * CODE_BASE + (runner_up if p[j] - q[j] <= threshold else leader)
    return first


@numba.njit(nogil=True, cache=True)
def _fill(
    cells: np.ndarray,
    coarse: np.ndarray,
    stride: int,
    threshold: np.float32,
    codes: np.ndarray,
    counts: np.ndarray,
) -> None:
    (rows, columns), (height, width) = coarse.shape, codes.shape
    # A row of blocks begins half a cell before the picture, so each row of pixels is made in `line` first.
    line, lead = np.empty((columns + 1) * stride, np.int16), stride - stride // 2
    mixed = np.empty(columns + 1, np.int64)
    for i in range(rows + 1):
        top, bottom = max(i - 1, 0), min(i, rows - 1)
        first_y, last_y = max(i * stride - lead, 0), min((i + 1) * stride - lead, height)
        n_mixed = 0
        for j in range(columns + 1):
            left, right = max(j - 1, 0), min(j, columns - 1)
            code = coarse[top, left]
            if stride == 1 or code == coarse[top, right] == coarse[bottom, left] == coarse[bottom, right]:
                across = min((j + 1) * stride - lead, width) - max(j * stride - lead, 0)
                counts[code] += max(across, 0) * max(last_y - first_y, 0)
                for x in range(stride):
                    line[np.uint32(j * stride + x)] = code  # Unsigned, so no check for wrapping.
            else:
                mixed[n_mixed] = j
                n_mixed += 1
        upper, lower = (
            _along(cells, top, mixed, n_mixed, stride),
            _along(cells, bottom, mixed, n_mixed, stride),
        )
        values = np.empty_like(upper)
        for y in range(first_y, last_y):
            down = np.float32((y + 0.5) / stride + 0.5 - i)
            for k in range(len(values)):
                for n in range(values.shape[1]):
                    values[k, n] = upper[k, n] + down * (lower[k, n] - upper[k, n])
            found = _ranked(values, threshold)
            for n in range(n_mixed):
                for x in range(stride):
                    place, code = mixed[n] * stride + x, found[np.uint32(n * stride + x)]
                    line[np.uint32(place)] = code
                    counts[np.uint32(code)] += lead <= place < lead + width
            shown = line[lead:]
            for x in range(width):
                codes[y, x] = shown[x]


@numba.njit(nogil=True, cache=True)
def _along(cells: np.ndarray, row: int, blocks: np.ndarray, count: int, stride: int) -> np.ndarray:
    """(class, pixel): a row of cells, interpolated across each of the first so many blocks."""
    values = np.empty((len(cells), count * stride), np.float32)
    step, start = np.float32(1 / stride), np.float32((1 - stride % 2) / 2 / stride)
    for k in range(len(cells)):
        for n in range(count):
            left, right = (
                cells[k, row, max(blocks[n] - 1, 0)],
                cells[k, row, min(blocks[n], cells.shape[2] - 1)],
            )
            for x in range(stride):
                values[k, np.uint32(n * stride + x)] = left + (start + np.float32(x) * step) * (right - left)
    return values
