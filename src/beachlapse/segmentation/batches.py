"""Segmenting batches of an archive's frames."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from beachlapse.files.images import UnreadableImage
from beachlapse.frames.listing import Batch
from beachlapse.frames.reading import OpenFrame, open_frames
from beachlapse.learning.devices import device_name
from beachlapse.runtime.parallel import in_order
from beachlapse.runtime.progress import tracked
from beachlapse.segmentation.key_frames import KeyFrames
from beachlapse.segmentation.lines import Surfaces, trace_lines
from beachlapse.segmentation.maps import SHAPE, Measured, sampled, write_batch
from beachlapse.segmentation.segmenter import Segmenter


def segment_batches(
    segmenter: Segmenter, archives: Mapping[str, Path], batches: Sequence[Batch], threads: int, folder: Path
) -> None:
    """Write a file for each batch into a new folder.

    Frames are segmented whatever their time or quality, so that no change to those settings reruns this.
    """
    folder.mkdir()
    frames = (
        one for batch in batches for one in _measured(segmenter, archives[batch.camera], batch, threads)
    )
    stream = tracked(frames, "Segmenting", sum(len(batch.files) for batch in batches))
    # One batch is compressed while the next is segmented, or a GPU would wait for it.
    with ThreadPoolExecutor(1) as writer:
        written = []
        for batch in batches:
            measured = list(islice(stream, len(batch.files)))
            written.append(writer.submit(write_batch, measured, device_name(), folder / f"{batch.name}.npz"))
    for one in written:
        one.result()


def _measured(segmenter: Segmenter, archive: Path, batch: Batch, threads: int) -> Iterator[Measured]:
    """Of each file; zeros for an unreadable one."""
    n_classes, surfaces = len(segmenter.card.classes), Surfaces.of(segmenter.card.classes)
    segmenter = segmenter.for_view(KeyFrames(archive, batch), threads)
    nothing = Measured(
        np.zeros((n_classes, n_classes), np.int64), np.zeros(SHAPE, np.int16), np.empty((0, 3), np.float32)
    )

    def measure(frame: OpenFrame) -> Measured:
        try:
            return measure_mask(*segmenter.segment(frame.rgb()), surfaces)
        except UnreadableImage:
            return nothing

    return in_order(measure, open_frames(archive, batch.files), threads)


def measure_mask(codes: np.ndarray, counts: np.ndarray, surfaces: Surfaces) -> Measured:
    """All that is kept of what `Segmenter.segment` gives for a frame."""
    small = codes[sampled(codes.shape[0], 0)][:, sampled(codes.shape[1], 1)]
    return Measured(counts, small, trace_lines(codes, small, surfaces))
