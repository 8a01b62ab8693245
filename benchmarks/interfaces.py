"""The same work through the command line, Snakemake and Python, in studies that have run.

Give it the studies that `shorelines.py duck` and `record.py` leave, or others that it may change.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path

from common import SCRATCH

import beachlapse
from beachlapse.workflow.layout import SNAKEFILE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = [SCRATCH / "shorelines-duck", SCRATCH / "record-51000"]
    parser.add_argument("studies", type=Path, nargs="*", default=defaults, help="with configs in JSON")
    for directory in parser.parse_args().studies:
        study = beachlapse.open_study(directory)
        with (directory / "benchmark.log").open("a") as log, redirect_stderr(log):
            study.run(cores=2)
            print(f"{directory.name}, {study.frames().sizes['frame']:,} frames")
            time_runs(study)
            time_masks(study)
            time_reading(study)


def time_runs(study: beachlapse.Study) -> None:
    ways = {
        "command line": lambda: call("beachlapse", "run", study.directory, "--cores", "2"),
        "Snakemake": lambda: call("snakemake", "-s", SNAKEFILE, "-d", study.directory, "--cores", "2"),
        "Python": lambda: study.run(cores=2),
    }
    path = study.directory / "config.yaml"
    original = path.read_text()
    try:
        for place, (name, way) in enumerate(ways.items()):
            timed(f"Nothing to do, {name}", way)
            config, row = json.loads(original), 0.6 + 0.1 * place  # Shares of the frame.
            camera = next(iter(config["cameras"].values()))
            camera.setdefault("transects", {})["new"] = {"pixels": [[0.1, row], [0.9, row]]}
            path.write_text(json.dumps(config))
            timed(f"A new transect, to the report, {name}", way)
    finally:
        path.write_text(original)


def time_masks(study: beachlapse.Study) -> None:
    frames = study.frames()
    first, second = (
        study.config.cameras[frames.camera.values[place]].frames / frames.path.values[place]
        for place in (0, 1)
    )
    with tempfile.TemporaryDirectory() as out:
        timed(
            "A mask, command line",
            lambda: call("beachlapse", "segment", study.directory, first, "--out", out),
        )
    timed("A mask, Python", lambda: study.segment(first))
    timed("The next mask, Python", lambda: study.segment(second))


def time_reading(study: beachlapse.Study) -> None:
    frames, camera = study.frames(), next(iter(study.config.cameras))
    own = frames.isel(frame=frames.camera == camera)
    day = str(own.day.values[0])[:10]
    table = own.area_fraction.swap_dims(frame="time").to_pandas().tz_localize("UTC")
    timed("Shorelines as a table, Python", study.shorelines)
    timed("One day's class maps, Python", lambda: study.class_maps(camera, day, day))
    timed("One camera's events, Python", lambda: beachlapse.find_events(table))


def call(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", module, *map(str, arguments)], capture_output=True, check=True)


def timed(title: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    work()
    print(f"  {title}: {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
