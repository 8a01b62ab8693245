"""Turning a class map into a LabelMe file that a person can correct."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from beachlapse.labels.labelme import REVIEWED

MAX_SHAPES = 120


def draft_document(numbers: np.ndarray, classes: Sequence[str], image_name: str) -> dict[str, Any]:
    """The largest regions as polygons, with the flag that keeps the file from training until it is ticked.

    LabelMe's polygons have no holes, so larger ones come first and those inside them cover them.
    """
    tolerance = max(numbers.shape[1] / 1000, 0.8)
    regions = []
    for number, name in enumerate(classes, 1):
        contours, tree = cv2.findContours(
            (numbers == number).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
        )
        for index, contour in enumerate(contours):
            is_hole = tree[0, index, 3] >= 0
            points = cv2.approxPolyDP(contour, tolerance, closed=True)[:, 0]
            if not is_hole and len(points) >= 3:
                regions.append((cv2.contourArea(contour), name, points.astype(float).tolist()))
    regions.sort(key=lambda region: -region[0])
    return {
        "version": "5.4.1",
        "flags": {REVIEWED: False},
        "shapes": [
            {"label": name, "points": points, "group_id": None, "shape_type": "polygon", "flags": {}}
            for _, name, points in regions[:MAX_SHAPES]
        ],
        "imagePath": image_name,
        "imageData": None,
        "imageHeight": numbers.shape[0],
        "imageWidth": numbers.shape[1],
    }
