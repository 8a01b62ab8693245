from pathlib import Path

import xarray as xr

from beachlapse.series import daily
from beachlapse.series.netcdf import write_netcdf
from beachlapse.tables import write_csv
from beachlapse.workflow.job import Output, run_job


def daily_series(frames: Path, cameras: list[str], netcdf: Output, csv: Output) -> None:
    """Average the kept frames of each camera and local day."""
    series = daily.daily_series(xr.load_dataset(frames), cameras)
    write_netcdf(series, netcdf)
    write_csv(daily.daily_table(series), csv)


if __name__ == "__main__":
    run_job(daily_series)
