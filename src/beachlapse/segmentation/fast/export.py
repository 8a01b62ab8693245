"""ONNX graphs of the torch networks, for the CPU. They are derived files: the weights are what is kept."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from beachlapse.model_files import Model
from beachlapse.segmentation.fast.backbone import FEATURES, Backbone
from beachlapse.segmentation.fast.cells import Cells
from beachlapse.segmentation.fast.geometry import CHANNELS, PATCH
from beachlapse.segmentation.fast.network import FastNetwork
from beachlapse.training import load_weights

# The second layer of block 4's MLP, whose register tokens are 20 times the rest and would take all 8 bits.
_KEPT_IN_FLOAT = 4 * 4 + 3


def export_encoder(backbone: Path, folder: Path) -> None:
    """Write backbone.onnx, with its matrices in 8-bit integers, and cells.onnx."""
    folder.mkdir()
    rgb = torch.zeros(1, 8 * PATCH, 12 * PATCH, 3, dtype=torch.uint8)
    _export(Cells(), [rgb], (1, 2), folder / "cells.onnx")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        exact = Path(scratch, "backbone.onnx")
        _export(Backbone(backbone), [rgb], (1, 2), exact)
        products = [node.name for node in onnx.load(exact).graph.node if node.op_type == "MatMul"]
        quantize_dynamic(
            exact,
            folder / "backbone.onnx",
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=[products[_KEPT_IN_FLOAT]],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # Or the sums overflow on processors without VNNI.
        )


def export_trained(model: Model, folder: Path) -> None:
    """Write context.onnx and detail.onnx."""
    folder.mkdir()
    network = FastNetwork(model.card.drawn)
    load_weights(network, model.tensors)
    cells = torch.zeros(1, CHANNELS, 64, 96)
    _export(network.context, [torch.zeros(1, FEATURES, 9, 13), cells], (2, 3), folder / "context.onnx")
    _export(
        network.detail, [cells, torch.zeros(1, len(model.card.drawn), 32, 48)], (2, 3), folder / "detail.onnx"
    )


def _export(network: nn.Module, examples: list[Tensor], free_axes: tuple[int, int], path: Path) -> None:
    logging.disable(logging.WARNING)  # The exporter's advice is for its callers, not for our users.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(examples),
            path,
            dynamic_shapes=[dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC) for _ in examples],
            opset_version=23,
            external_data=False,
            verbose=False,
        )
