"""The parts of the fast model that no label trains, on scenes with known answers."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import spsolve

from beachlapse.segmentation.fast.cells import to_cells
from beachlapse.segmentation.fast.colours import with_colours
from beachlapse.segmentation.fast.detail_fitting import LabelledCells
from beachlapse.segmentation.fast.evening import evened
from beachlapse.segmentation.fast.grain import part_by_grain
from beachlapse.segmentation.fast.head import Head
from beachlapse.segmentation.fast.horizon import find_horizon
from beachlapse.segmentation.fast.open_water import with_open_water
from beachlapse.segmentation.fast.planes import at, resized, softmax
from beachlapse.segmentation.fast.samples import cell_labels, draw_sample
from beachlapse.segmentation.fast.smoothing import _spread_down, smoothed
from beachlapse.segmentation.fast.specks import clear_specks

ROWS, COLUMNS = np.indices((240, 320))
seeds = st.integers(0, 10_000)


def two_tones(is_upper, rng, upper=(150, 190, 230), lower=(110, 125, 130)):
    rgb = np.where(is_upper[..., None], upper, lower) + rng.normal(0, 3, (*is_upper.shape, 3))
    return rgb.astype(np.uint8)


@pytest.mark.parametrize("out_by", [-6, 6])
def test_a_boundary_that_the_tokens_misplace_settles_on_the_pictures_edge(out_by):
    edge = 120 + 25 * np.sin(COLUMNS / 60)
    truth = edge > ROWS
    colour = to_cells(two_tones(truth, np.random.default_rng(0)))[1].colour
    lead = ((edge + out_by - ROWS) / 5).clip(-4, 4)
    logits = resized(np.float32([lead, -lead]) / 2, (16, 20))
    found = smoothed(softmax(with_colours(logits, colour)), colour)[0] > 0.5
    assert (found != truth).sum(axis=0).mean() < 0.5  # Rows, where the tokens were six out.


@given(st.floats(40, 120), st.floats(-0.05, 0.05), st.floats(-15, 15), st.floats(-8, 8), seeds)
def test_a_tilted_and_bent_horizon_is_found_to_a_pixel(height, tilt, sag, out_by, seed):
    line = height + tilt * (COLUMNS - 160) + sag * ((COLUMNS - 160) / 160) ** 2
    rgb = two_tones(line > ROWS + 0.5, np.random.default_rng(seed))
    rgb[:2, :150] = 0  # A time stamp.
    sky = np.float32(line + out_by > ROWS)
    assert np.abs(find_horizon(sky, 1 - sky, to_cells(rgb)[1].colour) - line[0]).mean() < 1


def test_there_is_no_horizon_where_land_lies_between_sky_and_water():
    colour = to_cells(two_tones(ROWS < 60, np.random.default_rng(0)))[1].colour
    assert find_horizon(np.float32(ROWS < 60), np.float32(ROWS > 75), colour) is None


@given(st.integers(1, 30), seeds)
def test_spreading_solves_its_least_squares_problem(length, seed):
    values, links = np.random.default_rng(seed).random((2, length, 1), np.float32) * [[[1]], [[50]]]
    links[-1] = 0
    steps = sparse.eye(length, k=1) - sparse.eye(length)
    expected = spsolve((sparse.eye(length) + steps.T @ sparse.diags(links[:, 0]) @ steps).tocsc(), values)
    planes = np.float32(values[None])
    _spread_down(planes, np.float32(links))
    np.testing.assert_allclose(planes.ravel(), expected, atol=1e-4)


@given(st.integers(1, 9), st.integers(1, 9), seeds)
def test_reading_at_places_is_opencvs_bilinear_interpolation(rows, columns, seed):
    plane = np.random.default_rng(seed).random((rows, columns), np.float32)
    places = (np.indices((12, 20)).reshape(2, -1).T + 0.5) / (12, 20)
    np.testing.assert_allclose(
        at(plane[None], places).reshape(12, 20), cv2.resize(plane, (20, 12)), atol=1e-5
    )


@given(st.integers(0, 199), st.integers(0, 149), st.integers(1, 4), seeds)
def test_a_lone_point_keeps_a_say_beside_a_large_polygon(row, column, stride, seed):
    labels = np.zeros((200, 301), np.uint8)
    labels[:, 160:] = 1
    labels[row, column] = 2
    sample = draw_sample(cell_labels(labels, stride), 500, 40 // stride, np.random.default_rng(seed))
    of_point = sample.places[sample.labels == 1]
    assert len(of_point) > 10
    assert np.abs(of_point * labels.shape - (row, column)).max() <= 2 * stride


def test_open_water_is_labelled_only_far_from_other_labels_and_where_the_starter_is_sure():
    labels = np.zeros(ROWS.shape, np.uint8)
    labels[130, ::20], labels[170, ::20] = 1, 3  # Clicks on the surf and on the sand.
    is_water = np.float32((ROWS > 60) & (COLUMNS < 200))  # Wrongly, right across the sand.
    added = with_open_water(labels, {1: is_water}) != labels
    assert added[60:125, :200].sum() > 50
    assert added.sum() == added[60:150, :200].sum()


@pytest.mark.parametrize(("lean", "expected"), [(0.3, -0.3), (0, 0), (-0.3, 0.3)])
def test_a_head_that_leans_to_one_of_two_classes_is_evened(lean, expected):
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 1, 20_000)
    first = 1 / (1 + np.exp(-(truth + lean + rng.normal(0, 0.3, truth.shape))))
    cells = LabelledCells(None, np.column_stack([first, 0 * first, 1 - first]), np.where(truth > 0, 0, 2))
    bias = evened(Head(None, np.zeros(3)), [cells], [True, False, True]).bias
    assert (bias[0] - bias[2], bias[1]) == pytest.approx((expected, 0), abs=0.04)


@pytest.mark.parametrize("contrast", [1, 0.3])
def test_grain_puts_the_edge_of_dry_sand_in_its_place_in_any_haze(contrast):
    brightness = np.random.default_rng(0).normal(0, contrast, (60, 120)).astype(np.float32)
    brightness *= np.where(np.arange(120) < 50, 0.03, 0.2)
    dry = np.tile(0.9 / (1 + np.exp((np.arange(120, dtype=np.float32) - 60) / 6)), (60, 1))
    probabilities = np.stack([0.9 - dry, np.full_like(dry, 0.1), dry])
    part_by_grain(probabilities, brightness, ["Rough sand", "water", "dry sand"])
    assert (probabilities.argmax(axis=0) == 2).sum(axis=1).mean() == pytest.approx(50, abs=3)
    np.testing.assert_allclose([probabilities.sum(axis=0), 10 * probabilities[1]], 1, atol=1e-5)


def test_only_a_lone_cell_that_is_unsure_stops_being_an_object():
    objects = np.full((5, 12), 0.01, np.float32)
    objects[0, 0], objects[2, 4], objects[2, 8], objects[3, 9] = 0.7, 0.95, 0.6, 0.6
    probabilities = np.stack([1 - objects, objects])
    clear_specks(probabilities, 1)
    assert np.argwhere(probabilities.argmax(axis=0)).tolist() == [[2, 4], [2, 8], [3, 9]]
    np.testing.assert_allclose(probabilities.sum(axis=0), 1, atol=1e-6)


def test_a_wide_object_stays_though_it_wins_only_narrowly():
    probabilities = np.tile(np.float32([0.3, 0.4, 0.3])[:, None, None], (1, 6, 6))
    clear_specks(probabilities, 1)
    assert (probabilities.argmax(axis=0) == 1).all()
