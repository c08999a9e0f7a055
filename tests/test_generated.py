"""On generated pairs of models, the verdict is the one that plain runs in float64 give."""

from dataclasses import replace

import mindspore  # noqa: F401  (at collection, for tests/conftest.py)
import pytest

from benchmarks.generated.judge import Judgement, judge
from benchmarks.generated.programs import Block, Program, draw
from benchmarks.generated.score import score, shrink

MODEL = Block("model", 0, features=("pooled", "boxes"), target_rewrites=("nested",))
ATTENTION = Block("attention", 1, features=("causal", "rotary"), target_rewrites=("fused",))
RIGHT = Program(0, (Block("routing", 2), ATTENTION, MODEL), length=9, padding="left")


def always(verdict):
    return lambda _pair: Judgement(verdict)


def test_no_verdict_is_wrong():
    outcomes = [score(draw(seed)) for seed in range(40)]
    truths = [outcome.truth for outcome in outcomes]
    assert truths.count("right") > 10 and truths.count("material") > 10
    assert "dropped: a rewrite changed the meaning" not in truths
    # `python -m benchmarks.generated --show SEED` shrinks one of these.
    assert {o.program.seed: o.finding for o in outcomes if o.finding} == {}


def test_a_false_pass_is_noticed_and_shrunk():
    outcome = score(RIGHT.with_block(1, faults=("sees_one_ahead",)), always("pass"))
    assert outcome.finding == "false pass"
    needed = Block("attention", 1, features=("causal",), faults=("sees_one_ahead",))
    assert shrink(outcome, always("pass")).program == Program(0, (needed, Block("model", 0)))


@pytest.mark.parametrize(
    ("verdict", "finding"),
    [("fail", "false alarm"), ("error", "false alarm"), ("exception", "exception")],
)
def test_a_right_pair_that_does_not_pass_is_noticed_and_shrunk(verdict, finding):
    outcome = score(RIGHT, always(verdict))
    assert outcome.finding == finding
    assert shrink(outcome, always(verdict)).program == Program(0, (Block("model", 0),))


@pytest.mark.parametrize(("padding", "truth"), [("left", "material"), ("right", "immaterial")])
def test_a_fault_that_stays_at_padded_positions_is_immaterial(padding, truth):
    # Under a causal mask, no real position can see padding on its right.
    block = Block("attention", 1, features=("causal",), faults=("no_padding_mask",))
    assert score(Program(0, (block, MODEL), padding=padding), always("pass")).truth == truth


def test_each_validated_edit_mends_its_pair():
    faulty = (program for program in map(draw, range(100, 130)) if program.faults)
    small = [p for p in faulty if p.target_framework == "torch" and len(p.blocks) == 2]
    advice = [score(replace(program, diagnosed=True)).advice for program in small]
    assert "mended" in advice and "not mended" not in advice


def test_an_edit_does_not_hold_one_calls_state():
    block = Block("state", 1, features=("object",), faults=("counter_stuck",))
    program = Program(0, (block, Block("model", 0)), calls=3, diagnosed=True)
    assert score(program).advice == "located"


def test_of_two_edits_that_undo_each_other_only_the_sufficient_one_is_given():
    block = Block("cache", 1, features=("read_back",), faults=("other_slot",))
    outcome = score(Program(0, (block, Block("model", 0)), diagnosed=True))
    assert (outcome.advice, len(outcome.judgement.causes)) == ("mended", 1)


def test_an_edit_that_does_not_mend_is_noticed():
    def with_idle_edits(pair):
        judgement = judge(pair)
        for edit in (each for cause in judgement.causes for each in cause.fix.edits):
            edit.new, edit.arguments = edit.old, {}
        return judgement

    block = Block("attention", 1, features=("causal",), faults=("sees_one_ahead",))
    program = Program(0, (block, Block("model", 0)), diagnosed=True)
    assert score(program).advice == "mended"
    assert score(program, with_idle_edits).finding == "wrong edit"


def test_state_goes_on_from_the_baselines_choice_at_a_tie():
    routing = Block("routing", 3269, features=("near_tie",), target_rewrites=("summed_products",))
    blocks = routing, Block("state", 5161, ("list",)), Block("model", 7115, ("tokens",))
    outcome = score(Program(300140, blocks, calls=3))
    assert (outcome.truth, outcome.judgement.verdict) == ("right", "pass")


def test_a_fused_name_tells_its_parts_where_another_layer_runs_between_them():
    block = Block("recurrence", 5179, ("feedback",), ("fused",), ("projected_at_each_step",))
    outcome = score(
        Program(0, (block, Block("model", 0, target_rewrites=("nested",))), weights="copy")
    )
    assert (outcome.truth, outcome.judgement.verdict) == ("right", "pass")


def test_a_branch_that_earlier_calls_need_is_not_edited_away():
    stale = Block("state", 861, features=("table",), faults=("table_goes_stale",))
    assert (
        score(Program(0, (stale, Block("model", 0)), calls=3, diagnosed=True)).advice == "located"
    )
