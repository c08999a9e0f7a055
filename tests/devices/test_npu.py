"""The torch_npu path, end to end, on the stand-in device."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAND_IN = Path(__file__).with_name("stand_in")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    command = [sys.executable, "-m", "pytest", *map(str, sorted(STAND_IN.glob("on_*.py"))), "-rA"]
    options = ["--accuracy-target=torch_npu", f"--accuracy-out={out}", "-pno:cacheprovider"]
    done = subprocess.run(
        [*command, *options, f"--confcutdir={STAND_IN}"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(STAND_IN)},
        capture_output=True,
        text=True,
    )
    print(done.stdout, done.stderr)
    tests = json.loads((out / "report.json").read_text())["tests"]
    return done.stdout, {test["nodeid"].partition("::test_")[2]: test for test in tests}


def causes(test):
    return [each for each in test["root_causes"] if each["status"] != "refuted"]


@pytest.mark.parametrize("name", ["right", "right_in_bfloat16", "hf32_accepted"])
@pytest.mark.sampled
def test_a_right_model_passes_on_the_device(run, name):
    (check,) = run[1][name]["checks"]
    assert run[1][name]["verdict"] == "pass"
    assert "npu:0" in check["target"]["devices"]
    assert check["baseline"]["devices"] == ["cpu"]


def test_the_settings_of_the_card_are_recorded(run):
    target = run[1]["right"]["checks"][0]["target"]
    assert target["switches"]["torch.npu.conv.allow_hf32"] == "True"
    assert target["switches"]["overflow"] == "inf_nan"
    assert {"torch_npu", "cann", "npu card"} <= target["versions"].keys()


def test_a_tensor_that_did_not_move_is_a_note(run):
    assert any("rotary.inv_freq stayed off" in n for n in run[1]["right"]["checks"][0]["notes"])


def test_hf32_is_proven_by_switching_it_off(run):
    test = run[1]["hf32"]
    (cause,) = causes(test)
    assert (cause["status"], cause["operator"], cause["modules"]) == ("validated", "hf32", ["0"])
    assert "torch.npu.conv.allow_hf32 = False" in cause["fix"]["hint"]
    assert "cross_platform" in [each["kind"] for each in test["symptoms"]]


def test_hf32_does_not_hide_a_fault_in_the_same_layer(run):
    found = {each["kind"]: each["status"] for each in causes(run[1]["a_fault_beside_hf32"])}
    assert found == {"argument": "validated", "reduced_precision_switch": "validated"}


def test_a_kernel_that_varies_is_proven_by_deterministic_ones(run):
    (cause,) = causes(run[1]["unrepeatable"])
    assert (cause["kind"], cause["status"]) == ("nondeterministic", "validated")


@pytest.mark.parametrize(
    ("name", "status"), [("on_the_host", "validated"), ("through_numpy", "suspected")]
)
def test_work_on_the_host_fails_though_the_numbers_agree(run, name, status):
    (cause,) = causes(run[1][name])
    assert (cause["domain"], cause["status"]) == ("device_placement", status)
    assert cause["modules"] == ["blocks.0.mlp", "blocks.1.mlp"]
    excerpt = cause["excerpt"]
    assert ".cpu()" in excerpt["lines"][excerpt["line"] - excerpt["first_line"]]


SELF_CHECKING = [
    *(f"on_npu.py::test_{name}" for name in ("qualify", "hf32_in_the_baseline")),
    "on_npu.py::test_a_faint_fault_with_hf32_on_both_sides",
    *(
        f"{path.name}::{name}"
        for path in sorted(set(STAND_IN.glob("on_*.py")) - {STAND_IN / "on_npu.py"})
        for name in re.findall(r"^def (test_\w+)", path.read_text(), re.M)
    ),
]


@pytest.mark.parametrize("name", SELF_CHECKING)
def test_what_the_run_asserts_for_itself(run, name):
    if "mindspore" in name:
        pytest.importorskip("mindspore")
    outcomes = re.findall(rf"^(\w+) tests/devices/stand_in/{name}\b", run[0], re.M)
    assert set(outcomes) == {"PASSED"}
