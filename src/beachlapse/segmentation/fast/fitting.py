"""Fitting the fast model's two trained parts to encoded views."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from beachlapse.classes import class_key, is_sand
from beachlapse.segmentation.fast.backbone import FEATURES
from beachlapse.segmentation.fast.cells import STATISTIC_GROUPS, STATISTICS
from beachlapse.segmentation.fast.network import Context, Detail, blended
from beachlapse.segmentation.fast.views import CROP, View, crops
from beachlapse.training import Schedule, fit, pixel_loss

_TOKEN_SAMPLE = 16_000
_CROPS_A_STEP = 16


@dataclass(frozen=True)
class Recipe:
    """How to train; the defaults are for one site, starting from the starter model."""

    views: int = 48  # In all, and at least one of each frame.
    crops: int = 3000
    blend: tuple[float, float, float] = (0.4, 0.5, 0.1)
    decay: float = 0.007  # Pulls the context's weights towards those that it started from.
    # For each of STATISTIC_GROUPS. They are few and carry over well, so their weights are pulled less.
    texture_scale: tuple[float, ...] = (0, 0, 3, 3)
    # Tokens tell sands apart by where they lie, which changes, and cannot see roughness: pulled more.
    sand_scale: float = 1.0
    rough_scale: float = 0.1
    balance: float = 0.4  # 0 weighs pixels alike, and 1 classes.
    detail_steps: int = 500
    detail_rate: float = 0.01


def fit_context(
    context: Context,
    views: Sequence[View],
    weights: Sequence[float],
    meanings: Tensor,
    classes: Sequence[str],
    recipe: Recipe,
) -> None:
    """Logistic regression on a sample of the tokens, penalised for leaving the weights that it has.

    `weights` has one a view. `meanings` is (label, class): the classes that each label may stand for.
    """
    context.blend.copy_(torch.tensor(recipe.blend))
    features, shares = _token_sample(views, weights, context.blend)
    targets = shares * (shares.sum(dim=0) + 1) ** -recipe.balance
    centre = features.mean(dim=0)
    features -= centre
    change = _Change(features[:, :FEATURES].std(dim=0), classes, recipe)
    start = torch.cat([context.tokens.weight, context.statistics.weight], dim=1).detach().flatten(1)

    def loss(x: Tensor, offset: Tensor, y: Tensor, possible: Tensor) -> Tensor:
        logits = x @ change().T + change.bias + offset
        p = logits.masked_fill(~possible.any(dim=0), -1e4).softmax(dim=1)
        return recipe.decay * change.free.square().sum() - ((p @ possible.T.float() + 1e-9).log() * y).sum()

    batch = features, features @ start.T, targets / targets.sum(), meanings & shares.any(dim=0)[:, None]
    optimiser = torch.optim.LBFGS(change.parameters(), max_iter=10, line_search_fn="strong_wolfe")
    fit(change, itertools.repeat(batch), loss, optimiser, Schedule(5, lambda _: 1))
    weight = (start + change()).detach()
    context.tokens.weight.data = weight[:, :FEATURES, None, None].contiguous()
    context.statistics.weight.data = weight[:, FEATURES:, None, None].contiguous()
    context.tokens.bias = nn.Parameter(change.bias.detach() - weight @ centre)


class _Change(nn.Module):
    """What is added to the context's weights, (class, feature), in units in which the penalty is even."""

    deviation: Tensor
    mixing: Tensor
    texture_scale: Tensor

    def __init__(self, deviation: Tensor, classes: Sequence[str], recipe: Recipe) -> None:
        super().__init__()
        self.free = nn.Parameter(torch.zeros(len(classes), FEATURES + STATISTICS))
        self.bias = nn.Parameter(torch.zeros(len(classes)))
        scales = torch.tensor(recipe.texture_scale).repeat_interleave(torch.tensor(STATISTIC_GROUPS))
        self.register_buffer("texture_scale", scales)
        by_texture = [class_key(name) in ("dry sand", "rough sand") for name in classes]
        mixing = narrowing(is_sand(classes), recipe.sand_scale) @ narrowing(by_texture, recipe.rough_scale)
        self.register_buffer("mixing", mixing)
        self.register_buffer("deviation", deviation + 0.01)

    def forward(self) -> Tensor:
        tokens = self.mixing @ self.free[:, :FEATURES] / self.deviation
        return torch.cat([tokens, self.texture_scale * self.free[:, FEATURES:]], dim=1)


