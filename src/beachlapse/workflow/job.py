"""`python -m beachlapse.workflow.job LOG THREADS`: run the job with that log, from its description."""

import gc
import inspect
import json
import os
import runpy
import shutil
import sys
import time
from pathlib import Path

from beachlapse.errors import StudyError
from beachlapse.learning.devices import gpu_fault
from beachlapse.runtime import progress
from beachlapse.workflow import locks
from beachlapse.workflow.layout import SCRIPTS, description_file
from beachlapse.workflow.news import JobNews

# Imports make many objects and little garbage. Searching them as often as usual takes a sixth of a short job.
_OBJECTS_A_COLLECTION = 100_000
_NEWS_SECONDS = 2


def main(log: str, threads: str) -> None:
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    last_news = time.monotonic()

    def tell(done: int, total: int) -> None:
        nonlocal last_news
        if time.monotonic() - last_news > _NEWS_SECONDS:
            last_news = time.monotonic()
            JobNews(done, total).write(Path(log))

    progress.listeners.append(tell)
    try:
        locks.join(Path())
        run(description_file(Path(log)), int(threads))
    except (StudyError, OSError) as error:
        JobNews(mistake=str(error)).write(Path(log))
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        JobNews(interrupted=True).write(Path(log))
        raise
    except Exception as error:
        JobNews(crash=f"{type(error).__name__}: {error}").write(Path(log))
        raise
    gc.freeze()  # Nor need they be searched at exit.


def run(description: Path, threads: int) -> None:
    """Call the job's function with validated arguments. Its outputs appear whole or not at all."""
    from pydantic import validate_call

    name, settings, inputs, outputs, asks_for_gpu = json.loads(description.read_bytes())
    if asks_for_gpu and "SLURM_JOB_ID" in os.environ and (fault := gpu_fault()):
        raise StudyError(f"cluster.gpu: this job has no GPU that it can use: {fault}. Or remove the key.")
    script, _, name = name.partition(".")
    function = runpy.run_path(str(SCRIPTS / f"{script}.py"))[name]
    if "threads" in inspect.signature(function).parameters:
        settings["threads"] = threads
    drafts = {key: Path(path).with_name(f".partial.{Path(path).name}") for key, path in outputs.items()}
    for draft in drafts.values():
        _remove(draft)
    validate_call(function)(**settings, **inputs, **drafts)
    for key, draft in drafts.items():
        for path in (*draft.rglob("*"), draft):
            _flush(path)
        draft.replace(outputs[key])


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    """A network file system may report a full disk only now."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


if __name__ == "__main__":
    main(*sys.argv[1:])
