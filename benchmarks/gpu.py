"""Compare the GPU's area fractions with the CPU's, and time it from JPEG files to stored counts.

The frames are synthetic, so this needs no data but the backbone. As in a run, several processes share the
card, each with its own threads and bundle of batches. `--device none` times the host alone, with a network
that costs nothing.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import simplejpeg

from beachlapse.files.images import read_rgb
from beachlapse.files.tables import read_arrays
from beachlapse.frames.listing import MEAN_BATCH, Batch, list_images
from beachlapse.learning import devices, pretrained
from beachlapse.learning.model_files import ModelFiles, read_model
from beachlapse.runtime.environment import JOB_ENVIRONMENT
from beachlapse.segmentation.backend import Backend, Host
from beachlapse.segmentation.batches import segment_batches
from beachlapse.segmentation.fast.encoder import Encoder
from beachlapse.segmentation.on_device import OnDevice
from beachlapse.segmentation.segmenter import Segmenter, load_segmenter
from beachlapse.segmentation.starter import STARTER
from beachlapse.synthetic.scene import Beach, Scenery

DISTINCT = 4  # Frames.
MOST_APART = 0.5  # Points of area, between the two.


class Timed(NamedTuple):
    start: float  # Once the network is loaded.
    end: float
    cpu_seconds: float
    shares: np.ndarray  # (frame, class), in per cent.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="`cpu` runs the GPU's code without a GPU")
    parser.add_argument("--batches", type=int, default=16, help="how many each process times")
    parser.add_argument("--frames", type=int, default=MEAN_BATCH, help="of each batch")
    parser.add_argument("--shape", type=int, nargs=2, default=(1920, 2560), help="rows and columns")
    parser.add_argument("--threads", type=int, default=min(os.cpu_count() or 1, 8), help="of each process")
    parser.add_argument("--processes", type=int, default=max((os.cpu_count() or 1) // 8, 1))
    parser.add_argument("--pretrained", type=Path, help="a folder with the backbone, as in config.yaml")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and (fault := devices.gpu_fault()):
        sys.exit(f"No GPU can be used: {fault}.")
    os.environ.update(JOB_ENVIRONMENT)
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder)
        write_frames(archive, tuple(arguments.shape), arguments.frames)
        expected = shares(remembering_tokens(load(arguments, Host())), archive, 1, arguments.threads)
        launched = time.time()
        with ProcessPoolExecutor(arguments.processes, multiprocessing.get_context("spawn")) as pool:
            found = list(pool.map(timed, [arguments] * arguments.processes, [archive] * arguments.processes))

    frames = sum(len(one.shares) for one in found)
    start, end = min(one.start for one in found), max(one.end for one in found)
    each = sum(one.cpu_seconds for one in found) / frames
    name = devices.device_name() if arguments.device == "cuda" else "the CPU"
    print(f"{frames / (end - start):.1f} frames a second on {name}")
    print(f"{frames / (end - launched):.1f} with the processes' start, which took {start - launched:.1f} s")
    print(f"{1000 * each:.0f} CPU ms a frame, which lets 16 such cores do {16 / each:.0f} a second")
    apart = max(np.abs(one.shares - np.resize(expected, one.shares.shape)).max() for one in found)
    print(f"Area fractions differ from the CPU's by {apart:.2f} points at most")
    sys.exit(bool(apart > MOST_APART))


def write_frames(archive: Path, shape: tuple[int, int], count: int) -> None:
    view = Scenery(shape=shape)
    for number in range(max(count, DISTINCT)):
        path = archive / f"{number}.jpg"
        if number < DISTINCT:
            rgb = view.draw(Beach(debris=300), number)[0]
            path.write_bytes(simplejpeg.encode_jpeg(rgb, 92, colorsubsampling="420"))
        else:
            path.hardlink_to(archive / f"{number % DISTINCT}.jpg")


def timed(arguments: argparse.Namespace, archive: Path) -> Timed:
    if arguments.device == "none":
        segmenter = remembering_tokens(load(arguments, Host()))
    else:
        segmenter = load(arguments, OnDevice(arguments.device))
    for number in range(DISTINCT):  # The first calls compile kernels.
        segmenter.segment(read_rgb(archive / f"{number}.jpg"))
    start, used = time.time(), time.process_time()
    found = shares(segmenter, archive, arguments.batches, arguments.threads)
    return Timed(start, time.time(), time.process_time() - used, found)


def load(arguments: argparse.Namespace, backend: Backend) -> Segmenter:
    files = ModelFiles(pretrained.locate(pretrained.DINOV2_SMALL, arguments.pretrained))
    return load_segmenter(read_model(STARTER), files, backend)


def remembering_tokens(segmenter: Segmenter) -> Segmenter:
    """Its backbone runs once for each distinct picture, so the host's work is real and the network's free."""
    backbone, known = segmenter.predictor.encoder.backbone, {}

    def recall(rgb: np.ndarray) -> np.ndarray:
        if (key := rgb[::7, ::7].tobytes()) not in known:
            known[key] = backbone(rgb)
        return known[key]

    return replace(segmenter, predictor=replace(segmenter.predictor, encoder=Encoder(recall)))


def shares(segmenter: Segmenter, archive: Path, count: int, threads: int) -> np.ndarray:
    """Of so many batches of the same frames, by the function that a run calls."""
    archives = {f"camera {number}": archive for number in range(count)}
    batches = [Batch(camera, list_images(archive)) for camera in archives]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bundle")
        segment_batches(segmenter, archives, batches, threads, folder)
        counts = read_arrays([folder / f"{batch.name}.npz" for batch in batches], "counts")["counts"]
    return 100 * counts.sum(axis=2) / counts.sum(axis=(1, 2))[:, None]


if __name__ == "__main__":
    main()
