"""The sizes at which the fast model sees a frame."""

import math

CELL = 4  # Pixels across a cell, at which the detail stream works.
CHANNELS = 6  # Numbers that describe a cell.
MULTIPLE = 4 * CELL  # Frames are padded to this, so that each coarser grid fits exactly.
PATCH = 14  # Pixels of the shrunken frame across one of the backbone's tokens.
TOKENS = 1200

# In cells. The margin is wider than the detail network sees, so the tiling leaves no trace.
TILE, MARGIN = 352, 16


def padding(shape: tuple[int, ...]) -> tuple[int, int]:
    """The rows and columns to add below and to the right."""
    return -shape[0] % MULTIPLE, -shape[1] % MULTIPLE


def shrunken_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """About TOKENS whole patches in the frame's proportions; fewer for a frame that has no more pixels."""
    scale = min(math.sqrt(TOKENS / (shape[0] * shape[1])), 1 / PATCH)
    rows, columns = (PATCH * min(max(round(length * scale), 2), TOKENS // 8) for length in shape[:2])
    return rows, columns
