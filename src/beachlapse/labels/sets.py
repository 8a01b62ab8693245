"""A folder of labels: each file checked, and paired with its image."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath, PureWindowsPath

import numpy as np

from beachlapse import images
from beachlapse.errors import StudyError
from beachlapse.labels import labelme
from beachlapse.labels.masks import read_mask


@dataclass(frozen=True)
class LabelledFrame:
    """A label file and its image. Where the image is embedded in the label, the two are one file."""

    label: Path
    image: Path

    def image_bytes(self) -> bytes:
        if self.image == self.label:
            return base64.b64decode(labelme.read_document(self.label).imageData or "")
        return self.image.read_bytes()

    def read(self, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The picture, (row, column, RGB), and its class numbers, (row, column); 0 is unlabelled."""
        try:
            rgb = images.decode(self.image_bytes())
            if _is_labelme(self.label):
                return rgb, labelme.draw(labelme.read_document(self.label), classes, rgb.shape[:2])
            return rgb, read_mask(self.label, classes)
        except StudyError as error:
            raise StudyError(f"{self.label}, with its image {self.image}: {error}") from error

    def digests(self) -> tuple[str, str]:
        """Digests of the label's and the image's content."""
        label, image = (hashlib.sha256(data) for data in (self.label.read_bytes(), self.image_bytes()))
        return label.hexdigest(), image.hexdigest()


def find_labelled(folder: Path, archived: Iterable[str], classes: Sequence[str]) -> list[LabelledFrame]:
    """The labels under `folder`, each with its image: the one beside it, or else one of `archived`.

    All faults of all files are raised together.
    """
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    pictures = defaultdict(list)  # As text: making a Path for each frame of a long record takes a second.
    for name in dict.fromkeys([*(str(f) for f in files if f.suffix.lower() in images.SUFFIXES), *archived]):
        pictures[name[name.rfind("/") + 1 : name.rfind(".")].casefold()].append(name)

    frames, faults = [], []
    # LabelMe files go first: a PNG is a mask only if no LabelMe file has it as its image.
    for label in sorted(files, key=lambda path: not _is_labelme(path)):
        try:
            if _is_labelme(label):
                frames.append(_pair_labelme(label, pictures, classes))
            elif label.suffix.lower() == ".png" and all(frame.image != label for frame in frames):
                frames.append(_pair_mask(label, pictures, classes))
        except StudyError as error:
            faults.append(str(error) if str(label) in str(error) else f"{label}: {error}")
    first: dict[Path, Path] = {}
    for frame in frames:
        if first.setdefault(frame.image, frame.label) != frame.label:
            faults.append(f"{frame.label} and {first[frame.image]} both label {frame.image}. Keep one.")
    if faults:
        raise StudyError("\n".join(faults))
    return sorted(frames, key=lambda frame: frame.label)


def _is_labelme(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _pair_labelme(label: Path, pictures: dict[str, list[str]], classes: Sequence[str]) -> LabelledFrame:
    document = labelme.read_document(label)
    if not (document.flags or {}).get(labelme.REVIEWED, True):
        raise StudyError(
            f"this suggestion is not reviewed. Correct it in LabelMe and tick the flag `{labelme.REVIEWED}`, "
            "or move it away."
        )
    if not any(number for _, number in labelme.class_numbers(document, classes)):
        raise StudyError("nothing is labelled in it. Draw some polygons, or move it away.")
    named = PureWindowsPath(document.imagePath)  # It splits at both kinds of slash.
    direct = label.parent / named.as_posix()
    if direct.suffix.lower() in images.SUFFIXES and direct.is_file():
        image = direct
    else:
        candidates = pictures.get(named.stem.casefold()) or pictures.get(label.stem.casefold(), [])
        matches = _closest([Path(name) for name in candidates], label, named)
        image = label if document.imageData and len(matches) != 1 else _only(matches, named.name)
    frame = LabelledFrame(label, image)
    _check_size(frame, (document.imageHeight, document.imageWidth))
    return frame


def _pair_mask(label: Path, pictures: dict[str, list[str]], classes: Sequence[str]) -> LabelledFrame:
    candidates = [Path(name) for name in pictures[label.stem.casefold()] if Path(name) != label]
    frame = LabelledFrame(label, _only(_closest(candidates, label, label), label.stem))
    mask = read_mask(label, classes)
    if not mask.any():
        raise StudyError("nothing is labelled in it. Paint some classes, or move it away.")
    _check_size(frame, mask.shape)
    return frame


def _closest(candidates: Sequence[Path], label: Path, named: PurePath) -> list[Path]:
    """The images beside the label; else those whose folders agree longest with the label's or its name's."""

    def agreement(path: Path) -> tuple[bool, int]:
        shared = max(_shared_tail(path.parent, other.parent) for other in (label, named))
        return path.parent == label.parent, shared

    best = max(map(agreement, candidates), default=None)
    return [path for path in candidates if agreement(path) == best]


def _shared_tail(a: PurePath, b: PurePath) -> int:
    pairs = list(zip(reversed(a.parts), reversed(b.parts), strict=False))
    return next((n for n, (x, y) in enumerate(pairs) if x.casefold() != y.casefold()), len(pairs))


def _only(matches: Sequence[Path], name: str) -> Path:
    if not matches:
        raise StudyError(f"no image named {name} lies beside it or in an archive. Put its image beside it.")
    if len({hashlib.sha256(path.read_bytes()).digest() for path in matches}) > 1:
        raise StudyError(
            f"it matches several images: {', '.join(map(str, matches[:5]))}. "
            "Put the right one beside it, or move the label into a subfolder named like the image's."
        )
    return matches[0]


def _check_size(frame: LabelledFrame, drawn: tuple[int | None, ...]) -> None:
    try:
        rows, columns = images.upright_shape(images.open_header(frame.image_bytes()))
    except (images.UnreadableImage, OSError, ValueError) as error:
        raise StudyError(f"its image {frame.image} cannot be read ({error}). Label another.") from error
    if None not in drawn and drawn != (rows, columns):
        raise StudyError(
            f"it is {drawn[1]}x{drawn[0]}, but its image {frame.image} is {columns}x{rows}. "
            "Label the image at its own size, upright."
        )
