"""The other interpreter is this one, behind a script that gives it other packages."""

import json
import os
import sys
from pathlib import Path
from tempfile import gettempdir
from textwrap import dedent

import pytest

from tests.recordings.projects import ROOT, standing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The interpreter is a shell script.")
OTHER = "--accuracy-baseline-python=old/python"
LIBRARY = """
    import torch
    from torch import nn

    __version__ = "{version}"

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            torch.manual_seed(0)
            self.embed, self.norm = nn.Embedding(9, 8), nn.LayerNorm(8, {eps})
            self.head = nn.Linear(8, 9)

        def forward(self, ids, {argument}=None):
            return self.head(self.norm(self.embed(ids)))
"""
UPGRADE = """
    import numpy as np
    import pytest
    import torch

    import library

    IDS = np.arange(8).reshape(2, 4)
    pytestmark = pytest.mark.accuracy(target=library.Net)

    def build_with_old_eps():
        model = library.Net()
        model.norm.eps = 1e-5
        return model

    def test_compare(accuracy):
        accuracy.compare(IDS)

    def test_crash(accuracy):
        accuracy.compare(IDS, old_name=1)

    def test_generate(accuracy):
        accuracy.generate([[1, 2]], max_new_tokens=3)

    @pytest.mark.accuracy(target=build_with_old_eps)
    def test_every_check_of_a_right_target(accuracy):
        accuracy.invariants(IDS)
        accuracy.compare(IDS)
        accuracy.compare(IDS[:1])
        accuracy.generate([[1, 2], [3]], max_new_tokens=3)
        labels = build_with_old_eps()(torch.tensor(IDS)).argmax(-1).numpy()
        accuracy.evaluate((IDS, labels), "cross_entropy")
        accuracy.train([IDS], optimizer=lambda model: torch.optim.SGD(model.parameters(), 0.1),
                       loss=lambda model, ids: model(ids).square().mean())
        accuracy.convert("new.safetensors", IDS)

    def test_other_inputs(accuracy):
        accuracy.compare(IDS + (library.__version__ == "1.0"))

    @pytest.mark.accuracy(target=lambda: torch.nn.Tanh())
    def test_nothing_was_upgraded(accuracy):
        accuracy.compare(IDS.astype("float32"))
"""
# A metric needs no framework, so these processes start quickly.
SCORES = """
    import os, signal
    import pytest
    from library import IS_OLD

    @pytest.fixture(scope="module")
    def log():
        with open("log", "a") as file:
            file.write(f"{IS_OLD} {os.getpid()}\\n")

    @pytest.mark.parametrize("new", [0.9, 0.5])
    def test_score(accuracy, log, new, pytestconfig):
        accuracy.metric("accuracy", pytestconfig.getoption("old") if IS_OLD else new)

    def test_dies(accuracy):
        if IS_OLD:
            os.kill(os.getpid(), signal.SIGKILL)
        accuracy.metric("accuracy", 0.9, goal=0.5)

    def test_raises(accuracy):
        assert not IS_OLD, "an old bug"
        accuracy.metric("accuracy", 0.9)

    @pytest.mark.skipif(IS_OLD, reason="too old")
    def test_skips(accuracy):
        accuracy.metric("accuracy", 0.9)

    def test_stops_early(accuracy):
        for _ in range(1 if IS_OLD else 2):
            accuracy.metric("accuracy", 0.9)

    @pytest.mark.parametrize("name", [IS_OLD])
    def test_renamed(accuracy, name):
        accuracy.metric("accuracy", 0.9)
"""
ONE_SCORE = "\ndef test_it(accuracy):\n    accuracy.metric('accuracy', 0.9)\n"


def interpreter(project, *arguments, path=("old", ROOT)):
    script = project.path / "old/python"
    script.parent.mkdir(exist_ok=True)
    folders = os.pathsep.join(str(project.path / each) for each in path)
    command = " ".join([sys.executable, *arguments])
    script.write_text(f'#!/bin/sh\necho a banner\nPYTHONPATH={folders} exec {command} "$@"\n')
    script.chmod(0o755)


def with_libraries(project, old, new, *arguments):
    interpreter(project, *arguments)
    (project.path / "new").mkdir()
    project.write("old/library.py", dedent(old)).write("new/library.py", dedent(new))
    project.pytester.syspathinsert(project.path / "new")
    return project.write("pytest.ini", "[pytest]\n")


def results(project):
    report = json.loads((project.path / "out/report.json").read_bytes())
    return {test["nodeid"].rpartition("::")[2]: test for test in report["tests"]}


