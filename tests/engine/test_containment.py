"""Whatever happens in a diagnosis, the verdict is in the reports."""

import json

import pytest
import scipy.special
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError
from pytest_accuracy.causes import arguments
from pytest_accuracy.engine import lab

MODELS = """
    import torch
    from torch import nn
    from pytest_accuracy.causes import register

    def norm(eps):
        return lambda: nn.Sequential(nn.LayerNorm(4, eps=eps))

    def test_right(accuracy):
        accuracy.using(baseline=norm(1e-5), target=norm(1e-5)).compare(torch.eye(4))

    def test_wrong(accuracy):
        @register("difference")
        def trouble(fault):
            {}
            return []

        accuracy.using(baseline=norm(1e-5), target=norm(0.1)).compare(torch.eye(4))

    def test_later(accuracy):
        hand_in(accuracy, passing())
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"
ENDS = {
    "killed": (KILL, [], "error"),
    "killed worker": (KILL, ["-n", "1"], "pass"),
    "ctrl-c": ("raise KeyboardInterrupt", [], "skip"),
    "timeout by signal": ("signal.setitimer(signal.ITIMER_REAL, 0.01); time.sleep(50)",
                          ["--timeout=200"], "pass"),
    "timeout by thread": ("fire()",
                          ["--timeout=200", "--timeout-method=thread"], "error"),
}  # fmt: skip
# Lets pytest-timeout's own timer go off now, so that the test depends on no speed.
FIRE = """
    def fire():
        import threading
        (timer,) = [each for each in threading.enumerate() if isinstance(each, threading.Timer)]
        timer.function(*timer.args)
"""
X = torch.arange(8.0).reshape(2, 4)


@pytest.mark.parametrize("end", ENDS)
def test_a_verdict_outlives_its_diagnosis(project, end):
    trouble, options, later = ENDS[end]
    result = project.write(MODELS.format(trouble) + FIRE).run_apart(*options)
    assert result.ret != 0
    verdicts = {"test_right": "pass", "test_wrong": "fail", "test_later": later}
    assert list(project.verdicts().items()) == list(verdicts.items())
    (check,) = project.tests()["test_wrong"]["checks"]
    assert (check["verdict"], check["first_divergence"]["module"]) == ("fail", "0")
    assert "stopped during the diagnosis" in check["diagnosis_stopped"]
    profile = json.loads((project.out / "meta/accuracy-profile.json").read_text())
    assert [test["verdict"] for test in profile["tests"]] == list(verdicts.values())
    for name in ("report.html", "report.md"):
        text = (project.out / name).read_text(encoding="utf-8")
        assert text.count("stopped during the diagnosis") == 1


def failure(eps=0.1):
    sides = {"baseline": lambda: nn.LayerNorm(4), "target": lambda: nn.LayerNorm(4, eps=eps)}
    with pytest.raises(AccuracyError) as raised:
        Accuracy(**sides).compare(X)
    return raised.value


def break_the_search(monkeypatch):
    monkeypatch.setattr(arguments, "Hypothesis", lambda **_: {}["missing"])


def test_a_bug_of_ours_keeps_the_verdict_and_is_called_ours(monkeypatch):
    break_the_search(monkeypatch)
    monkeypatch.delenv(lab.RAISE_BUGS)
    error = failure()
    assert error.result.verdict == "fail"
    ((path, text),) = error.result.files.items()
    assert "KeyError: 'missing'" in text
    assert "a bug in pytest-accuracy, not in your model" in str(error)
    assert path in str(error)
    assert [cause.status for cause in error.result.root_causes] == ["suspected"]


def test_a_bug_of_ours_is_raised_in_our_own_tests(monkeypatch):
    break_the_search(monkeypatch)
    with pytest.raises(KeyError, match="missing"):
        failure()


class Integrate(nn.Module):
    def forward(self, x):
        t = 0.0
        while t < 1:
            x, t = x + 0.25 * torch.from_numpy(scipy.special.dawsn(x.numpy())), t + 0.25
        return x


class IntegrateWrongly(nn.Module):
    def forward(self, x):
        t = 0.0
        while t < 1:
            x, t = x + 0.25 * torch.erf(x) ** 3, t + 0.25
        return x


def test_an_edit_that_makes_a_loop_endless_is_stopped(monkeypatch):
    monkeypatch.setattr(lab, "EXPERIMENT_SECONDS", 0.2)
    with pytest.raises(AccuracyError) as raised:
        Accuracy(baseline=Integrate, target=IntegrateWrongly).compare(X)
    result = raised.value.result
    assert "took far longer than a normal run" in result.diagnosis_stopped
    assert "erf" in result.root_causes[0].summary


def test_a_diagnosis_ends_at_its_limit_with_what_it_has_found(project):
    project.write("""
        import torch
        from torch import nn

        def test_it(accuracy):
            from pytest_accuracy.causes import register

            @register("difference")
            def hang_in_the_second_fault(fault):
                while fault.lab.findings:
                    time.sleep(0.01)
                return []

            baseline = nn.Sequential(nn.LayerNorm(4), nn.Tanh())
            target = nn.Sequential(nn.LayerNorm(4, eps=0.1), nn.Sigmoid())
            accuracy.using(baseline=baseline, target=target).compare(torch.eye(4))
    """)
    project.run_apart("--accuracy-diagnosis-seconds=5")
    (check,) = project.tests()["test_it"]["checks"]
    assert "stopped after 5 s" in check["diagnosis_stopped"]
    assert ("argument", "validated") in [(c["kind"], c["status"]) for c in check["root_causes"]]


@pytest.mark.parametrize(
    "option", ["--accuracy-diagnosis-seconds=0", "--override-ini=accuracy_diagnosis_seconds=0"]
)
def test_zero_seconds_give_verdicts_only(project, option):
    project.write(MODELS.replace('@register("difference")', "").format("pass")).run(option)
    test = project.tests()["test_wrong"]
    assert (test["verdict"], test["root_causes"]) == ("fail", [])
    assert test["first_divergence"]["module"] == "0"
    assert test["checks"][0]["experiments_run"] == 0
    assert option in test["command"]


@pytest.mark.parametrize("seconds", ["-1", "soon", "nan"])
def test_a_limit_that_is_no_time_is_refused(project, seconds):
    result = project.run(f"--accuracy-diagnosis-seconds={seconds}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--accuracy-diagnosis-seconds*Give a number of 0 or more."])


def test_progress_shows_within_one_fault(project, monkeypatch):
    monkeypatch.setattr("pytest_accuracy.plugin.checking.checked_test.PROGRESS_SECONDS", 0)
    result = project.write(MODELS.replace('@register("difference")', "").format("pass")).run()
    result.stdout.fnmatch_lines(["*test_wrong: diagnosing 0: experiment 1 (* s)*"])
