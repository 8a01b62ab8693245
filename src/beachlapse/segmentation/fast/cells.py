"""Colour and texture of each 4x4 pixels: the fixed front of the detail stream, which reads every pixel."""

import math

import torch
from torch import Tensor, nn

from beachlapse.segmentation.fast.geometry import CELL

STATISTIC_GROUPS = (3, 9, 3, 9)  # Colours and textures as they are, then less the frame's mean.
STATISTICS = sum(STATISTIC_GROUPS)

# The cosines (down, across) whose sizes add up to each texture: across, down, and the finest.
_TEXTURES = (
    ((0, 1), (0, 2), (1, 2)),
    ((1, 0), (2, 0), (2, 1)),
    ((0, 3), (3, 0), (2, 2), (1, 3), (3, 1), (1, 1)),
)
_DARK = 8.0  # Grey levels added before a logarithm, so that noise in shadows stays small.
_GREY = (0.299, 0.587, 0.114)


class Cells(nn.Module):
    """Maps pictures, (batch, row, column, RGB) uint8, to (batch, CHANNELS, row / 4, column / 4).

    The channels are logarithms: brightness, two colour ratios, and three textures relative to brightness.
    So a change of exposure or white balance only adds a constant.
    """

    filters: Tensor
    sums: Tensor
    floors: Tensor
    ratios: Tensor

    def __init__(self) -> None:
        super().__init__()
        waves = torch.cos(math.pi * torch.arange(CELL)[:, None] * (torch.arange(CELL) + 0.5) / CELL)
        grey = torch.tensor(_GREY)
        means = [torch.ones(CELL, CELL, 1) * colour for colour in (*torch.eye(3), grey)]
        cosines = [torch.outer(waves[u], waves[v])[..., None] * grey for group in _TEXTURES for u, v in group]
        groups = torch.tensor([0, 1, 2, 3, *(4 + n for n, group in enumerate(_TEXTURES) for _ in group)])
        red, green, blue, light, *textures = torch.eye(7)
        ratios = [2 * light, 8 * (red - green), 8 * (green - blue), *(1.5 * (t - light) for t in textures)]
        for name, value in {
            "filters": torch.stack(means + cosines).flatten(2)[:, None] / CELL**2,
            "sums": nn.functional.one_hot(groups).T.float()[..., None, None],
            "floors": torch.tensor([_DARK] * 4 + [0.4] * 3),
            "ratios": torch.stack(ratios)[..., None, None],
        }.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, rgb: Tensor) -> Tensor:
        # Read as one channel three times as wide, the picture needs no transposing.
        rows = rgb.flatten(2)[:, None].to(self.filters.dtype)
        sizes = nn.functional.conv2d(rows, self.filters, stride=(CELL, 3 * CELL)).abs()
        return nn.functional.conv2d(nn.functional.conv2d(sizes, self.sums, self.floors).log(), self.ratios)


def statistics(cells: Tensor, grid: tuple[int, int]) -> Tensor:
    """The cells' channels and three coarser textures, each down and across, averaged over each token.

    (batch, STATISTICS, *grid). Each comes twice: as it is, which depends on camera and light, and less
    the frame's mean, which depends on what else is in view.
    """
    pool, light = nn.functional.avg_pool2d, cells[:, :1]
    maps = [pool(cells, 4)]
    for size in (4, 2, 1):
        around = nn.functional.pad(light, (1, 1, 1, 1), "replicate")
        across = around[..., 1:-1, :-2] + around[..., 1:-1, 2:]
        down = around[..., :-2, 1:-1] + around[..., 2:, 1:-1]
        maps.append(1.5 * (pool((torch.cat([across, down], dim=1) - 2 * light).abs(), size) + 0.004).log())
        light = pool(light, 2) if size > 1 else light
    joined = nn.functional.interpolate(torch.cat(maps, dim=1), grid, mode="bilinear", antialias=True)
    return torch.cat([joined, joined - joined.mean(dim=(2, 3), keepdim=True)], dim=1)
