from pathlib import Path

from beachlapse.model_files import read_model
from beachlapse.segmentation.fast import export
from beachlapse.workflow.job import Output, run_job


def export_trained(weights: Path, graphs: Output) -> None:
    """Export the fast model's trained half."""
    export.export_trained(read_model(weights), graphs)


if __name__ == "__main__":
    run_job(export_trained)
