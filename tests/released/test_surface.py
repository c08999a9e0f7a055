"""A program that was written against a release keeps working, and its reports still open.

surface.yaml and report_format_1/ were written by the first release. Add to them; never edit them.
"""

import json
from pathlib import Path

import pytest
import yaml

from pytest_accuracy import cli
from tests.released import surface

HERE = Path(__file__).parent
RELEASED = yaml.safe_load((HERE / "surface.yaml").read_bytes())


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_signature_only_gains_optional_parameters(name):
    then, now = RELEASED["signatures"][name], surface.signatures()[name]
    positional = [each for each in then if not each.startswith("*")]
    assert now[: len(positional)] == positional
    assert set(then) <= set(now)
    assert [each for each in now if each not in then and "=" not in each] == []


def test_a_runtime_has_no_more_to_implement():
    assert set(surface.surface()["required_of_a_runtime"]) <= set(RELEASED["required_of_a_runtime"])


def test_no_option_is_gone():
    now = surface.options()
    for group, names in RELEASED["options"].items():
        assert set(names) <= set(now[group]), group


def test_no_field_of_a_result_is_gone():
    now = surface.fields()
    for record, names in RELEASED["fields"].items():
        assert set(names.split()) <= set(now[record].split()), record


def test_a_cause_keeps_its_three_statuses():
    statuses = surface.fields()["<compare>.root_causes.status"]
    assert set(statuses.split()) == {"validated", "suspected", "refuted"}


def lost(stored, written, path=""):
    """The paths of all that the stored document says and the written one does not."""
    if isinstance(stored, dict) and isinstance(written, dict):
        return [p for k in stored for p in lost(stored[k], written.get(k, ...), f"{path}.{k}")]
    if isinstance(stored, list) and isinstance(written, list) and len(stored) == len(written):
        return [p for i, each in enumerate(stored) for p in lost(each, written[i], f"{path}.{i}")]
    return [] if stored == written else [path]


@pytest.mark.parametrize("lang", ["en", "zh-TW", "zh-CN"])
def test_a_stored_report_with_every_kind_of_check_opens_whole(tmp_path, lang):
    path = HERE / "report_format_1/report.json"
    assert cli.main(["report", str(path), "--out", str(tmp_path), "--lang", lang]) == cli.FAILED
    stored, written = (json.loads(each.read_bytes()) for each in (path, tmp_path / "report.json"))
    assert len({check["kind"] for test in stored["tests"] for check in test["checks"]}) == 8
    assert lost(stored["tests"], written["tests"]) == []
    assert lost(stored["run"], written["shards"][0]) == []
    assert lost(stored["fix"], written["fix"]) == []
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(test["nodeid"] in page for test in stored["tests"])
