import json
import math

import pytest

from pytest_accuracy import Tolerance
from pytest_accuracy.checks.of_files import logs as compare_logs
from pytest_accuracy.cli import main
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.settings import Settings
from tests.finetuning import simulated
from tests.finetuning.folders import kinds, write


def log(path, gap=lambda step: 0, rate=1e-4, steps=range(1, 101)):
    rows = (
        f"{s},{1 + 2 * math.exp(-s / 30) + 0.1 * math.sin(s * s) + gap(s)},{rate}\n" for s in steps
    )
    return write(path, "step,loss,lr\n" + "".join(rows))


def compared(tmp_path, tolerance="auto", **target):
    logs = log(tmp_path / "a.csv"), log(tmp_path / "b.csv", **target)
    return compare_logs.compare(*logs, Settings(tolerance=tolerance))


@pytest.mark.parametrize(
    ("gap", "shape", "steps", "symptoms"),
    [
        (lambda step: 0.03, "first_step", [1], ["step1_loss"]),
        (lambda step: 0.004 * max(0, step - 30), "drifting", range(31, 37), ["later_divergence"]),
        (lambda step: 0.2 * (step >= 60), "sudden", [60], ["later_divergence"]),
        (lambda step: 2 * (step == 60), "sudden", [60], ["later_divergence"]),
        (
            lambda step: math.nan if step > 79 else 0,
            "sudden",
            [80],
            ["later_divergence", "nan_inf"],
        ),
    ],
)
def test_where_and_how_the_curves_part(tmp_path, gap, shape, steps, symptoms):
    result = compared(tmp_path, gap=gap)
    assert (result.parting.shape, kinds(result.symptoms)) == (shape, symptoms)
    assert result.first_divergence.step in steps


def test_rounding_passes_unless_the_tolerance_forbids_it(tmp_path):
    def verdict(tolerance):
        return compared(tmp_path, tolerance, gap=lambda step: 1e-4).verdict

    tolerances = ["auto", Tolerance(rtol=1e-3, atol=0), Tolerance(rtol=1e-6, atol=0), "exact"]
    assert list(map(verdict, tolerances)) == ["pass", "pass", "fail", "fail"]


def test_a_target_that_alone_is_noisy_fails(tmp_path):
    assert compared(tmp_path, gap=lambda step: (-1) ** step * 4 * (step > 1)).verdict == "fail"


def test_another_learning_rate_is_the_suspect(tmp_path):
    result = compared(tmp_path, gap=lambda step: 0.002 * step, rate=5e-5)
    assert kinds(result.root_causes) == ["other_learning_rate"]


def test_logs_without_a_common_step_are_an_error(tmp_path):
    with pytest.raises(CannotCheck, match="no loss at a common step"):
        compared(tmp_path, steps=range(200, 300))


@pytest.mark.parametrize("same_batches", [True, False])
@pytest.mark.parametrize("gap", [None, *simulated.GAPS])
def test_simulated_pairs(gap, same_batches):
    found = [simulated.parting(seed, gap, same_batches) for seed in range(30)]
    assert found.count(gap) >= 28
    assert found.count(None) == (0 if gap else 30)


def test_the_command_tells_logs_from_metric_files(tmp_path, capsys):
    assert not compare_logs.recognises(write(tmp_path / "m.json", {"loss": 0.3, "accuracy": 0.9}))
    logs = log(tmp_path / "a.csv"), log(tmp_path / "b.csv", lambda step: 0.2 * (step >= 60))
    assert main(["compare", *map(str, logs), "--out", str(tmp_path / "out")]) == 1
    assert "A sudden gap: the curves agree, then part at step 60." in capsys.readouterr().out
    report = json.loads((tmp_path / "out/report.json").read_text(encoding="utf-8"))
    assert report["tests"][0]["first_divergence"]["step"] == 60
