"""Segmenting a batch of an archive's frames."""

from pathlib import Path

import numpy as np

from beachlapse.frames.listing import Batch, ListedFile, read_listed
from beachlapse.images import UnreadableImage
from beachlapse.parallel import map_frames
from beachlapse.segmentation.segmenter import Segmenter
from beachlapse.tables import write_arrays


def segment_batch(segmenter: Segmenter, archive: Path, batch: Batch, threads: int, target: Path) -> None:
    """Write each file's `counts`, (file, first, second); zeros for an unreadable one.

    Frames are segmented whatever their time or quality, so that no change to those settings reruns this.
    """
    n_classes = len(segmenter.card.classes)

    def count(file: ListedFile) -> np.ndarray:
        try:
            return segmenter.count(read_listed(archive, file))
        except UnreadableImage:
            return np.zeros((n_classes, n_classes), np.int64)

    write_arrays({"counts": np.array(map_frames(count, batch.files, threads, "Segmenting"))}, target)
