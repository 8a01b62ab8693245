"""Operating-system locks, which end with their process, to tell whether a study is still being written.

Snakemake's own lock outlives `kill -9`, and jobs outlive a killed Snakemake. So a run holds `run.lock`, each
job holds `jobs.lock` shared, and a job that starts after its run has been replaced stops at once.
"""

import fcntl
import os
import shutil
import sys
import uuid
from pathlib import Path
from typing import IO

from beachlapse.errors import StudyError

_RUN = "BEACHLAPSE_RUN"
_held: list[IO[str]] = []  # Until the process ends.


def is_running(study: Path) -> bool:
    if not (study / "work").is_dir():
        return False
    with _open(study, "run.lock") as file:
        return not _try(file, fcntl.LOCK_SH)


def refuse_second_run(study: Path) -> None:
    if is_running(study):
        raise _busy(study)


def clear_stale_lock(study: Path) -> None:
    """Remove the lock of a Snakemake that was killed, once its last job has ended."""
    locks = study / ".snakemake" / "locks"
    if any(locks.glob("*")) and not is_running(study):
        with _without_jobs(study):
            shutil.rmtree(locks)


def claim(study: Path) -> None:
    """Become the study's one run."""
    file = _open(study, "run.lock")
    if not _try(file, fcntl.LOCK_EX):
        raise _busy(study)
    _held.append(file)
    with _without_jobs(study):
        os.environ[_RUN] = uuid.uuid4().hex
        (study / "work" / "run.id").write_text(os.environ[_RUN])


def join(study: Path) -> None:
    """Register this process as a job of the run that started it."""
    file = _open(study, "jobs.lock")
    fcntl.flock(file, fcntl.LOCK_SH)
    _held.append(file)
    if (study / "work" / "run.id").read_text() != os.environ.get(_RUN):
        raise StudyError("This job belongs to an earlier run of the study, so it stops.")


def _without_jobs(study: Path) -> IO[str]:
    file = _open(study, "jobs.lock")
    if not _try(file, fcntl.LOCK_EX):
        print("Waiting for the jobs of an earlier run to end...", file=sys.stderr)
        fcntl.flock(file, fcntl.LOCK_EX)
    return file


def _open(study: Path, name: str) -> IO[str]:
    (study / "work").mkdir(exist_ok=True)
    return (study / "work" / name).open(
        "a+"
    )  # NFS wants reading for one kind of lock, writing for the other.


def _try(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _busy(study: Path) -> StudyError:
    return StudyError(f"Another run is working on {study}. Wait for it to end, or stop it.")
