"""The way of a frame through the fast model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from beachlapse.config.classes import class_key
from beachlapse.learning.model_files import Model, ModelFiles
from beachlapse.runtime.parallel import map_frames
from beachlapse.segmentation.backend import Backend
from beachlapse.segmentation.fast.cells import cell_size
from beachlapse.segmentation.fast.colours import with_colours
from beachlapse.segmentation.fast.detail import Detail, looks_of
from beachlapse.segmentation.fast.encoder import Encoded, Encoder, graph_encoder, load_encoder
from beachlapse.segmentation.fast.grain import part_by_grain
from beachlapse.segmentation.fast.head import Head
from beachlapse.segmentation.fast.horizon import find_horizon, part_at
from beachlapse.segmentation.fast.memory import STILL_CLASSES, Key, Memory
from beachlapse.segmentation.fast.planes import resized, softmax
from beachlapse.segmentation.fast.smoothing import smoothed
from beachlapse.segmentation.fast.specks import clear_specks
from beachlapse.segmentation.fast.teaching import taught
from beachlapse.segmentation.key_frames import KeyFrames

_MOST_SMOOTHED = 120_000  # A frame of more cells is smoothed on every second one.


@dataclass(frozen=True)
class Teacher:
    encoder: Encoder
    head: Head


class Reading(NamedTuple):
    """Of a key frame."""

    encoded: Encoded
    wanted: np.ndarray | None  # The teacher's logits, (class, row, column).


@dataclass(frozen=True)
class FastPredictor:
    classes: list[str]  # As `class_key` gives them.
    drawn: np.ndarray
    encoder: Encoder
    stretch: float
    head: Head
    detail: Detail
    memory: Memory
    teacher: Teacher | None = None  # Until it has taught the head a view.

    def stride(self, shape: tuple[int, ...]) -> int:
        return cell_size(shape)

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        if self.teacher:  # A picture on its own is its own view.
            key = self.read_key(rgb)
            return self.taught_by([key]).of_encoded(key.encoded)
        return self.of_encoded(self.encoder.encode(rgb, self.stretch))

    def for_view(self, keys: KeyFrames, threads: int) -> Self:
        if not (self.teacher or self.memory.still):
            return self
        read = keys.map(self.read_key, threads)
        with threadpool_limits(1, "blas"):  # Or the sums would depend on the number of cores.
            learned = self.taught_by(read)
        return learned.remembering([key.encoded for key in read], threads)

    def read_key(self, rgb: np.ndarray) -> Reading:
        wanted = None
        if self.teacher:
            wanted = self.teacher.head.logits(self.teacher.encoder.encode(rgb, self.stretch).tokens)
        return Reading(self.encoder.encode(rgb, self.stretch), wanted)

    def taught_by(self, keys: Sequence[Reading]) -> Self:
        wanted = [key.wanted for key in keys if key.wanted is not None]
        head = taught(self.head, [key.encoded.tokens for key in keys], wanted) if wanted else self.head
        return replace(self, head=head, teacher=None)

    def remembering(self, keys: Sequence[Encoded], threads: int) -> Self:
        def remember(encoded: Encoded) -> Key:
            return self.memory.key(self._unaided(encoded), encoded.cells.colour[0])

        remembered = map_frames(remember, keys, threads, "Learning the view")
        return replace(self, memory=self.memory.of(remembered))

    def _unaided(self, encoded: Encoded) -> np.ndarray:
        probabilities = resized(settled(self.head, encoded, self.classes), encoded.cells.shape)
        self.detail.correct(probabilities, looks_of(encoded.cells.colour), self.drawn)
        return probabilities

    def of_encoded(self, encoded: Encoded) -> np.ndarray:
        probabilities = self._unaided(encoded)
        self.memory.steady(probabilities, encoded.cells.colour[0])
        if "object" in self.classes:
            clear_specks(probabilities, self.classes.index("object"))
        if {"sky", "water"} <= set(self.classes):
            sky, water = (probabilities[self.classes.index(name)] for name in ("sky", "water"))
            if (horizon := find_horizon(sky, water, encoded.cells.colour)) is not None:
                part_at(horizon, sky, water)
        return probabilities


def settled(head: Head, encoded: Encoded, classes: Sequence[str]) -> np.ndarray:
    """The head's probabilities, with their boundaries on the picture's edges."""
    colour = encoded.cells.colour
    if colour[0].size > _MOST_SMOOTHED:
        colour = resized(colour, tuple((length + 1) // 2 for length in colour.shape[1:]))
    probabilities = softmax(with_colours(head.logits(encoded.tokens), colour))
    part_by_grain(probabilities, colour[0], classes)
    return smoothed(probabilities, colour)


def load_predictor(model: Model, files: ModelFiles, backend: Backend) -> FastPredictor:
    classes, tensors = [class_key(name) for name in model.card.classes], model.tensors
    teacher = None
    if model.card.source == "starter" and files.teacher:
        teacher = Teacher(graph_encoder(files.teacher), Head.among(tensors, "teacher"))
    return FastPredictor(
        classes,
        np.array(model.card.drawn),
        load_encoder(files, backend),
        tensors["stretch"].item(),
        Head.among(tensors, "head"),
        Detail.among(tensors),
        Memory({name: place for place, name in enumerate(classes) if name in STILL_CLASSES}),
        teacher,
    )
