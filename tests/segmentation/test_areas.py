"""Equations 3 to 7, against cases worked out on paper."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from beachlapse.config.classes import BEACH_CLASSES, relevance_matrix
from beachlapse.segmentation.areas import areas
from beachlapse.segmentation.backend import Host
from beachlapse.segmentation.codes import count_codes
from beachlapse.segmentation.counting import pixel_codes
from beachlapse.segmentation.on_device import OnDevice

WATER, SKY, DRY, WET, ROUGH, OBJECT, VEGETATION = range(7)


def measure(*pixels):
    """Each pixel gives some classes' probabilities; the others share what is left."""
    rows = [[p.get(k, (1 - sum(p.values())) / (7 - len(p))) for k in range(7)] for p in pixels]
    _, counts = pixel_codes(np.array(rows).T[:, None], 1, (1, len(rows)))
    return areas(counts, relevance_matrix(BEACH_CLASSES))


def test_relevance_is_equation_4():
    rows = ["0101000", "1000000", "0001111", "1010110", "0011011", "0011101", "0010110"]
    assert relevance_matrix(BEACH_CLASSES) == [[digit == "1" for digit in row] for row in rows]


def test_a_class_of_ones_own_is_related_to_all_unless_pairs_are_given():
    classes = ["Sky", "dry_sand", "kelp"]
    assert np.array_equal(relevance_matrix(classes), [[0, 0, 1], [0, 0, 1], [1, 1, 0]])
    assert np.array_equal(relevance_matrix(classes, [("sky", "Dry Sand")]), [[0, 1, 0], [1, 0, 0], [0, 0, 0]])


def test_the_papers_example_is_uncertain():
    found = measure({DRY: 0.6, ROUGH: 0.3})
    assert found.area_fraction.tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert found.error_lower.tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert found.error_upper.tolist() == [0, 0, 0, 0, 1, 0, 0]
    assert found.error.tolist() == [0, 0, 0.5, 0, 0.5, 0, 0]


def test_the_same_gap_between_unrelated_classes_is_not():
    assert not measure({DRY: 0.6, WATER: 0.3}).error.any()


@pytest.mark.parametrize(("gap", "uncertain"), [(0.356, 1), (0.357, 0)])
def test_the_threshold_is_one_over_log2_of_seven(gap, uncertain):
    assert measure({SKY: 0.3 + gap, WATER: 0.3}).error_lower[SKY] == uncertain


def test_five_pixels():
    found = measure(
        {WET: 0.5, WATER: 0.4},
        {WET: 0.5, DRY: 0.3},
        {WET: 0.9, DRY: 0.05},
        {WATER: 0.45, WET: 0.44},
        {SKY: 0.5, OBJECT: 0.4},
    )
    assert found.area_fraction == pytest.approx([0.2, 0.2, 0, 0.6, 0, 0, 0])
    assert found.error_upper == pytest.approx([0.2, 0, 0.2, 0.2, 0, 0, 0])
    assert found.error_lower == pytest.approx([0.2, 0, 0, 0.4, 0, 0, 0])
    assert found.error == pytest.approx([0.2, 0, 0.1, 0.3, 0, 0, 0])


@given(
    st.integers(1, 600), st.integers(1, 40), st.integers(2, 40), st.sampled_from([1, 4]), st.integers(0, 99)
)
def test_the_fused_count_agrees_with_torchs_interpolation(rows, columns, n_classes, stride, seed):
    generator = torch.Generator().manual_seed(seed)
    grid = (-(-rows // stride) + 1, -(-columns // stride) + 2)  # With padding.
    logits = torch.nn.functional.interpolate(
        8 * torch.randn(1, n_classes, 9, 3, generator=generator), grid, mode="bilinear"
    )
    probabilities = logits[0].softmax(dim=0)
    codes, counts = pixel_codes(probabilities.numpy(), stride, (rows, columns))
    expected, expected_counts = OnDevice("cpu").pixel_codes(probabilities, stride, (rows, columns))
    assert (codes != expected.numpy()).sum() <= 1  # Rounding may tip one pixel.
    assert np.array_equal(counts, count_codes(codes, n_classes))
    assert counts.sum() == expected_counts.sum() == rows * columns


def test_a_class_of_no_probability_is_still_the_runner_up_of_two():
    """With two classes the paper's threshold is 1, so every pixel is in doubt."""
    probabilities = np.float32([[[1, 0]], [[0, 1]]])
    assert Host().pixel_codes(probabilities, 1, (1, 2))[1].tolist() == [[0, 1], [1, 0]]
