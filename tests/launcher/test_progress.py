import io
import subprocess
import sys

import numpy as np
import pytest
from helpers import beachlapse

from beachlapse.launcher.console import Console
from beachlapse.launcher.progress import Job, Progress, duration
from beachlapse.synthetic.gopro import write_frame


def test_time_left_comes_from_the_frames_done_so_far():
    progress = Progress({"segment": 4}, cores=2, mean_frames={"segment": 100})
    progress.running[1] = Job("segment", 0, threads=2, frames=100)
    progress.finish(1, now=200)
    assert progress.seconds_left(200) == 600
    progress.running[2] = Job("segment", 200, threads=2, frames=100, share_done=0.5)
    assert progress.line(300, 300) == "1 of 4 jobs in 5 min, about 8 min left"  # 250 frames at 2 s.


def test_a_job_that_overruns_still_has_time_left():
    progress = Progress({"train": 1}, cores=8, running={1: Job("train", 0)})
    assert progress.seconds_left(4000) == 1000


@pytest.mark.parametrize(("seconds", "text"), [(0.2, "0 s"), (125, "2 min 5 s"), (7385, "2 h 3 min")])
def test_durations(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize("is_whole", [True, False])
def test_only_a_whole_run_ends_with_the_report(tmp_path, is_whole):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/summary.txt").write_text("The beach grew.\n")
    (tmp_path / "results/report.html").touch()
    Console(tmp_path, stream := io.StringIO()).sum_up(is_whole)
    ending = f"\nThe beach grew.\n\nReport: {tmp_path}/results/report.html\n"
    assert stream.getvalue() == "All is up to date.\n" + ending * is_whole


def test_a_mistake_in_a_job_is_one_message_and_a_crash_names_its_log(tmp_path):
    write_frame(np.zeros((50, 70, 3), np.uint8), tmp_path / "frames/a.jpg", None)
    (tmp_path / "config.yaml").write_text(
        "site: {timezone: UTC}\ncameras:\n  north:\n    frames: frames\n"
        "    corrections: [{first: a.jpg, last: a.jpg, time: 2020-01-01 10:00}]\n"
    )
    assert beachlapse("run", tmp_path, "results/frames.csv", succeeds=False).splitlines() == [
        "Reading and scoring the frames.",
        "Dating and grading every frame.",
        "Error: config.yaml: corrections: a.jpg has no time. Start at the next.",
    ]
    next(tmp_path.glob("work/ingest/*.npz")).write_bytes(b"")
    *_, crash, log = beachlapse("run", tmp_path, "results/frames.csv", succeeds=False).splitlines()
    assert crash.startswith("Error: `tabulate_frames` crashed: EOFError")
    assert log == f"Its log is {tmp_path}/logs/tabulate_frames.log"


def test_help_imports_no_library():
    code = "import sys, beachlapse.commands.cli; print({'numpy', 'pydantic', 'snakemake'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
