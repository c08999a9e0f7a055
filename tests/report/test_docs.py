"""The pages on options, reports and CI say what the product does."""

import pkgutil
import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from pytest_accuracy import cli
from pytest_accuracy.files import documents
from pytest_accuracy.report import write_reports
from pytest_accuracy.results import causes, check, comparison
from pytest_accuracy.results import report as whole
from pytest_accuracy.settings import KEYWORDS
from tests.report.samples import failing, passing, report

DOCS = Path(__file__).parents[2] / "docs"
MODELS = """
import torch

def build_baseline():
    return torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.LayerNorm(8)).eval()

def build_target():
    return torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.LayerNorm(8, eps={eps})).eval()
"""
INPUTS = """
import numpy, pytest

@pytest.fixture
def inputs():
    return numpy.random.default_rng(0).normal(size=(4, 8)).astype("float32")
"""


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_every_option_is_listed(project):
    options = re.findall(r"--accuracy-[\w-]+|\baccuracy_\w+", project.run("--help").stdout.str())
    commands = [f"pytest-accuracy {found.name}" for found in pkgutil.iter_modules(cli.__path__)]
    assert len(options) > 15
    listed = page("options.md")
    assert [name for name in [*options, *commands, *KEYWORDS] if f"`{name}" not in listed] == []


def test_every_field_is_described():
    kinds = [whole.Report, whole.Run, whole.TestResult, causes.RootCause, causes.Experiment]
    kinds += [check.Environment, check.Divergence, check.Problem, check.AcceptedGap]
    kinds += [comparison.Comparison, comparison.Layer, comparison.TensorDetail, comparison.Output]
    fields = {name for kind in kinds for name in kind.__struct_fields__}
    assert {name for name in fields if f"`{name}`" not in page("reports.md")} == set()


def test_the_limits_on_files_are_the_readers():
    sizes = (documents.LARGEST_JSON, documents.LARGEST_YAML, documents.LONGEST_LINE)
    limits = [f" {size // 2**20} Mi characters" for size in sizes]
    limits += [f"{documents.DEEPEST} levels", f"{documents.MOST_YAML_VALUES:,} values"]
    limits += [f"{documents.LINES_ABOVE_HEADER} rows"]
    assert [limit for limit in limits if limit not in page("options.md")] == []


def test_the_configuration_example_is_valid(project):
    project.pytester.makepyprojecttoml(example("options.md", "toml"))
    project.write("def test_it(accuracy): hand_in(accuracy, passing())").run()
    assert project.verdicts("build/accuracy") == {"test_it": "pass"}


@pytest.mark.skipif(not (find_spec("torch") and find_spec("xdist")), reason="needs torch and xdist")
@pytest.mark.parametrize(("eps", "verdict"), [(1e-5, "pass"), (1e-2, "fail")])
def test_the_workflow_gates_the_marker_example(project, eps, verdict):
    project.pytester.makeconftest(INPUTS)
    project.pytester.makepyfile(
        models=MODELS.format(eps=eps), test_port=example("options.md", "python")
    )
    steps = yaml.safe_load(example("ci.md", "yaml"))["jobs"]["accuracy"]["steps"]
    (command,) = (step["run"] for step in steps if step.get("run", "").startswith("pytest "))
    result = project.run_apart(*shlex.split(command)[1:], "-n0")
    assert (result.ret, project.verdicts()) == (int(verdict == "fail"), {"test_port": verdict})
    assert "could not be drawn" not in (project.out / "report.html").read_text(encoding="utf-8")


def test_the_merge_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_reports(report(test_a=passing()), tmp_path / "shard-1")
    write_reports(report(test_b=failing()), tmp_path / "shard-2")
    assert cli.main(shlex.split(example("ci.md", "sh"))[1:]) == 1
    assert "1 of 2 tests failed" in (tmp_path / "merged/report.html").read_text(encoding="utf-8")
