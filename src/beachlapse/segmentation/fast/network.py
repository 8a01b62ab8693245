"""The trained parts of the fast model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from beachlapse.segmentation.fast.backbone import FEATURES
from beachlapse.segmentation.fast.cells import STATISTICS, statistics
from beachlapse.segmentation.fast.geometry import CHANNELS
from beachlapse.segmentation.layers import Probabilities

WIDTH = 16


class Context(nn.Module):
    """What each part of the frame is, on the whole: a linear head on the tokens and on their textures."""

    blend: Tensor

    def __init__(self, n_classes: int) -> None:
        super().__init__()
        self.tokens = nn.Conv2d(FEATURES, n_classes, 1)
        self.statistics = nn.Conv2d(STATISTICS, n_classes, 1, bias=False)
        self.register_buffer("blend", torch.tensor([1.0, 0.0, 0.0]))

    def forward(self, tokens: Tensor, cells: Tensor) -> Tensor:
        """Logits on every second cell, (batch, class, row / 2, column / 2)."""
        logits = self.token_logits(tokens, statistics(cells, (tokens.shape[2], tokens.shape[3])))
        return nn.functional.interpolate(logits, (cells.shape[2] // 2, cells.shape[3] // 2), mode="bilinear")

    def token_logits(self, tokens: Tensor, textures: Tensor) -> Tensor:
        return blended(self.tokens(tokens), self.blend) + self.statistics(textures)


class Detail(nn.Module):
    """Moves the context's edges to the picture's, and finds what is too small for a token.

    It sees 14 cells to each side, and nothing of the frame as a whole.
    """

    def __init__(self, drawn: Sequence[bool]) -> None:
        super().__init__()
        self.near = nn.Conv2d(CHANNELS, WIDTH, 3, padding=1)
        self.down = nn.Conv2d(WIDTH, WIDTH, 2, stride=2)
        self.belief = nn.Conv2d(len(drawn), WIDTH, 1)
        self.wide = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=d, dilation=d) for d in (1, 4))
        self.mix = nn.Conv2d(WIDTH, WIDTH, 1)
        self.join = nn.Conv2d(WIDTH, WIDTH, 1)
        self.correction = nn.Conv2d(WIDTH, len(drawn), 1, bias=False)
        self.trust = nn.Parameter(torch.ones(()))
        self.probabilities = Probabilities(drawn)
        nn.init.zeros_(self.correction.weight)

    def forward(self, cells: Tensor, context: Tensor) -> Tensor:
        return self.probabilities(self.logits(cells, context))

    def logits(self, cells: Tensor, context: Tensor) -> Tensor:
        """`cells` are less their frame's mean, and `context` is on every second cell."""
        near = self.near(cells).relu()
        wide = (self.down(near) + self.belief(self.probabilities(context))).relu()
        for layer in self.wide:
            wide = (wide + layer(wide)).relu()
        joined = (self.join(near) + nn.functional.interpolate(wide, scale_factor=2, mode="bilinear")).relu()
        prior = nn.functional.interpolate(self.trust * context, scale_factor=2, mode="bilinear")
        return prior + self.correction(self.mix(joined).relu())


class FastNetwork(nn.Module):
    """What a file of weights holds."""

    def __init__(self, drawn: Sequence[bool]) -> None:
        super().__init__()
        self.context = Context(len(drawn))
        self.detail = Detail(drawn)


# The axis along which each tensor has one entry a class.
CLASS_AXES = {
    "context.tokens.weight": 0,
    "context.tokens.bias": 0,
    "context.statistics.weight": 0,
    "detail.belief.weight": 1,
    "detail.correction.weight": 0,
}


def blended(maps: Tensor, blend: Tensor) -> Tensor:
    """A mix of each token, its neighbours' mean and a wider mean. One token alone is noisy."""
    near = nn.functional.avg_pool2d(nn.functional.pad(maps, (1, 1, 1, 1), "replicate"), 3, 1)
    far = nn.functional.avg_pool2d(nn.functional.pad(near, (2, 2, 2, 2), "replicate"), 5, 1)
    return blend[0] * maps + blend[1] * near + blend[2] * far
