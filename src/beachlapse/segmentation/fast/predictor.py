"""The way of a frame through the fast model, the same on every backend."""

from dataclasses import dataclass
from pathlib import Path

from beachlapse.model_files import Model, ModelFiles
from beachlapse.segmentation import tiles
from beachlapse.segmentation.backend import Array, Backend, Host, Stage
from beachlapse.segmentation.fast.geometry import CELL, CHANNELS, MARGIN, TILE, padding, shrunken_shape


@dataclass(frozen=True)
class Encoder:
    """The frozen half, which no label changes."""

    backbone: Stage
    cells: Stage
    backend: Backend

    def encode(self, rgb: Array) -> tuple[Array, Array]:
        """The tokens, (feature, row, column), and the cells, (channel, row, column)."""
        rgb = self.backend.pad(rgb, *padding(rgb.shape))
        tokens = self.backbone(self.backend.shrink(rgb, shrunken_shape(rgb.shape))[None])[0]
        grid = len(rgb) // CELL, rgb.shape[1] // CELL
        cut = tiles.cut(grid, tiles.snug_size(grid, 128, 0), 0)
        cells = self.backend.empty((CHANNELS, *grid))
        tiles.stitch(self.cells, lambda window: [rgb[_scaled(window, CELL)]], cut, cells, self.backend)
        return tokens, cells


class FastPredictor:
    stride = CELL

    def __init__(self, encoder: Encoder, context: Stage, detail: Stage) -> None:
        self.encoder, self.context, self.detail = encoder, context, detail

    def probabilities(self, rgb: Array) -> Array:
        tokens, cells = self.encoder.encode(rgb)
        context = self.context(tokens[None], cells[None])[0]
        centre(cells)
        grid, backend = cells.shape[1:], self.encoder.backend
        return tiles.stitch(
            self.detail,
            lambda window: [cells[:, *window], context[:, *_scaled(window, 0.5)]],
            tiles.cut(grid, tiles.snug_size(grid, TILE, MARGIN), MARGIN),
            backend.empty((len(context), *grid)),
            backend,
        )


def centre(cells: Array) -> None:
    """Take the frame's mean off its cells, in place: the detail network should not learn the exposure."""
    cells -= cells.reshape(CHANNELS, -1).mean(1)[:, None, None]


def load_encoder(files: ModelFiles, backend: Backend) -> Encoder:
    """ONNX graphs on the CPU, where they are quicker and spare importing torch; torch elsewhere."""
    if isinstance(backend, Host) and files.encoder_graphs:
        return Encoder(*_graphs(files.encoder_graphs, "backbone", "cells"), backend)
    from beachlapse.segmentation.fast.backbone import Backbone
    from beachlapse.segmentation.fast.cells import Cells

    return Encoder(backend.stage(Backbone(files.backbone)), backend.stage(Cells(), half=False), backend)


def load_predictor(model: Model, files: ModelFiles, backend: Backend) -> FastPredictor:
    encoder = load_encoder(files, backend)
    if isinstance(backend, Host) and files.trained_graphs:
        return FastPredictor(encoder, *_graphs(files.trained_graphs, "context", "detail"))
    from beachlapse.segmentation.fast.network import FastNetwork
    from beachlapse.training import load_weights

    network = FastNetwork(model.card.drawn)
    load_weights(network, model.tensors)
    return FastPredictor(encoder, backend.stage(network.context, half=False), backend.stage(network.detail))


def _graphs(folder: Path, first: str, second: str) -> tuple[Stage, Stage]:
    return _graph(folder / f"{first}.onnx"), _graph(folder / f"{second}.onnx")


def _graph(path: Path) -> Stage:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Frames run side by side instead, which is quicker and repeatable.
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))[0]


def _scaled(window: tiles.Window, factor: float) -> tiles.Window:
    rows, columns = (slice(int(span.start * factor), int(span.stop * factor)) for span in window)
    return rows, columns
