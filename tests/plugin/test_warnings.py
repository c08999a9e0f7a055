"""A qualified pass says so in the terminal and in the reports, and fails under the strict flag."""

import pytest

TESTS = """
    import numpy as np
    from tests.compare.checking import Function

    X = np.arange(1, 5, dtype="f")
    pytestmark = pytest.mark.accuracy(baseline=lambda: Function(lambda _, x: {"y": x.sin()}))

    def test_extra(accuracy):
        accuracy.using(target=Function(lambda _, x: {"y": x.sin(), "aux": x})).compare(X)

    def test_accepted(accuracy):
        target = Function(lambda _, x: {"y": x.sin() * 1.0001})
        accuracy.using(target=target, accept={"y": 1e-3}).compare(X)
"""


def test_the_summary_and_the_reports_list_the_warnings(project):
    result = project.write(TESTS).run("-W", "error::UserWarning")
    assert result.ret == 0
    warning = "Not compared, since only the target returns it: aux."
    result.stdout.fnmatch_lines(["  warning in test_it.py::test_extra", f"     {warning}"])
    result.stdout.fnmatch_lines(["*accept={'y': 1.0e-3} allows an error of 1.0e-4 in the model."])
    assert project.tests()["test_extra"]["checks"][0]["warnings"] == [warning]
    for name in ("report.html", "report.md"):
        text = (project.out / name).read_text(encoding="utf-8")
        assert warning in text
        assert "with 1 warning" in text


@pytest.mark.parametrize("option", ["--accuracy-strict", "--override-ini=accuracy_strict=true"])
def test_strict_fails_any_warning_but_an_accepted_gap(project, option):
    result = project.write(TESTS).run(option)
    assert project.verdicts() == {"test_extra": "fail", "test_accepted": "pass"}
    result.stdout.fnmatch_lines(["Failed under --accuracy-strict: Not compared, since only*"])


def test_padding_stateful_and_layers_have_keys_in_the_configuration(project):
    project.write("""
        def test_it(accuracy):
            settings = accuracy._context.settings
            assert (settings.padding, settings.stateful, settings.layers) == (None, True, False)
    """)
    keys = ["accuracy_padding=none", "accuracy_stateful=true", "accuracy_layers=false"]
    assert project.run(*(f"--override-ini={key}" for key in keys)).ret == 0
    result = project.run("--override-ini=accuracy_layers=maybe")
    result.stderr.fnmatch_lines(["*accuracy_layers: invalid truth value*"])
