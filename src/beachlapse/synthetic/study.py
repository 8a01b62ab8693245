"""A synthetic study on disk: GoPro archives, labels, a config, and the true areas."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from beachlapse.classes import BEACH_CLASSES
from beachlapse.labels.masks import write_mask
from beachlapse.parallel import map_frames
from beachlapse.synthetic.gopro import gopro_path, write_frame
from beachlapse.synthetic.scene import Beach, View, blurry, hazy

TRUTH = "truth.csv"
FIRST_DAY = datetime(2017, 11, 16)

_CONFIG = """\
# A synthetic study: every picture is drawn, and truth.csv holds the true area fractions.
site: {{name: Synthetic Beach, timezone: America/Chicago}}
cameras:
{cameras}
labels: {{train: labels/train, test: labels/test}}
"""


@dataclass(frozen=True)
class Shot:
    """One picture to draw."""

    camera: str
    taken: datetime  # On the camera's clock, which is at UTC-6 all year.
    view: View
    beach: Beach
    fault: str = ""  # hazy, blurry, dark or broken.
    label: str = ""  # train or test.


def write_demo(study: Path) -> None:
    write_study(study, list(recovery_shots(days=40, shape=(480, 640))))


def recovery_shots(days: int, shape: tuple[int, int]) -> Iterator[Shot]:
    """Two cameras on a beach that is flooded, and then buried under dry sand. One day has no frames."""
    lengths = (shape[1] / 60, shape[1] / 18)
    views = {"north": View(1, shape, 0.18, lengths), "south": View(2, shape, 0.12, lengths)}
    faults = {3: "hazy", 7: "blurry", 11: "broken", 16: "dark"}
    for camera, view in views.items():
        moments = [(day, hour) for day in range(days) if day != days // 2 for hour in (9, 15)]
        labelled = np.linspace(0, len(moments) - 1, 7).round().astype(int).tolist()
        for index, (day, hour) in enumerate(moments):
            tide = math.sin(2 * math.pi * (24 * day + hour) / 12.42)
            beach = _recovering(day / days)
            beach = replace(beach, water=beach.water + 0.015 * tide, wet=beach.wet - 0.015 * tide)
            label = "" if index not in labelled else "test" if index == labelled[3] else "train"
            fault = "" if label else faults.get(index % 23, "")
            yield Shot(camera, FIRST_DAY + timedelta(day, hours=hour), view, beach, fault, label)


def write_study(study: Path, shots: Sequence[Shot], per_folder: int = 50) -> None:
    """Draw the shots. The config is written last, so a study that has one is whole."""
    study.mkdir(parents=True, exist_ok=True)
    (study / TRUTH).touch()
    by_camera: dict[str, list[Shot]] = {}
    for shot in shots:
        by_camera.setdefault(shot.camera, []).append(shot)
    numbered = [pair for of_camera in by_camera.values() for pair in enumerate(of_camera)]
    rows = map_frames(lambda pair: _write(study, *pair, per_folder), numbered, 2, "Drawing")
    with (study / TRUTH).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("camera", "path", "clock", "fault", "label", *BEACH_CLASSES), *rows])
    cameras = "\n".join(f'  {name}: {{frames: frames/{name}, clock: "-06:00"}}' for name in by_camera)
    (study / "config.yaml").write_text(_CONFIG.format(cameras=cameras), encoding="utf-8")


def _recovering(progress: float) -> Beach:
    if progress < 0.15:
        return Beach(dry=0.35, debris=30, vegetation=0.25)
    flood = math.exp(-(progress - 0.15) / 0.08)
    recovery = max(progress - 0.4, 0) / 0.6
    return Beach(
        water=0.16 + 0.05 * flood,
        wet=0.12 + 0.16 * flood,
        dry=0.2 * (1 - flood) + 0.65 * recovery,
        debris=round(220 - 200 * recovery),
        vegetation=0.2 + 0.4 * recovery,
    )


def _write(study: Path, index: int, shot: Shot, per_folder: int) -> tuple[object, ...]:
    rgb, truth = shot.view.draw(shot.beach, index)
    if shot.fault == "hazy":
        rgb = hazy(rgb)
    elif shot.fault == "blurry":
        rgb = blurry(rgb, seed=index)
    elif shot.fault == "dark":
        rgb = rgb // 14
    name = gopro_path(index, per_folder)
    path = study / "frames" / shot.camera / name
    write_frame(rgb, path, shot.taken)
    if shot.fault == "broken":
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    if shot.label:  # In folders like the frame's, since GoPro names repeat.
        label = study / "labels" / shot.label / shot.camera / name.with_suffix(".png")
        label.parent.mkdir(parents=True, exist_ok=True)
        write_mask(truth, BEACH_CLASSES, label)
    fractions = np.bincount(truth.ravel(), minlength=len(BEACH_CLASSES) + 1)[1:] / truth.size
    return shot.camera, name.as_posix(), shot.taken, shot.fault, shot.label, *fractions.round(6)
