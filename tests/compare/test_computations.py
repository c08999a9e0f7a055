"""Faults in code: both computations are shown, and the edit is derived from the baseline's.

Each port is written to a file, so that the advised edit can be typed in and run without the plugin.
"""

import importlib.util
import itertools
import textwrap

import mindspore
import numpy as np
import pytest
import torch

from pytest_accuracy.results.text import describe
from pytest_accuracy.source.rewriting import rewrite
from tests.compare.checking import compare, guilty_line, normal, only_cause, standing

IN_TORCH = """
import math
import torch
import torch.nn.functional as F
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.a, self.b, self.norm = nn.Linear(8, 8), nn.Linear(8, 8), nn.LayerNorm(8)
        nn.init.uniform_(self.norm.weight, 0.5, 1.5)
        self.window = 3

    def forward(self, x, mask):
{body}
{more}
"""
IN_MINDSPORE = """
from mindspore import nn, ops

class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.a, self.b = nn.Dense(8, 8), nn.Dense(8, 8)
        self.norm = nn.LayerNorm((8,), epsilon=1e-5)

    def construct(self, x, mask):
{body}
{more}
"""
numbers = itertools.count()


def inputs(batch=3, length=7):
    mask = np.arange(length) < length - 2 * (np.arange(batch) % 2)[:, None]
    return normal(batch, length, 8, seed=length), mask


