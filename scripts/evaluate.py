import json
from pathlib import Path

from beachlapse.model_files import ModelFiles, read_model
from beachlapse.segmentation import evaluation
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.workflow.job import Output, run_job
from beachlapse.workflow.plan import stored_plan


def evaluate(weights: Path, network: list[Path], threads: int, metrics: Output) -> None:
    """Score the model on the test labels."""
    segmenter = load_segmenter(read_model(weights), ModelFiles(*network))
    metrics.write_text(
        json.dumps(evaluation.evaluate(segmenter, stored_plan().test.frames, threads), indent=1)
    )


if __name__ == "__main__":
    run_job(evaluate)
