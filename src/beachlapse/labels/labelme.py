"""LabelMe's JSON files."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field, ValidationError

from beachlapse.classes import class_key
from beachlapse.errors import StudyError

MAX_POINTS = 100_000
REVIEWED = "reviewed"  # The flag that a suggestion carries, unticked.
UNLABELLED = frozenset({"ignore", "background", "unlabelled", "unlabeled"})

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Shape(BaseModel):
    label: str
    points: list[tuple[Coordinate, Coordinate]] = Field(max_length=MAX_POINTS)
    shape_type: (
        Literal["polygon", "rectangle", "oriented_rectangle", "circle", "mask"]
        | Literal["line", "linestrip", "point", "points"]
        | None
    ) = None
    mask: str | None = None

    @property
    def has_area(self) -> bool:
        return self.shape_type not in ("line", "linestrip", "point", "points")


class Document(BaseModel):
    shapes: list[Shape]
    flags: dict[str, bool] | None = None
    imagePath: str
    imageData: str | None = None
    imageHeight: int | None = None
    imageWidth: int | None = None


def read_document(path: Path) -> Document:
    try:
        return Document.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise StudyError(f"{path} is not UTF-8 text. Save it again from LabelMe.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise StudyError(
            f"{path} is not a LabelMe file ({where}: {first['msg']}). Save it again, or move it away."
        ) from error


def class_numbers(document: Document, classes: Sequence[str]) -> list[tuple[Shape, int]]:
    """Each shape that has an area, with its class number; 0 for one that marks pixels as unlabelled."""
    numbers = dict.fromkeys(UNLABELLED, 0) | {class_key(name): n for n, name in enumerate(classes, 1)}
    shapes = [shape for shape in document.shapes if shape.has_area]
    if unknown := sorted({shape.label for shape in shapes if class_key(shape.label) not in numbers}):
        raise StudyError(
            f"unknown class {', '.join(map(repr, unknown))}. Use one of {', '.join(classes)}, "
            "or list it under `classes` in config.yaml."
        )
    for shape in shapes:
        if len(shape.points) < (2 if shape.shape_type in ("rectangle", "circle", "mask") else 3):
            raise StudyError(f"a shape of {shape.label!r} has too few points. Delete it or draw it again.")
    return [(shape, numbers[class_key(shape.label)]) for shape in shapes]


def draw(document: Document, classes: Sequence[str], shape: tuple[int, int]) -> np.ndarray:
    """Class numbers, (row, column). As in LabelMe's own export, a later shape covers an earlier one."""
    canvas = Image.new("L", shape[::-1])
    pen = ImageDraw.Draw(canvas)
    for item, number in class_numbers(document, classes):
        points = np.array(item.points)
        corner = points.min(axis=0)
        if item.shape_type == "circle":
            pen.circle(item.points[0], float(np.linalg.norm(points[1] - points[0])), fill=number)
        elif item.shape_type == "rectangle":
            pen.rectangle([*corner, *points.max(axis=0)], fill=number)
        elif item.shape_type == "mask":
            canvas.paste(number, (int(corner[0]), int(corner[1])), _stencil(item))
        else:
            pen.polygon(item.points, fill=number, outline=number)
    return np.array(canvas)


def _stencil(shape: Shape) -> Image.Image:
    try:
        pixels = Image.open(io.BytesIO(base64.b64decode(shape.mask or "")), formats=["PNG"])
        return Image.fromarray(np.asarray(pixels.convert("L")) > 0)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise StudyError(f"a mask shape of {shape.label!r} is damaged. Draw it again.") from error
