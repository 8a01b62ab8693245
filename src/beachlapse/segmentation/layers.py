"""The last layer of both networks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Probabilities(nn.Module):
    """Softmax over the classes of (batch, class, row, column), in which a class that nobody drew has none."""

    penalty: Tensor

    def __init__(self, drawn: Sequence[bool]) -> None:
        super().__init__()
        self.register_buffer("penalty", torch.where(torch.tensor(drawn), 0.0, -1e4)[:, None, None], False)

    def forward(self, logits: Tensor) -> Tensor:
        # Spelt out: ONNX Runtime's own softmax transposes the classes to the last axis and back.
        logits = logits.float() + self.penalty
        odds = (logits - logits.amax(dim=1, keepdim=True)).clamp(min=-60).exp()
        return odds / odds.sum(dim=1, keepdim=True)
