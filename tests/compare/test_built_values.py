"""A value that is wrong from the time the model is built, and the edit that is printed for it."""

import importlib
import sys
from textwrap import dedent

import pytest

from pytest_accuracy.source.rewriting import rewrite
from tests.compare.checking import compare, guilty_line, normal, only_cause, standing

X = normal(4, 8)
HEAD = """\
import dataclasses, math
import numpy as np
import torch
from torch import nn
"""


class Sides:
    """A model's source as the baseline, and with some of its text replaced as the target."""

    def __init__(self, folder):
        self.folder, self.keywords = folder, {}

    def compare(self, source, *mistakes, **keywords):
        port = source = HEAD + dedent(source)
        for old, new in mistakes:
            assert old in port
            port = port.replace(old, new)
        (self.folder / "built_reference.py").write_text(source)
        (self.folder / "built_port.py").write_text(port)
        self.keywords = keywords
        return self.again()

    def again(self):
        importlib.invalidate_caches()
        self.forget()
        return compare("built_reference:build", "built_port:build", X, **self.keywords)

    def forget(self):
        for name in ("built_reference", "built_port"):
            sys.modules.pop(name, None)

    def typed_in(self, result):
        """The edits, after checking that the comparison passes with them."""
        assert {cause.status for cause in standing(result)} == {"validated"}
        edits = [edit for cause in standing(result) for edit in cause.fix.edits]
        port = self.folder / "built_port.py"
        port.write_bytes(rewrite(port.name, port.read_bytes(), edits))
        assert self.again().verdict == "pass"
        return [(edit.old, edit.new) if edit.old else edit.arguments for edit in edits]


