from pathlib import Path

from beachlapse.segmentation.fast import export
from beachlapse.workflow.job import Output, run_job


def export_encoder(backbone: Path, graphs: Output) -> None:
    """Export the fast model's frozen half."""
    export.export_encoder(backbone, graphs)


if __name__ == "__main__":
    run_job(export_encoder)
