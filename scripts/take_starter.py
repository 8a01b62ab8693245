import shutil

from beachlapse.segmentation.starter import STARTER
from beachlapse.workflow.job import Output, run_job


def take_starter(weights: Output) -> None:
    """Make the starter model the study's model."""
    shutil.copyfile(STARTER, weights)


if __name__ == "__main__":
    run_job(take_starter)
