"""300 distinct 2560x1920 frames through `beachlapse run`, beside two ordinary ways in the same run."""

import argparse
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import segmentation_models_pytorch as smp
import torch
from common import THREADS, fresh, run, write_config
from monai.inferers import sliding_window_inference

from beachlapse.images import read_rgb
from beachlapse.model_files import read_model
from beachlapse.parallel import map_frames
from beachlapse.segmentation import tiles
from beachlapse.segmentation.fast.backbone import Backbone
from beachlapse.segmentation.fast.cells import Cells
from beachlapse.segmentation.fast.geometry import MARGIN, TILE, shrunken_shape
from beachlapse.segmentation.fast.network import FastNetwork
from beachlapse.synthetic.gopro import gopro_path, write_frame
from beachlapse.training import load_weights
from beachlapse.workflow.layout import WEIGHTS
from data import DATA

N_FRAMES = 300


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    study, sources = fresh("speed"), sorted((DATA / "manly/frames").iterdir())
    write_config(study, site={"timezone": "Australia/Sydney"}, cameras={"manly": {"frames": "frames"}})
    pictures = [read_rgb(path) for path in sources]
    write_card(study / "frames/card0", pictures, [N_FRAMES])
    setup = run(study)
    print(f"A first run, of one frame: {setup.seconds:.0f} s, {setup.peak_gb:.2f} GB")

    write_card(study / "frames/card1", pictures, range(N_FRAMES))
    cost = run(study)
    ours = cost.seconds / N_FRAMES
    print(f"{N_FRAMES} added: {cost.seconds:.1f} s, {ours:.3f} s each, largest job {cost.peak_gb:.2f} GB")

    torch.set_num_threads(THREADS)
    for name, way in {
        "The paper's 35 tiles": paper_way(),
        "Our network, eager with MONAI": ordinary_way(study),
    }.items():
        theirs = seconds_a_frame(way, pictures[:3])
        print(f"{name}: {theirs:.2f} s a frame, so ours is {theirs / ours:.1f} times faster")
    print(f"With the first run counted too: {(setup.seconds + cost.seconds) / N_FRAMES:.3f} s a frame")

    large = [
        np.pad(picture, ((0, 4176 - 1920), (0, 5568 - 2560), (0, 0)), "reflect") for picture in pictures[:4]
    ]
    write_card(study / "frames/card2", large, range(400, 404))
    print(f"Frames of 5568x4176: largest job {run(study).peak_gb:.2f} GB")


def write_card(card: Path, pictures: Sequence[np.ndarray], indices: Sequence[int]) -> None:
    """Real pictures, each shifted by its own amount."""

    def write(index: int) -> None:
        shifted = np.roll(pictures[index % len(pictures)], index, axis=1)
        taken = datetime(2020, 1, 1 + index // 30, 8) + timedelta(minutes=15 * (index % 30))
        write_frame(shifted, card / gopro_path(index), taken)

    map_frames(write, indices, THREADS, "Writing")


@torch.inference_mode()
def seconds_a_frame(way: Callable[[torch.Tensor], object], pictures: Sequence[np.ndarray]) -> float:
    """The quickest frame's time, with no decoding, triage or start-up."""
    times = []
    for picture in pictures:
        start = time.perf_counter()
        way(torch.from_numpy(picture)[None])
        times.append(time.perf_counter() - start)
    return min(times)


def paper_way() -> Callable[[torch.Tensor], object]:
    network = smp.DeepLabV3Plus("resnet18", encoder_weights=None, classes=7).eval()

    def segment(rgb: torch.Tensor) -> object:
        x = (rgb / 255).permute(0, 3, 1, 2).contiguous()
        return [network(x[..., *tile.read]) for tile in tiles.cut(x.shape[2:], (640, 640), 160)]

    return segment


def ordinary_way(study: Path) -> Callable[[torch.Tensor], object]:
    model = read_model(study / WEIGHTS)
    backbone, to_cells = Backbone(study / "work/network/backbone.safetensors"), Cells()
    network = FastNetwork(model.card.drawn).eval()
    load_weights(network, model.tensors)
    resize = torch.nn.functional.interpolate

    def segment(rgb: torch.Tensor) -> object:
        small = resize(rgb.permute(0, 3, 1, 2).float(), shrunken_shape(rgb.shape[1:]), mode="area")
        cells = to_cells(rgb)
        context = resize(network.context(backbone(small.permute(0, 2, 3, 1)), cells), scale_factor=2)
        cells -= cells.mean(dim=(2, 3), keepdim=True)
        probabilities = sliding_window_inference(
            torch.cat([cells, context], dim=1),
            (TILE, TILE),
            1,
            lambda x: network.detail(x[:, : cells.shape[1]], x[:, cells.shape[1] :, ::2, ::2]),
            overlap=2 * MARGIN / TILE,
        )
        return resize(probabilities, rgb.shape[1:3], mode="bilinear").topk(2, dim=1)

    return segment


if __name__ == "__main__":
    main()
