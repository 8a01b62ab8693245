"""What shorelines, registration and maps add to a frame's CPU time, and their memory as a record grows.

It uses the study that `shorelines.py duck` leaves, and repeats its frames to make longer records.
"""

import argparse
import resource
import runpy
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import pandas as pd
from common import SCRATCH, fresh

import beachlapse
from beachlapse.config.model import Config
from beachlapse.files.images import read_rgb
from beachlapse.files.tables import read_table, store_table
from beachlapse.frames.triage import KEPT
from beachlapse.learning.model_files import ModelFiles, read_runnable
from beachlapse.segmentation.batches import measure_mask
from beachlapse.segmentation.key_frames import KeyFrames
from beachlapse.segmentation.lines import Surfaces
from beachlapse.segmentation.maps import Maps
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.series.views import register
from beachlapse.workflow.bundles import segmented_files
from beachlapse.workflow.layout import FRAME_TABLE, SCRIPTS, WEIGHTS, network_files
from beachlapse.workflow.plan import make_plan

STUDY = SCRATCH / "shorelines-duck"
SHORT, LONG = 2, 30  # Copies of the record.


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not (STUDY / "results/shorelines.nc").exists():
        sys.exit("Run `shorelines.py duck` first.")
    cv2.setNumThreads(1)
    config, plan = beachlapse.open_study(STUDY).config, make_plan(STUDY)
    batches = [segmented_files(STUDY)[name] for name in plan.batches]
    table = read_table(STUDY / FRAME_TABLE, STUDY / "work/views.npz")
    n_frames = table.status.isin(KEPT).sum()

    def in_own_process(copies: int) -> tuple[float, float]:
        with ProcessPoolExecutor(1) as pool:
            return pool.submit(both_jobs, config, table, batches, copies).result()

    (short, short_peak), (long, long_peak) = in_own_process(SHORT), in_own_process(LONG)
    print(f"Peak: {short_peak:.0f} MB for {SHORT * n_frames} frames, {long_peak:.0f} for {LONG * n_frames}")

    files = ModelFiles(*(STUDY / name for name in network_files(config)))
    batch = next(iter(plan.batches.values()))
    keys = KeyFrames(config.archives[batch.camera], batch)
    segmenter = load_segmenter(read_runnable(STUDY / WEIGHTS), files).for_view(keys, 1)
    images, masks = [keys.archive / file.path for file in batch.files[::4]], []
    base = seconds(lambda: masks.extend(segmenter.segment(read_rgb(path)) for path in images)) / len(images)
    surfaces = Surfaces.of(config.classes)
    costs = {"tracing": seconds(lambda: [measure_mask(*mask, surfaces) for mask in masks]) / len(images)}
    views = {name: camera.views for name, camera in config.cameras.items()}
    registering = partial(register, table, config.archives, views, Maps(batches), config.classes)
    registering()  # For its imports, which a record pays once.
    costs["registering"] = seconds(registering) / n_frames

    costs["transects and maps"] = (long - short) / ((LONG - SHORT) * n_frames)
    parts = ", ".join(f"{name} {1000 * cost:.0f}" for name, cost in costs.items())
    print(f"CPU ms a frame: decoding and segmenting {1000 * base:.0f}; {parts}")
    print(f"That is {sum(costs.values()) / base:.1%} more")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def both_jobs(config: Config, table: pd.DataFrame, batches: list[Path], copies: int) -> tuple[float, float]:
    """Their CPU seconds and peak MB, on a record in which each copy comes nine days after the last."""
    script, inputs = runpy.run_path(str(SCRIPTS / "shorelines.py")), fresh(f"shoreline-cost-{copies}")
    longer = pd.concat(
        table.assign(
            record=table.record + copy * len(table),
            **{name: table[name] + pd.Timedelta(days=9 * copy) for name in ("time", "local", "day")},
        )
        for copy in range(copies)
    )
    store_table(longer.drop(columns="home"), inputs / "table.npz")
    store_table(longer[["home"]], inputs / "views.npz")
    shared = {
        key: {name: getattr(camera, key) for name, camera in config.cameras.items()}
        for key in ("transects", "ignore", "ground")
    } | {
        "conditions": config.conditions,
        "site": dict(config.site),
        "table": inputs / "table.npz",
        "views": inputs / "views.npz",
        "maps": batches * copies,
        "weights": STUDY / WEIGHTS,
    }

    def run() -> None:
        out = fresh("shoreline-cost")
        script["measure_shorelines"](
            **shared, level=None, csv=out / "a.csv", netcdf=out / "a.nc", geopackage=out / "a.gpkg"
        )
        script["map_changes"](
            **shared,
            archives=config.archives,
            widths=out / "a.nc",
            findings=STUDY / "work/findings.npz",
            folder=out / "maps",
            shorelines_part=out / "a.json",
            maps_part=out / "b.json",
        )

    return seconds(run), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    main()