def load(path):
    spec = importlib.util.spec_from_file_location(f"port{next(numbers)}", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    net = module.Net()
    return net.eval() if isinstance(net, torch.nn.Module) else net


def plainly(net, given):
    if isinstance(net, torch.nn.Module):
        return net(*map(torch.from_numpy, given)).detach().numpy()
    return net(*map(mindspore.Tensor, given)).asnumpy()


@pytest.fixture
def sides(tmp_path):
    class Sides:
        def compare(self, right, wrong, frame=IN_TORCH, more=("", "")):
            self.paths = [tmp_path / "baseline.py", tmp_path / "port.py"]
            for path, text, body, extra in zip(
                self.paths, (IN_TORCH, frame), (right, wrong), more, strict=True
            ):
                body = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
                path.write_text(text.format(body=body, more=textwrap.dedent(extra)))
            self.result = compare(*map(load, self.paths), *inputs(), weights="copy")
            return self.result

        def cause(self, *args, **kwargs):
            return only_cause(self.compare(*args, **kwargs))

        def mend(self, *args, **kwargs):
            """The edit must hold for other sizes too, so it may not have this input's in it."""
            cause = self.cause(*args, **kwargs)
            assert (cause.status, cause.proof) == ("validated", "fix"), describe(self.result)
            mended = tmp_path / "mended.py"
            mended.write_bytes(rewrite("port.py", self.paths[1].read_bytes(), cause.fix.edits))
            baseline, port = load(self.paths[0]), load(mended)
            if not isinstance(port, torch.nn.Module):
                for own, theirs in zip(port.get_parameters(), baseline.parameters(), strict=True):
                    own.set_data(mindspore.Tensor(theirs.detach().numpy()))
            for given in (inputs(), inputs(2, 10)):
                np.testing.assert_allclose(
                    plainly(port, given), plainly(baseline, given), atol=2e-5
                )
            return cause

    return Sides()


def test_two_steps_in_another_order(sides):
    choose = "logits = self.a(x)\nchosen = logits.topk(2, -1).indices\n"
    cause = sides.mend(
        choose + "shares = torch.softmax(logits, -1)\nreturn torch.gather(shares, -1, chosen)",
        choose + "return logits.gather(-1, chosen).softmax(-1)",
    )
    assert cause.summary.startswith("The same steps run in another order.")
    assert cause.baseline_source.endswith("baseline.py:19")
    assert describe(sides.result).splitlines()[4:6] == [
        "       baseline:  torch.gather(torch.softmax(logits, -1), -1, chosen)",
        "       target:    logits.gather(-1, chosen).softmax(-1)",
    ]


@pytest.mark.parametrize(
    "orders",
    [
        [("g = h.cumsum(1)", "h = g.tanh()"), ("g = h.tanh()", "h = g.cumsum(1)")],
        list(itertools.permutations(["h = 3 * torch.tanh(h / 3)", "h = h + x"])),
    ],
    ids=["steps", "whole lines"],
)
def test_steps_in_another_order_on_two_lines(sides, orders):
    cause = sides.mend(
        *(f"h = self.a(x)\n{first}\n{second}\nreturn self.b(h)" for first, second in orders)
    )
    assert len(cause.fix.edits) == len(cause.sources) == 2


def test_a_step_that_has_moved_across_a_layer_is_one_cause(sides):
    turn = "def turn(x):\n    return x * torch.arange(8).cos() + x.flip(-1) * torch.arange(8).sin()"
    cause = sides.mend(
        "return self.b(turn(self.norm(self.a(x))))",
        "return self.b(self.norm(turn(self.a(x))))",
        more=(turn, turn),
    )
    assert cause.fix.edits[0].new == "turn(self.norm(self.a(x)))"


def test_missing_steps_are_spelled_in_the_targets_framework(sides):
    cause = sides.mend(
        """
        keep = mask.unsqueeze(-1).to(x.dtype)
        return self.b((self.a(x) * keep).sum(dim=1) / keep.sum(dim=1).clamp(min=1e-9))
        """,
        "hidden = self.a(x)\npooled = hidden.mean(1)\nreturn self.b(pooled)",
        IN_MINDSPORE,
    )
    assert guilty_line(cause) == "pooled = hidden.mean(1)"
    assert "depends on `mask`, and the target's does not" in cause.summary


def test_a_size_in_an_edit_is_named(sides):
    sides.mend(
        "n = x.size(1)\nreturn self.a(x) * (torch.arange(n) / n).cos()[:, None]",
        "return self.a(x) * ops.arange(1, x.shape[1] + 1).astype(x.dtype).cos()[:, None]",
        IN_MINDSPORE,
    )


def test_a_constant_is_solved_for_where_the_baseline_has_no_such_number(sides):
    cause = sides.mend(
        "h = self.a(x)\nreturn F.scaled_dot_product_attention(h / 5, h, h, scale=1.0)",
        "h = self.a(x)\nheat = 23\nreturn (h @ h.mT / heat).softmax(-1) @ h",
    )
    assert [(edit.old, edit.new) for edit in cause.fix.edits] == [("23", "5")]


def test_a_wrong_default_is_followed_to_the_call(sides):
    ramp = "def ramp(n, shift=1):\n    return (torch.arange(n) / (n - shift)).exp()"
    cause = sides.mend(
        "return self.a(x) * math.e ** (torch.arange(8) / 8)",
        "return self.a(x) * ramp(8)",
        more=("", ramp),
    )
    assert cause.fix.hint == "Pass shift=0 to ramp."


def test_a_skipped_step_is_followed_to_its_condition(sides):
    cause = sides.mend(
        "return self.a(x * mask[..., None])",
        "if len(x) > 3 and mask is not None:\n    x = x * mask[..., None]\nreturn self.a(x)",
    )
    assert guilty_line(cause).startswith("if len(x) > 3")
    assert "It is wrong only where `mask` is False." in cause.evidence


def test_a_condition_that_no_edit_mends_is_located(sides):
    cause = sides.cause(
        "return self.a(x.flip(1))", "if self.training:\n    x = x.flip(1)\nreturn self.a(x)"
    )
    assert (cause.status, cause.proof, cause.fix.edits) == ("suspected", "place", [])
    assert guilty_line(cause) == "if self.training:"
    assert "1. located" in describe(sides.result)


def test_a_result_that_is_dropped(sides):
    cause = sides.mend(
        "return self.b(self.a(x).clamp(max=0.2))",
        "h = self.a(x)\nh.clamp(max=0.2)\nreturn self.b(h)",
    )
    assert cause.fix.edits[0].new == "h = h.clamp(max=0.2)"


def test_a_tensor_that_is_changed_in_place_before_it_is_used_again(sides):
    cause = sides.mend(
        "h = self.a(x)\nreturn self.b(h * 2 + h.sin())",
        "h = self.a(x)\nskip = h\nh *= 2\nreturn self.b(h + skip.sin())",
    )
    assert cause.fix.edits[0].new == "h.clone()"


def test_a_reshape_in_place_of_a_transpose_and_the_one_that_undoes_it(sides):
    cause = sides.mend(
        "return self.b(self.a(x).cumsum(1))",
        """
        batch, length, _ = x.shape
        steps = self.a(x).reshape(length, batch, 8)
        return self.b(steps.cumsum(0).reshape(batch, length, 8))
        """,
    )
    assert len(cause.fix.edits) == 2


ATTEND = "h, i = self.a(x), torch.arange(x.shape[1])\n{}\nreturn self.b(mixed)"
FUSED = "mixed = F.scaled_dot_product_attention(h, h, h, {})"
BY_HAND = "{}\nmixed = (h @ h.mT / 8**0.5 + bias[:, : len(i)]).softmax(-1) @ h"
CAUSAL = "bias = torch.full((len(i), len(i) + 1), -1e9).triu({})"


@pytest.mark.parametrize(
    ("right", "wrong", "positions", "line"),
    [
        ("attn_mask=mask[:, None]", FUSED.format(""), "the keys where `mask` is False", "mixed ="),
        ("is_causal=True", FUSED.format(""), "later positions", "mixed ="),
        ("is_causal=True", BY_HAND.format(CAUSAL.format(2)), "the next position", "bias ="),
        (
            "attn_mask=(i <= i[:, None]) & (i > i[:, None] - self.window)",
            BY_HAND.format(CAUSAL.format(1)),
            "keys that are 3 or more positions back",
            "bias =",
        ),
    ],
    ids=["padding", "causal", "off-by-one", "window"],
)
@pytest.mark.sampled
def test_a_mask_is_compared_by_its_meaning(sides, right, wrong, positions, line):
    cause = sides.mend(ATTEND.format(FUSED.format(right)), ATTEND.format(wrong))
    said = f"The target attends to {positions}, which the baseline masks."
    assert said in [*cause.evidence] and guilty_line(cause).startswith(line)


def test_heads_that_are_tiled_where_a_fused_function_repeats_each(sides):
    split = "q = self.a(x).reshape(len(x), -1, 4, 2).swapaxes(1, 2)\nk = q[:, :2] * 2\n"
    cause = sides.mend(
        split + "return F.scaled_dot_product_attention(q, k, k + 1, enable_gqa=True)",
        split + "return ops.softmax(q @ wide(k).swapaxes(2, 3) / 2**0.5, -1) @ wide(k + 1)",
        IN_MINDSPORE,
        more=("", "def wide(heads):\n    return ops.tile(heads, (1, 2, 1, 1))"),
    )
    assert cause.fix.edits[0].new.startswith("ops.repeat_interleave(heads, ")


def test_a_line_that_cannot_be_spelled_is_located_and_not_validated(sides):
    cause = sides.cause(
        "import scipy.special as special\nh = self.a(x).detach()\n"
        "return self.b(2 * torch.from_numpy(special.dawsn(h.numpy())))",
        "h = self.a(x)\nbent = h.atan().sin()\nreturn self.b(2 * bent)",
    )
    assert (cause.status, cause.proof, cause.fix.edits) == ("suspected", "place", [])
    assert guilty_line(cause) == "bent = h.atan().sin()"
    assert "dawsn" in cause.computation.baseline and cause.computation.target == "h.atan().sin()"
    assert sides.result.remaining_gap is None


def test_an_edit_that_spoils_another_use_of_its_helper_is_not_advised(sides):
    helper = "def squash(x):\n    return x.tanh()"
    sides.mend(
        "return self.b(squash(self.a(x.sin()))) + squash(x)",
        "return self.b(squash(self.a(squash(x)))) + squash(x)",
        more=(helper, helper),
    )


def test_two_faults_in_one_function_add_up(sides):
    result = sides.compare(
        "return self.norm(self.b(self.a(x).softmax(-1)).sin())",
        "return self.norm(self.b(self.a(x).softmax(0)).cos())",
    )
    assert [cause.status for cause in standing(result)] == ["validated"] * 2
    assert result.remaining_gap < 1e-6


def test_tracing_leaves_the_users_functions_as_they_were(sides):
    sides.compare("return self.a(x).sin()", "return self.a(x).cos()")
    baseline, port = map(load, sides.paths)
    codes = [type(net).forward.__code__ for net in (baseline, port)]
    assert only_cause(compare(baseline, port, *inputs())).computation
    assert codes == [type(net).forward.__code__ for net in (baseline, port)]


def test_a_mean_over_entries_that_do_not_count(sides):
    counted = "h = self.a(x).sum(-1) * mask\nseen = mask * 1\n"
    sides.mend(
        counted + "return torch.stack([h[i, j] for i, j in mask.nonzero()]).mean()",
        counted + "return h.mean()",
    )


def test_a_difference_that_may_not_be_negative(sides):
    cause = sides.mend(
        "h = self.a(x)\nreturn (h[..., 0] - x[..., 0]).relu() * (h[..., 1] - x[..., 1]).relu()",
        "sides = self.a(x)[..., :2] - x[..., :2]\nreturn sides.prod(-1)",
    )
    assert guilty_line(cause).startswith("sides =")


def test_an_edit_has_the_brackets_that_its_place_needs(sides):
    cause = sides.mend(*(f"return self.a(x) * {n} ** torch.arange(8)" for n in ("(-1.5)", "1.5")))
    assert cause.fix.edits[0].new == "(-1.5)"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("h.mean(1)", "h.sum(1) / 5"),
        ("h.cumsum(1) / (x.shape[1] - 1)", "h.cumsum(1) / x.shape[1]"),
        # `self.window` is 3, and so is the batch size.
        ("h[torch.arange(len(h)), mask.sum(1) - 1]", "h[:, -1]"),
    ],
    ids=["length", "formula", "batch size"],
)
def test_an_edit_does_not_hold_one_inputs_size(sides, right, wrong):
    sides.mend(*(f"h = self.a(x)\nreturn self.b({each})" for each in (right, wrong)))


