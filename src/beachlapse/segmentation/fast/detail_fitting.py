"""Training the detail network on labelled cells."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from beachlapse.learning.training import Schedule, fit
from beachlapse.segmentation.fast.detail import FLOOR, LOOKS, Detail
from beachlapse.segmentation.fast.fitting import narrowing

_HIDDEN = 16
_CELLS_A_STEP = 2048
_RATE = 0.02
_RESTRAINT = 0.001  # The penalty on corrections, so that the network is silent where it has nothing to add.


class LabelledCells(NamedTuple):
    looks: np.ndarray  # (cell, LOOKS).
    beliefs: np.ndarray  # (cell, class): the probabilities that are to be corrected.
    labels: np.ndarray  # (cell,), from 0.


def untrained_detail(n_classes: int, rng: np.random.Generator) -> Detail:
    """One that corrects nothing."""
    of_looks, of_beliefs = (rng.normal(0, 0.5, (_HIDDEN, n)).astype(np.float32) for n in (LOOKS, n_classes))
    bias, correction = np.zeros((_HIDDEN, 1), np.float32), np.zeros((n_classes, _HIDDEN), np.float32)
    return Detail(of_looks, of_beliefs, bias, correction)


def fit_detail(
    start: Detail, parts: Sequence[LabelledCells], steps: int, alike: Sequence[bool] = ()
) -> Detail:
    """The classes that are `alike` get one correction, so the network never trades one for another."""
    mixing = narrowing(alike or [False] * len(start.correction), 0)
    cells = [torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*parts, strict=True)]
    network = nn.ParameterList(torch.tensor(tensor) for tensor in start)

    def loss(looks: Tensor, beliefs: Tensor, labels: Tensor) -> Tensor:
        of_looks, of_beliefs, bias, correction = network
        change = (
            mixing.to(looks.device) @ correction @ (of_looks @ looks.T + of_beliefs @ beliefs.T + bias).relu()
        )
        logits = (beliefs.T + FLOOR).log() + change
        return nn.functional.cross_entropy(logits[None], labels[None]) + _RESTRAINT * change.square().mean()

    def batches() -> Iterator[list[Tensor]]:
        while True:
            chosen = torch.randint(len(cells[0]), (_CELLS_A_STEP,))
            yield [values.index_select(0, chosen) for values in cells]

    schedule = Schedule(steps, lambda step: min(step / 20 + 0.05, (1 + math.cos(math.pi * step / steps)) / 2))
    fit(network, batches(), loss, torch.optim.Adam(network.parameters(), _RATE), schedule)
    fitted = Detail(*(parameter.detach().numpy() for parameter in network))
    return fitted._replace(correction=mixing.numpy() @ fitted.correction)
