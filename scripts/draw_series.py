from pathlib import Path

import xarray as xr

from beachlapse.report.relative_error import relative_error_figure
from beachlapse.report.stacked import stacked_figure
from beachlapse.report.style import save
from beachlapse.workflow.job import Output, run_job


def draw_series(daily: Path, frames: Path, stacked: Output, errors: Output) -> None:
    """Draw the stacked series, and relative error against area."""
    save(stacked_figure(xr.load_dataset(daily)), stacked)
    save(relative_error_figure(xr.load_dataset(frames)), errors)


if __name__ == "__main__":
    run_job(draw_series)
