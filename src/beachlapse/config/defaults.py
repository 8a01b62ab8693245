"""The commented config.yaml of the checkout, written from the model: `make config.yaml`."""

import json
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel

from beachlapse.config.model import Camera, Config, Section

_HEADER = """\
# Every key with its default. A study's own config.yaml holds only the keys that it changes.
# A key that is commented out has no default, or an empty one, and shows an example.
# Paths are absolute, or relative to the study. `make config.yaml` writes this file.
"""


def default_yaml() -> str:
    return _HEADER + "\n".join(_lines(Config, "")) + "\n"


def _lines(section: type[BaseModel], indent: str, off: str = "") -> Iterator[str]:
    for key, field in sorted(section.model_fields.items(), key=lambda item: not item[1].is_required()):
        if not indent:
            yield ""
        margin = f"{indent}# "
        yield from textwrap.wrap(
            field.description or "", 100, initial_indent=margin, subsequent_indent=margin
        )
        if key == "cameras":
            yield from ("cameras:", "  # north:", *_lines(Camera, "    ", "# "))
        elif isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from (f"{key}:", *_lines(field.annotation, "  "))
        elif field.examples:
            yield f"{indent}# {key}: {json.dumps(field.examples[0])}"
        else:
            yield f"{indent}{off}{key}: {json.dumps(field.default)}"


if __name__ == "__main__":
    print(default_yaml(), end="")