def test_arithmetic_that_the_baseline_has_too_is_not_edited(sides):
    # The port's root of 4 is just under 2. With `steps / 7` these steps would fit, by chance.
    body = """
        steps, width = torch.tensor([3.0, 9, 12, 20, 32, 40, 50]), 8
        return self.a(x) * {}(steps / width).long()[:, None]
    """
    root = "import functools\nroot = functools.partial(torch.pow, exponent=0.4999997)"
    cause = sides.cause(body.format("torch.sqrt"), body.format("root"), more=("", root))
    assert guilty_line(cause).startswith("return self.a(x)")
    assert (cause.proof, cause.fix.edits) == ("place", []), describe(sides.result)


def test_a_helper_that_the_baseline_runs_too_is_not_edited(sides, tmp_path, monkeypatch):
    (tmp_path / "gates.py").write_text("def gate(v):\n    return v.sigmoid()\n")
    monkeypatch.syspath_prepend(tmp_path)
    cause = sides.mend(
        "return self.b(self.a(x).tanh()) + gate(x)",
        "return self.b(gate(self.a(x))) + x.sigmoid()",
        more=["from gates import gate"] * 2,
    )
    assert cause.fix.edits[0].file.endswith("port.py")


def test_an_edit_uses_no_variable_that_another_branch_lacks(sides):
    sides.mend(
        "return self.b(self.a(x) * x.cos().sum(-1, keepdim=True))",
        "h = self.a(x)\nif len(x) > 2:\n    g = x.cos().sum(-1, keepdim=True)\nreturn self.b(h)",
    )


