"""Which batches are segmented by one job, so that it loads the network once for all of them.

A bundle is a folder with a file for each of its batches. A batch stays in the bundle that holds it, and only
those that no bundle holds are bundled anew. So a new or changed batch never reruns another.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from beachlapse.config.model import Config
from beachlapse.frames.listing import MEAN_BATCH, Batch
from beachlapse.learning.devices import has_working_gpu
from beachlapse.workflow.layout import SEGMENTED

# Frames. Either is a minute or two of work, which is the most that a kill should lose.
_ON_CPU, _ON_GPU = MEAN_BATCH, 16 * MEAN_BATCH


def segmented_files(study: Path) -> dict[str, Path]:
    """The file of each batch that a run has segmented, by the batch's name."""
    return {file.stem: file for file in sorted((study / SEGMENTED).glob("[!.]*/*.npz"))}


def plan_bundles(study: Path, config: Config, batches: Mapping[str, Batch]) -> dict[str, list[str]]:
    """The names of each bundle's batches."""
    files, bundles = segmented_files(study), defaultdict(list)
    for name in batches:
        if name in files:
            bundles[files[name].parent.name].append(name)
    waiting = {name: len(batch.files) for name, batch in batches.items() if name not in files}
    # Trying a card takes seconds, so it is done only where the answer matters.
    is_quick = config.segmentation.model == "fast" and sum(waiting.values()) > _ON_CPU
    on_gpu = is_quick and (config.cluster.gpu or has_working_gpu())
    for names in packed(waiting, _ON_GPU if on_gpu else _ON_CPU):
        bundle = _digest("".join(names))
        while (study / SEGMENTED / bundle).exists():  # It has lost these batches, and would pass for done.
            bundle = _digest(bundle)
        bundles[bundle] = names
    return dict(bundles)


def packed(sizes: Mapping[str, int], most: int) -> list[list[str]]:
    """The names in order, in groups of at most so many frames. A larger batch is a group of its own."""
    groups: list[list[str]] = []
    total = 0
    for name, size in sizes.items():
        if not groups or total + size > most:
            groups.append([])
            total = 0
        groups[-1].append(name)
        total += size
    return groups


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
