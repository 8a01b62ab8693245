from pathlib import Path
from typing import Any

from beachlapse.frames.table import read_table
from beachlapse.model_files import read_model
from beachlapse.series import frames
from beachlapse.series.intervals import Calibration
from beachlapse.series.netcdf import provenance, write_netcdf
from beachlapse.tables import read_arrays
from beachlapse.workflow.job import Output, run_job


def frame_series(
    table: Path, counts: list[Path], weights: Path, calibration: Path, config: dict[str, Any], netcdf: Output
) -> None:
    """Turn the counts into area fractions and bounds for each frame."""
    series = frames.frame_series(
        read_table(table),
        read_arrays(counts)["counts"],
        read_model(weights).card,
        config["relevance"],
        Calibration.read(calibration),
    )
    write_netcdf(series.assign_attrs(provenance(config, weights)), netcdf)


if __name__ == "__main__":
    run_job(frame_series)
