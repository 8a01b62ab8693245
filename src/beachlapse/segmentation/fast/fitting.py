"""Fitting the fast model's two trained parts to encoded views."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from beachlapse.segmentation.fast.network import Context, Detail, blended
from beachlapse.segmentation.fast.views import CROP, View, crops
from beachlapse.training import Schedule, fit, pixel_loss

_TOKEN_SAMPLE = 16_000
_CROPS_A_STEP = 16


@dataclass(frozen=True)
class Recipe:
    """How to train; the defaults are for one site, starting from the starter model."""

    views: int = 40  # In all, and at least one of each frame.
    crops: int = 3000
    blend: tuple[float, float, float] = (0.5, 0.5, 0.0)
    decay: float = 0.01  # Pulls the context's weights towards those that it started from.
    texture_scale: float = 3.0  # Textures are few and carry over well, so their weights are pulled less.
    balance: float = 0.5  # 0 weighs pixels alike, and 1 classes.
    detail_steps: int = 500
    detail_rate: float = 0.01


def fit_context(
    context: Context, views: Sequence[View], meanings: Tensor, weights: Sequence[float], recipe: Recipe
) -> None:
    """Logistic regression on a sample of the tokens, penalised for leaving the weights that it has.

    `meanings` is (label, class): the classes that each label may stand for. `weights` has one a view.
    """
    context.blend.copy_(torch.tensor(recipe.blend))
    features, shares = _token_sample(views, weights, context.blend)
    targets = shares * (shares.sum(dim=0) + 1) ** -recipe.balance
    n_tokens = context.tokens.in_channels
    scale = torch.cat(
        [
            1 / (features[:, :n_tokens].std(dim=0) + 0.01),
            torch.full((features.shape[1] - n_tokens,), recipe.texture_scale),
        ]
    )
    centre = features.mean(dim=0)
    start = torch.cat([context.tokens.weight, context.statistics.weight], dim=1).detach().flatten(1)
    change = nn.Linear(len(scale), len(start))
    for parameter in change.parameters():
        nn.init.zeros_(parameter)

    def loss(x: Tensor, offset: Tensor, y: Tensor, possible: Tensor) -> Tensor:
        log_p = (change(x) + offset).masked_fill(~possible.any(dim=0), -1e4).log_softmax(dim=1)
        of_labels = log_p[:, None].masked_fill(~possible, -1e4).logsumexp(dim=2)
        return recipe.decay * change.weight.square().sum() - (of_labels * y).sum()

    features -= centre
    batch = (
        features * scale,
        features @ start.T,
        targets / targets.sum(),
        meanings & shares.any(dim=0)[:, None],
    )
    optimiser = torch.optim.LBFGS(change.parameters(), max_iter=10, line_search_fn="strong_wolfe")
    fit(change, itertools.repeat(batch), loss, optimiser, Schedule(5, lambda _: 1))
    with torch.no_grad():
        weight = start + change.weight * scale
        context.tokens.weight.copy_(weight[:, :n_tokens, None, None])
        context.statistics.weight.copy_(weight[:, n_tokens:, None, None])
        context.tokens.bias.copy_(change.bias - weight @ centre)  # type: ignore[union-attr]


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
