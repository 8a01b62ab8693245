"""Where the workflow's own files are: in the checkout, or inside the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
SNAKEFILE = PIPELINE / "Snakefile"
SCRIPTS = PIPELINE / "scripts"
PROFILES = PIPELINE / "profiles"

# In a study.
WEIGHTS = "results/model/weights.safetensors"
FRAME_TABLE = "work/frames.npz"


def network_files(model: str) -> list[str]:
    """What a model runs from besides its weights, in the order of `ModelFiles`."""
    names = ["backbone.safetensors", "encoder", "trained"] if model == "fast" else ["backbone.safetensors"]
    return [f"work/network/{name}" for name in names]


def segmenting_threads(model: str) -> int:
    """The most frames that a job works on at once, which keeps it within 4 GB."""
    return {"fast": 8, "paper": 3}[model]