def test_an_upgrade_is_diagnosed_and_named(project):
    old = LIBRARY.format(version="1.0", eps=1e-5, argument="old_name")
    with_libraries(project, old, LIBRARY.format(version="2.0", eps=0.1, argument="new_name"))
    project.write("test_it.py", dedent(UPGRADE)).run(OTHER)
    tests = results(project)
    for name in ("test_compare", "test_generate"):
        (cause,) = standing(tests[name])
        assert (cause["status"], cause["modules"]) == ("validated", ["norm"])
    for name in ("test_compare", "test_generate", "test_crash", "test_other_inputs"):
        use = tests[name]["checks"][0]["recording"]
        assert use["changes"][0] == "library was 1.0 and is now 2.0."
        assert use["interpreter"] == "old/python"
    assert "changed from the baseline: library was 1.0 and is now 2.0." in project.output
    assert tests["test_crash"]["problem"]["side"] == "target"
    assert (
        "differs between the two interpreters" in tests["test_other_inputs"]["problem"]["message"]
    )
    right = tests["test_every_check_of_a_right_target"]
    assert [check["verdict"] for check in right["checks"]] == ["pass"] * 7
    assert right["checks"][1]["baseline"]["versions"]["library"] == "1.0"
    assert "same versions" in tests["test_nothing_was_upgraded"]["checks"][0]["warnings"][0]
    assert tests["test_compare"]["command"].endswith(OTHER)
    assert not (project.path / "baselines").exists()


def test_each_way_to_give_no_baseline_is_an_error_of_that_test_alone(project):
    with_libraries(project, "IS_OLD = True", "IS_OLD = False").write("test_it.py", dedent(SCORES))
    option = "def pytest_addoption(parser): parser.addoption('--old', type=float)"
    project.write("conftest.py", option).write("test_a.py", "import only_new" + ONE_SCORE)
    project.write(
        "test_b.py",
        "import pytest\npytest.importorskip('only_new')" + ONE_SCORE.replace("_it", "_b"),
    )
    (project.path / "sub").mkdir()
    project.write("sub/conftest.py", "import only_new").write(
        "sub/test_c.py", ONE_SCORE.replace("_it", "_c")
    )
    project.write("new/only_new.py", "")
    keys = (
        "accuracy_baseline_python = old/python\naddopts = --strict-markers\nfilterwarnings = error"
    )
    project.write("pytest.ini", f"[pytest]\n{keys}\n")
    folders = set(Path(gettempdir()).glob("accuracy-baseline-*"))
    project.run("--old", "0.9")
    tests = results(project)
    assert [tests.pop(f"test_score[{new}]")["verdict"] for new in (0.9, 0.5)] == ["pass", "fail"]
    assert (project.path / "log").read_text().count("True") == 1
    for name, words in {
        "test_dies": "died with the status -9",
        "test_raises": "an old bug",
        "test_skips": "skipped this test (too old)",
        "test_stops_early": "ended without recording this check",
        "test_renamed[False]": "finds no test of this name",
        "test_it": "cannot import this test (ModuleNotFoundError: No module named 'only_new')",
        "test_b": "cannot import this test (could not import 'only_new'",
        "test_c": "No module named 'only_new'",
    }.items():
        assert (tests[name]["verdict"], tests[name]["problem"]["side"]) == ("error", "baseline")
        assert words in tests[name]["problem"]["message"]
    assert set(Path(gettempdir()).glob("accuracy-baseline-*")) <= folders


def test_under_xdist_with_an_interpreter_that_lacks_it(project, monkeypatch):
    pytest.importorskip("xdist")
    with_libraries(project, "IS_OLD = True", "IS_OLD = False").write("test_it.py", dedent(SCORES))
    script = project.path / "old/python"
    script.write_text(
        script.read_text().replace("PYTHONPATH", "PYTEST_ADDOPTS=-pno:xdist PYTHONPATH")
    )
    project.write(
        "conftest.py", "def pytest_addoption(parser): parser.addoption('--old', type=float)"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(project.path / "new"), str(ROOT)]))
    result = project.pytester.runpytest_subprocess(OTHER, "-n", "1", "--old=0.9", "-k", "score")
    result.assert_outcomes(passed=1, failed=1)
    assert results(project)["test_score[0.5]"]["verdict"] == "fail"


def refusal(project, *arguments):
    result = project.write("test_it.py", ONE_SCORE).pytester.runpytest_inprocess(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    return result.stderr.str()


def test_an_interpreter_that_cannot_serve_is_refused_before_any_test(project):
    assert "old/python is not a file" in refusal(project, OTHER)
    interpreter(project, "-S", path=["nowhere"])
    assert "old/python -m pip install pytest-accuracy" in refusal(project, OTHER)
    assert "Give only one of them" in refusal(project, OTHER, "--accuracy-record")
    (project.path / "old/pytest_accuracy").mkdir()
    project.write("old/pytest_accuracy/__init__.py", "").write("old/pytest_accuracy/plugin.py", "")
    interpreter(project)
    assert "Install the same release under both" in refusal(project, OTHER)
    project.write("old/python", "#!/bin/sh\necho hello\n")
    assert "does not run Python (hello)" in refusal(project, OTHER)
    (project.path / "old/python").chmod(0o644)
    assert "does not run Python (Permission denied)" in refusal(project, OTHER)
