from itertools import chain, pairwise

from helpers import append_config
from hypothesis import given
from hypothesis import strategies as st

from beachlapse.config.loading import load_config
from beachlapse.frames.listing import Batch, ListedFile
from beachlapse.workflow.bundles import packed, plan_bundles, segmented_files
from beachlapse.workflow.layout import SEGMENTED
from beachlapse.workflow.plan import make_plan


@given(st.lists(st.integers(1, 40), max_size=30), st.integers(1, 60))
def test_packing_keeps_every_batch_in_order_and_fills_each_group(sizes, most):
    sizes = {str(place): size for place, size in enumerate(sizes)}
    groups = packed(sizes, most)
    assert list(chain(*groups)) == list(sizes)
    assert all(len(group) == 1 or sum(map(sizes.get, group)) <= most for group in groups)
    assert all(sum(map(sizes.get, [*first, second[0]])) > most for first, second in pairwise(groups))


def test_a_gpu_gets_many_batches_a_job_and_those_that_are_done_stay_apart(study):
    done = make_plan(study)
    new = {f"new{n}": Batch("north", [ListedFile("a.jpg", 1, 1)] * 250) for n in range(20)}
    append_config(study, "cluster: {gpu: true}")
    bundles = plan_bundles(study, load_config(study), new | done.batches)
    assert bundles.items() > done.bundles.items()
    assert [len(names) for names in bundles.values()] == [2, 16, 4]


def test_a_file_that_is_lost_or_half_written_is_made_by_a_new_job(study):
    (before,) = make_plan(study).bundles
    draft = study / SEGMENTED / ".partial.killed"
    draft.mkdir()
    for file in segmented_files(study).values():
        file.rename(draft / file.name)
    plan = make_plan(study)
    assert before not in plan.bundles
    assert list(plan.bundles.values()) == [list(plan.batches)]