def test_a_guess_that_writes_into_a_weight_does_not_spoil_the_search(sides):
    sides.mend(
        *(f"return self.a(x) * self.norm.weight.{each}" for each in ("exp()", "clone().add_(1)"))
    )


def test_guesses_leave_the_random_generator_as_it_was(sides):
    sides.compare("return self.a(x).sin()", "return self.a(x) * torch.randn(8)")
    models, before = list(map(load, sides.paths)), torch.get_rng_state()
    compare(*models, *inputs())
    assert torch.equal(before, torch.get_rng_state())


def test_a_list_that_holds_itself_is_traced(sides):
    ring = "ring = [self.a(x)]\nring.append(ring)\nreturn ring[0].{}()"
    sides.mend(ring.format("sin"), ring.format("cos"))


def test_a_comment_inside_an_expression_does_not_stop_the_search(sides):
    cause = sides.cause(
        "return self.a(x).tanh().flip(1)", "h = self.a(x)\nreturn h.roll(\n    1, 1  # Back.\n)"
    )
    assert cause.fix.hint == "Write `h.tanh().flip(1)` in place of `h.roll(1, 1)`."


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("h = x + self.a(self.norm(x))", "h = self.norm(x + self.a(x))"),
        ("h = x + self.a(self.norm(x))", "h = self.a(x)\nh = self.norm(x + h)"),
        ("h = self.norm(x + self.a(x))", "h = self.a(self.norm(x))\nh = x + h"),
    ],
    ids=["one line", "too late", "too early"],
)
def test_a_norm_on_the_other_side_of_a_residual(sides, right, wrong):
    cause = sides.mend(*(f"{each}\nreturn self.b(h)" for each in (right, wrong)))
    assert len(cause.fix.edits) == len(wrong.splitlines())  # None lies inside another.


