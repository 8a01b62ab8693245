"""The model that ships with the package: used where a study has no labels, and the start of all training."""

from pathlib import Path

STARTER = Path(__file__).with_name("starter.safetensors")
