"""A traced, scripted or frozen module is judged by its outputs, on either side."""

import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError

pytestmark = pytest.mark.filterwarnings("ignore")  # TorchScript is deprecated, and still in use.
X = torch.linspace(-1, 1, 12).reshape(3, 4)
FORMS = {
    "traced": lambda model: torch.jit.trace(model, X),
    "scripted": torch.jit.script,
    "frozen": lambda model: torch.jit.freeze(torch.jit.script(model)),
}


def build(form=None, is_part=False, slope=0.1, seed=0):
    torch.manual_seed(seed)
    body = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.LeakyReLU(slope)).eval()
    model = nn.Sequential(FORMS[form](body) if is_part else body, nn.Linear(4, 2)).eval()
    return FORMS[form](model) if form and not is_part else model


def compare(**keywords):
    try:
        return Accuracy(**{"baseline": build, "target": build} | keywords).compare(X)
    except AccuracyError as error:
        return error.result


@pytest.mark.parametrize("is_part", [False, True])
@pytest.mark.parametrize("side", ["baseline", "target"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.sampled
def test_it_passes_with_a_note_and_fails_where_it_differs(form, side, is_part):
    result = compare(**{side: lambda: build(form, is_part)})
    assert result.verdict == "pass", AccuracyError(result)
    assert any(note.startswith(f"The {side} runs") for note in result.notes)
    result = compare(**{side: lambda: build(form, is_part, slope=0.3)})
    assert (result.verdict, result.diagnosis_stopped) == ("fail", None)


def test_its_weights_are_paired_by_name():
    other = {"target": lambda: build("scripted", seed=1)}
    assert compare(**other).root_causes[0].domain == "checkpoint"
    assert compare(**other, weights="copy").verdict == "pass"


def test_no_weights_can_be_loaded_into_a_frozen_one():
    result = compare(target=lambda: build("frozen", is_part=True), weights="random")
    assert "Load them before freezing" in result.problem.message