@pytest.fixture
def sides(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    yield (found := Sides(tmp_path))
    found.forget()


ROTARY = """
    BASE = 500.0

    @dataclasses.dataclass
    class Config:
        local_base: float = 40.0
        factor: float = 4.0

    class Rotary(nn.Module):
        def __init__(self, config, base, size=8):
            super().__init__()
            steps = torch.arange(size) / size
            self.register_buffer("rates", base ** -steps, persistent=False)
            self.gain = self.gain_for(config.factor)

        def gain_for(self, factor):
            return 0.1 * math.log(factor) + 1

        def forward(self, x):
            return x * torch.cos(self.rates * 5) * self.gain

    class Net(nn.Module):
        def __init__(self, config):
            super().__init__()
            self.far = Rotary(config, BASE)
            self.near = Rotary(config, config.local_base)

        def forward(self, x):
            return self.near(self.far(x))

    build = lambda: Net(Config(factor=3.0)).eval()
"""


@pytest.mark.parametrize(
    ("mistake", "edit"),
    [
        (("base ** -", "500.0 ** -"), ("500.0", "base")),
        (("BASE = 500.0", "BASE = 100.0"), ("100.0", "500.0")),
        (("= 40.0", "= 90.0"), ("90.0", "40.0")),
        (("config.local_base)", "BASE)"), ("BASE", "config.local_base")),
        (("** -steps", "** steps"), ("steps", "-steps")),
        (("factor=3.0", "factor=5.0"), ("5.0", "3.0")),
        (("0.1 * math.log(factor) + 1", "(0.1 * math.log(factor) + 1) * factor"), None),
    ],
    ids=["unused", "constant", "field", "variable", "sign", "lambda", "extra factor"],
)
@pytest.mark.sampled
def test_the_edit_keeps_the_formula_and_makes_the_test_pass(sides, mistake, edit):
    result = sides.compare(ROTARY, mistake)
    assert mistake[1] in guilty_line(only_cause(result))
    (found,) = sides.typed_in(result)
    assert found == edit or (edit is None and "math.log(factor)" in found[1])


def test_loading_the_baselines_buffer_proves_only_the_place(sides):
    cause = only_cause(sides.compare(ROTARY, ("base ** -steps", "(1 - steps).square()")))
    assert (cause.standing, cause.fix.edits) == ("located", [])
    assert "never uses the argument base=500.0" in cause.summary
    assert (cause.computation.baseline, cause.computation.target) == (
        "base ** (-steps)",
        "(1 - steps).square()",
    )


def test_a_table_that_the_baseline_does_not_hold_is_followed_too(sides):
    as_table = (
        ('"rates", base ** -steps', '"waves", torch.cos(5 * base ** -steps).repeat(2, 1)'),
        ("torch.cos(self.rates * 5)", "self.waves[0]"),
    )
    result = sides.compare(ROTARY, *as_table, ("= 40.0", "= 90.0"))
    assert sides.typed_in(result) == [("90.0", "40.0")]


HANDED_ON = """
    class Waves(nn.Module):
        def __init__(self, factor):
            super().__init__()
            self.gain = 0.1 * math.log(factor) + 1

        def forward(self, x):
            return torch.arange(8).cos() * self.gain

    class Layer(nn.Module):
        def forward(self, x, waves):
            return x * waves

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.waves, self.layer = Waves(4.0), Layer()

        def forward(self, x):
            return self.layer(x, self.waves(x))

    build = Net
"""


def test_a_number_is_followed_into_a_module_that_has_no_match(sides):
    other_form = (
        ("Waves", "Table"),
        ("self.waves", "self.table"),
        ("self.gain", "self.size"),
        (
            "def forward(self, x):\n        return torch.arange(8)",
            "def forward(self):\n        return torch.arange(9)",
        ),
        ("self.table(x)", "self.table()"),
        ("x * waves", "x * waves[:8]"),
    )
    result = sides.compare(
        HANDED_ON,
        *other_form,
        ("0.1 * math.log(factor) + 1", "(0.1 * math.log(factor) + 1) * factor"),
    )
    assert "self.size = " in guilty_line(only_cause(result))
    assert sides.typed_in(result)[0][1] == "0.1 * math.log(factor) + 1"


SHARED = """
    class Scale(nn.Module):
        def __init__(self, scale):
            super().__init__()
            self.scale = scale

        def forward(self, x):
            return (x * self.scale).sin()

    def build():
        wide, eps = 3.0, 1e-2
        layers = [Scale(2.0), nn.LayerNorm(8, eps=1e-5)]
        layers += [Scale(wide), nn.LayerNorm(8, eps=eps)]
        return nn.Sequential(*layers).eval()
"""


@pytest.mark.parametrize(
    "mistake",
    [("Scale(2.0)", "Scale(wide)"), ("eps=1e-5)", "eps=eps)")],
    ids=["attribute", "argument"],
)
def test_a_literal_that_a_right_layer_needs_is_left_alone(sides, mistake):
    assert sides.typed_in(sides.compare(SHARED, mistake))
    assert "wide, eps = 3.0, 1e-2" in (sides.folder / "built_port.py").read_text()


FEEDS = """
    class Scale(nn.Module):
        def __init__(self, scale):
            super().__init__()
            self.scale = scale
            self.register_buffer("offset", torch.arange(8) * scale, persistent=False)

        def forward(self, x):
            return x * self.scale + self.offset

    def build():
        return Scale(2.5)
"""


def test_an_attribute_and_the_buffer_that_it_feeds_are_one_cause(sides):
    result = sides.compare(FEEDS, ("2.5", "3.5"))
    assert len(result.root_causes) == 1
    assert sides.typed_in(result) == [("3.5", "2.5")]


def test_an_edit_must_not_spoil_the_buffer_that_the_attribute_feeds(sides):
    result = sides.compare(FEEDS, ("2.5", "5.0"), ("(8) * scale", "(8) * scale / 2"))
    assert sides.typed_in(result) != [("5.0", "2.5")]


def test_a_value_that_is_set_later_is_not_mended_in_the_constructor(sides):
    later = "model = Scale(2.5)\n    model.scale = 7.0\n    return model"
    assert sides.typed_in(sides.compare(FEEDS, ("return Scale(2.5)", later))) == [("7.0", "2.5")]


def test_a_factory_that_writes_a_file_is_not_run_again(sides):
    saving = "with open('runs', 'a') as file: file.write('x\\n')\n    return Scale(3.5)"
    result = sides.compare(FEEDS, ("return Scale(2.5)", saving))
    assert result.verdict == "fail"
    assert (sides.folder / "runs").read_text() == "x\n"


CALLS = """
    class Attention(nn.Module):
        def forward(self, x, temperature=1.0):
            return (x / temperature).softmax(-1)

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.attention = Attention()

        def forward(self, x, heat):
            return x + self.attention(x, temperature=heat)

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.blocks, self.last = nn.ModuleList([Block(), Block()]), 0.25

        def forward(self, x):
            x = self.blocks[0](x, 0.5)
            return self.blocks[1](x, self.last)

    build = Net
"""


@pytest.mark.parametrize(
    ("mistake", "edit"),
    [
        (("(x, 0.5)", "(x, 2.0)"), ("2.0", "0.5")),
        (("0.25", "4.0"), ("4.0", "0.25")),
        ((", temperature=heat", ""), {"temperature": "heat"}),
    ],
    ids=["handed down", "attribute", "not handed down"],
)
def test_a_wrong_argument_is_followed_to_the_caller_that_passes_it(sides, mistake, edit):
    result = sides.compare(CALLS, mistake)
    assert only_cause(result)
    assert sides.typed_in(result) == [edit]


WEIGHTS = """
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.fc = nn.Linear(8, 8)
            self.gain = nn.Parameter(torch.linspace(1, 2, 8))
            self.norm = nn.LayerNorm(8)
            self.out = nn.Linear(8, 4)

        def forward(self, x):
            return self.out(self.norm(self.fc(x) * self.gain))

    def build():
        torch.manual_seed(0)
        model = Net()
        state = model.state_dict()
        model.load_state_dict(state)
        return model.eval()
"""
NO_GAIN = ("self.gain = nn.Parameter(torch.linspace(1, 2, 8))", "pass"), (" * self.gain", "")
NO_NORM = ("self.norm = nn.LayerNorm(8)", "pass"), ("self.norm(", "(")


@pytest.mark.parametrize(
    ("mistakes", "words"),
    [
        (NO_GAIN, "Only the baseline has the weight gain"),
        (NO_NORM, "norm (LayerNorm)"),
        ([("Linear(8, 4)", "Linear(8, 4, bias=False)")], "Linear has no bias"),
    ],
    ids=["scale", "norm", "bias"],
)
def test_a_weight_that_only_one_side_has_is_named(sides, mistakes, words):
    cause = only_cause(sides.compare(WEIGHTS, *mistakes))
    assert words in cause.summary
    assert cause.source.startswith("built_port.py")


@pytest.mark.parametrize(
    ("conversion", "words", "hint"),
    [
        ("reshape(2, 2, 2, 8).swapaxes(1, 2)", "2 groups of 4 rows", "rows to (2, 2, 2)"),
        ("reshape(1, 4, 2, 8).swapaxes(1, 2)", "even ones come first", "rows to (1, 2, 4)"),
        ("reshape(4, 2, 8)[[0, 3, 1, 2]]", "in the order 0, 3, 1, 2", "order 0, 2, 3, 1"),
        ("mul(torch.arange(1, 9)[:, None])", "each row", "Load the baseline's fc.weight"),
    ],
    ids=["interleaved", "separated", "blocks", "fitted"],
)
def test_a_converted_weight_is_described_and_followed_to_its_line(sides, conversion, words, hint):
    line = f"state['fc.weight'] = state['fc.weight'].{conversion}.reshape(8, 8)"
    loading = "state = dict(state)\n    " + line + "\n    model.load_state_dict"
    cause = only_cause(sides.compare(WEIGHTS, ("model.load_state_dict", loading)))
    assert (cause.status, guilty_line(cause)) == ("validated", line)
    assert words in cause.summary
    assert hint in cause.fix.hint


def test_a_converter_that_changes_weights_on_purpose_is_mended_and_not_undone(sides):
    shuffle = """state = dict(state)
    for name in ("fc.weight", "fc.bias", "gain"):
        groups = GROUPS if name != "gain" else HALVES // GROUPS
        state[name] = state[name].unflatten(0, (groups, 2, -1)).swapaxes(1, 2).flatten(0, 2)
    model.load_state_dict"""
    result = sides.compare(
        WEIGHTS,
        ("model.load_state_dict", shuffle),
        ("class Net", "GROUPS, HALVES = 2, 2\n\nclass Net"),
        ("self.fc(x) * self.gain", "(self.fc(x) * self.gain)[:, [0, 2, 1, 3, 4, 6, 5, 7]]"),
    )
    assert only_cause(result).target_modules == [""]
    assert sides.typed_in(result) == [("HALVES // GROUPS", "GROUPS")]
