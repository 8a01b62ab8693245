from pathlib import Path

from beachlapse.config.model import Clock, Triage
from beachlapse.frames.table import tabulate, write_table
from beachlapse.workflow.job import Output, run_job


def tabulate_frames(
    records: list[Path],
    timezone: str,
    clocks: dict[str, Clock],
    hours: tuple[str, str],
    triage: Triage,
    frames: Output,
    comparisons: Output,
    table: Output,
) -> None:
    """Date and grade every frame."""
    write_table(tabulate(records, timezone, clocks, hours, triage), frames, comparisons, table)


if __name__ == "__main__":
    run_job(tabulate_frames)