def test_a_fault_in_a_recurrence_is_mended_at_its_first_wrong_turn(sides):
    loop = "h = self.a(x)\ns = h[:, 0]\nfor t in range(h.shape[1]):\n    s = {}\nreturn self.b(s)"
    new = "torch.tanh(s + h[:, t])"
    sides.mend(loop.format(f"torch.where(mask[:, t, None], {new}, s)"), loop.format(new))


def test_a_mask_of_the_other_polarity(sides):
    by_hand = "mixed = (h @ h.mT / 8**0.5).masked_fill(mask[:, None], -1e9).softmax(-1) @ h"
    sides.mend(ATTEND.format(FUSED.format("mask[:, None]")), ATTEND.format(by_hand))


def test_a_missing_step_names_the_line_that_makes_the_value_too(sides):
    body = "at = mask.cumsum(1){}\nreturn self.a(x) * (at[..., None] / 3).sin()"
    cause = sides.mend(body.format(" - 1"), body.format(""))
    assert any(each.endswith("port.py:16") for each in cause.sources)


def test_a_line_that_runs_several_times_is_not_mended_by_a_number_for_each(sides):
    result = sides.compare(
        "h = self.a(x)\nreturn [(h * n, h - n) for n in (2, 3, 4)]",
        "h = self.a(x)\nreturn [(h - n, h * n) for n in (2, 3, 4)]",
    )
    edits = {edit.new for cause in standing(result) for edit in cause.fix.edits}
    assert edits in ({"h * n", "h - n"}, {"(h * n, h - n)"})


def test_a_reduction_over_the_batch_where_the_baseline_loops_over_the_samples(sides):
    cause = sides.mend(
        "return torch.stack([torch.maximum(row, row.max() - 1) for row in self.a(x)])",
        "h = self.a(x)\npeak = h.max()\nreturn torch.maximum(h, peak - 1)",
    )
    assert guilty_line(cause) == "peak = h.max()"


def test_a_bound_is_not_solved_for_as_a_fraction(sides):
    band = "far = i[:, None] - i {} self.window\n"
    band += "mixed = (h @ h.mT).masked_fill(far, -1e9).softmax(-1) @ h"
    cause = sides.mend(*(ATTEND.format(band.format(each)) for each in (">=", ">")))
    assert cause.fix.edits[0].new == "i[:, None] - i >= self.window"


def test_one_mistake_on_two_lines_names_both(sides):
    body = "h = self.a(x)\nx = x + {0}h\nh = self.b(x)\nreturn x + {0}h"
    cause = sides.mend(body.format("0.22 * "), body.format(""))
    assert cause.fix.hint.startswith(
        "Write `x + 0.22 * h` in place of `x + h`. Make the same change at "
    )


def test_an_edit_does_not_just_make_a_comparison_false(sides):
    cause = sides.cause(
        "return self.b(self.a(x).tanh())",
        "return self.b(self.a(x).tanh() * torch.where(x.abs() > 1.1, 0.5, 1.0))",
    )
    assert not any(edit.new == "x.tanh" for edit in cause.fix.edits), describe(sides.result)
