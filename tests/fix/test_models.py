"""Real models are mended, and the manual says what happens."""

import re
import shlex
import subprocess

import pytest

from pytest_accuracy.results import fixing
from tests.fix.projects import FIX, TEST, WRONG_EPS, model
from tests.plugin.projects import ROOT

pytest.importorskip("pytest_accuracy.runtimes.torch.runtime", exc_type=ImportError)
PAGE = (ROOT / "docs/fix-mode.md").read_text(encoding="utf-8")
DROPOUT = {"act": "nn.Dropout(0.5)"}
SCALED = {"more": "self.scale = 0.25", "forward": "self.down(self.up(x) * self.scale)"}
SOFTMAX = "self.down(torch.softmax(self.up(x), dim={}))"

TRAINING = """
import pytest, torch
from pytest_accuracy import Pair
import port, reference
from test_port import X

@pytest.mark.accuracy(baseline=reference.build, target=port.build)
def test_training(accuracy):
    optimizer = Pair(reference.optimizer, port.optimizer)
    accuracy.train([X] * 3, optimizer=optimizer, loss=lambda model, x: model(x).square().mean())
"""
SGD = "def optimizer(model):\n    return torch.optim.SGD(model.parameters(), lr={})"


def example(language):
    return re.search(rf"```{language}\n(.*?)\n```", PAGE, re.DOTALL)[1]


def test_two_runs_mend_two_causes_and_the_second_is_the_manuals_example(port):
    port.of_torch(norm=example("python").partition(" = ")[2], act="nn.LeakyReLU(0.5)")

    port.run(*FIX)
    first = port.fix["verification"]
    assert (first["outcome"], port.source) == ("reduced-gap", model(norm=WRONG_EPS))
    assert "eps=0.01" in first["next_cause"]
    assert 0 < first["remaining_gap"] < first["ladder"][-1]["before"]["error"]

    result = port.run(*shlex.split(example("sh"))[1:], "--accuracy-yes")
    result.stdout.fnmatch_lines(example("text").replace("...", "*").splitlines())
    assert port.source == model(norm="nn.LayerNorm(16, eps=1e-5)")


@pytest.mark.parametrize(
    ("both", "mistake", "line"),
    [
        ({}, {"act": "nn.LeakyReLU()"}, "self.act = nn.LeakyReLU(negative_slope=0.1)"),
        ({}, {"act": "nn.ReLU()"}, "self.act = nn.LeakyReLU(negative_slope=0.1)"),
        ({"forward": SOFTMAX.format(-1)}, {"forward": SOFTMAX.format(0)}, SOFTMAX.format(-1)),
        (SCALED, {"top": "SCALE = 0.5  # ½", "more": "self.scale = SCALE"}, "SCALE = 0.25  # ½"),
        (DROPOUT, {"last": "return model"}, "return model.eval()"),
        (DROPOUT, {"last": "model.train()\n    return model"}, "model.eval()"),
    ],
    ids=["argument", "layer", "function", "constant", "no switch", "wrong switch"],
)
@pytest.mark.sampled
def test_the_patch_of_a_diagnosis_makes_the_test_pass(port, both, mistake, line):
    port.of_torch(both, **mistake).run()
    (added,) = port.added_lines()
    assert added.endswith(line)
    passes_with_the_patch(port)


def test_an_optimizer_is_mended_and_verified_up_to_a_short_run(port):
    port.of_torch({"top": SGD.format(0.1)}, top=SGD.format(0.01)).files(test_training=TRAINING)
    port.run(*FIX)
    result = port.fix["verification"]
    assert (port.source, result["outcome"]) == (model(top=SGD.format(0.1)), "zero-gap")
    update = next(step for step in result["ladder"] if step["rung"] == "update")
    assert (update["before"]["within_limit"], update["after"]["within_limit"]) == (False, True)
    assert not {"output", "first_loss", "gradients", "short_run"} & set(result["not_run"])


def test_a_constant_that_a_right_layer_needs_is_kept(port):
    constant = {"top": "EPS = 1e-2", "more": "self.last = nn.LayerNorm(8, eps=EPS)"}
    forward = "self.last(self.down(self.norm(self.up(x))))"
    port.of_torch(constant | {"forward": forward}, norm="nn.LayerNorm(16, eps=EPS)").run(*FIX)
    assert "EPS = 1e-2" in port.source and "nn.LayerNorm(16, eps=1e-5)" in port.source
    assert port.fix["verification"]["outcome"] == "zero-gap"


def test_one_mistake_in_two_models_is_one_fix(port):
    port.of_torch(norm=WRONG_EPS)
    port.files(twin=model(norm=WRONG_EPS), test_twin=TEST.replace("port:", "twin:")).run()
    assert (port.fix["files"], len(port.fix["tests"])) == (["port.py", "twin.py"], 2)
    passes_with_the_patch(port)


def passes_with_the_patch(port):
    subprocess.run(["git", "apply", "out/fix.patch"], cwd=port.path, check=True)
    assert port.run().ret == 0


def test_every_field_is_described():
    kinds = [fixing.FixAttempt, fixing.Verification, fixing.Step, fixing.Reading]
    fields = {name for kind in kinds for name in kind.__struct_fields__}
    assert {name for name in fields if f"`{name}`" not in PAGE} == set()
