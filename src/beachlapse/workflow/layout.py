"""Where the workflow's own files are: in the checkout, or inside the installed package."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beachlapse.config.model import Config

PACKAGE = Path(__file__).resolve().parents[1]
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
SNAKEFILE = PIPELINE / "Snakefile"
SCRIPTS = PIPELINE / "scripts"
TEMPLATES = PACKAGE / "report" / "templates"
PROFILES = PIPELINE / "profiles"

# In a study.
WEIGHTS = "results/model/weights.safetensors"
BACKBONE = "work/network/backbone.safetensors"
GRAPH, TEACHER = "work/network/backbone.onnx", "work/network/teacher.onnx"
FRAME_TABLE = "work/frames.npz"
SEGMENTED = Path("work/segmented")  # A folder for each bundle of batches.
JOBS = Path("work/jobs")  # The descriptions of the present run's jobs.
STORED_PLAN = JOBS / "plan.json"


def description_file(log: Path) -> Path:
    """A job is known by its log, `logs/<name>.log`."""
    return JOBS / log.relative_to("logs").with_suffix(".json")


def network_files(config: "Config") -> list[str]:
    """What a study's model runs from besides its weights, in the order of `ModelFiles`."""
    files = [BACKBONE]
    if config.segmentation.model == "fast":
        files.append(GRAPH)
    if not (config.labels.train or config.segmentation.weights):
        files.append(TEACHER)
    return files


def segmenting_threads(model: str) -> int:
    """The most frames that a job works on at once, which keeps it within 4 GB."""
    return {"fast": 8, "paper": 3}[model]