def narrowing(group: Sequence[bool], scale: float) -> Tensor:
    """The (class, class) matrix that scales the differences within a group and leaves all else."""
    members = torch.tensor(group).float()
    differences = members.diag() - torch.outer(members, members) / members.sum().clamp(min=1)
    return torch.eye(len(group)) - (1 - scale) * differences


def fit_detail(detail: Detail, context: Context, views: Sequence[View], recipe: Recipe) -> None:
    """Train the detail network on crops, to correct what the fitted context says of them."""
    views = [view for view in views if len(view.corners)]
    with torch.no_grad():
        beliefs = torch.cat([_context_crops(context, view) for view in views])
    cells, labels = torch.cat([view.cells for view in views]), torch.cat([view.labels for view in views])
    weights = torch.ones(beliefs.shape[1])  # The crops already favour rare classes; more would swell them.

    def loss(x: Tensor, belief: Tensor, y: Tensor) -> Tensor:
        return pixel_loss(detail.logits(x, belief) + detail.probabilities.penalty, y, weights)

    steps = recipe.detail_steps
    schedule = Schedule(steps, lambda step: min(step / 20 + 0.05, (1 + math.cos(math.pi * step / steps)) / 2))
    optimiser = torch.optim.AdamW(detail.parameters(), recipe.detail_rate, weight_decay=0.01)
    fit(detail, _detail_batches(cells, beliefs, labels), loss, optimiser, schedule)


def _token_sample(views: Sequence[View], weights: Sequence[float], blend: Tensor) -> tuple[Tensor, Tensor]:
    """Tokens drawn in favour of rare classes, with label shares scaled up to stand for those left out."""
    features, shares = [], []
    for view, weight in zip(views, weights, strict=True):
        of_labels = view.shares.flatten(1).T
        interest = of_labels @ (of_labels.sum(dim=0) + 5) ** -0.5
        chance = (
            interest / (interest.sum() + 1e-9) * _TOKEN_SAMPLE * weight**0.5 / np.sqrt(weights).sum()
        ).clamp(max=1)
        drawn = torch.rand(len(chance)) < chance
        inputs = torch.cat([blended(view.tokens.float()[None], blend)[0], view.textures])
        features.append(inputs.flatten(1).T[drawn])
        shares.append(weight * of_labels[drawn] / chance[drawn, None])
    return torch.cat(features), torch.cat(shares)


def _context_crops(context: Context, view: View) -> Tensor:
    logits = context.token_logits(view.tokens.float()[None], view.textures[None])
    spread = nn.functional.interpolate(logits, (view.grid[0] // 2, view.grid[1] // 2), mode="bilinear")
    return crops(spread[0], view.corners // 2, CROP // 2)


def _detail_batches(cells: Tensor, beliefs: Tensor, labels: Tensor) -> Iterator[list[Tensor]]:
    while True:
        chosen = torch.randint(len(cells), (_CROPS_A_STEP,))
        # Other light and other cameras shift the cells. And on frames that it was fitted to, the context is
        # right more often than it will be, so it is shaken.
        x = cells[chosen].float() + 0.15 * torch.randn(_CROPS_A_STEP, cells.shape[1], 1, 1)
        belief = beliefs[chosen] + 0.5 * torch.randn(_CROPS_A_STEP, beliefs.shape[1], 1, 1)
        yield [t.contiguous(memory_format=torch.channels_last) for t in (x, belief)] + [labels[chosen]]
