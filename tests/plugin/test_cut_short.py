"""What is left of a verdict, and of the user's model, when a test or a diagnosis is cut short."""

import os
import signal
import sys
import time

import pytest

from pytest_accuracy import Accuracy, AccuracyError, deadlines

torch = pytest.importorskip("torch")

DIAGNOSING = """
    def diagnose(context):
        context.settings.store_verdict(failing())
        {}

    from pytest_accuracy.checks.accuracy import _public
    check = _public(diagnose, type(failing()))
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"


def test_a_skip_during_the_diagnosis_does_not_hide_the_failure(project):
    source = DIAGNOSING.format("pytest.importorskip('absent')")
    result = project.write(source + "    def test_it(accuracy): check(accuracy)").run()
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert [project.tests()["test_it"][name] for name in ("verdict", "expected")] == ["fail", False]
    result.stdout.fnmatch_lines(["*stopped during the diagnosis*", "*absent*"])


def test_a_failure_is_kept_whole_if_the_process_dies_in_the_teardown(project):
    project.write(f"""
        @pytest.fixture
        def dies():
            yield
            {KILL}

        def test_it(accuracy, dies): hand_in(accuracy, failing())
    """).run_apart()
    test = project.tests()["test_it"]
    assert (test["verdict"], test["checks"][0]["diagnosis_stopped"]) == ("fail", None)
    assert test["root_causes"]


def test_a_worker_may_die_in_a_test_that_asks_for_the_fixture_by_name(project):
    pytest.importorskip("xdist")
    test = "    def test_it(request): check(request.getfixturevalue('accuracy'))"
    project.write(DIAGNOSING.format(KILL) + test).run_apart("-n1")
    assert project.verdicts() == {"test_it": "fail"}


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_time_limit_never_interrupts_the_restoring_of_weights():
    """The timer signals again and again. Here a signal arrives at every call of a function."""

    def signal_now(frame, event, _argument):
        if event == "call" and callable(handler := signal.getsignal(signal.SIGURG)):
            handler(signal.SIGURG, frame)

    class HangsOnOtherWeights(torch.nn.Linear):
        def forward(self, x):
            if not self.weight.equal(own) and deadlines._active():
                deadlines._active()[0].at = 0  # The diagnosis runs out of time in this experiment.
                try:
                    time.sleep(60)
                finally:
                    sys.setprofile(signal_now)
            return super().forward(x)

    baseline, target = torch.nn.Linear(3, 3), HangsOnOtherWeights(3, 3)
    target.load_state_dict({"weight": baseline.weight.T, "bias": baseline.bias})
    own = target.weight.detach().clone()
    try:
        with pytest.raises(AccuracyError) as raised:
            Accuracy(baseline=baseline, target=target).compare(torch.eye(3))
    finally:
        sys.setprofile(None)
    assert "was stopped after" in raised.value.result.diagnosis_stopped
    assert target.weight.equal(own)


def test_a_queued_kernels_error_is_the_models_and_not_ours(monkeypatch):
    """On a card it is raised by whatever next waits for the device, such as reading a tensor."""
    from pytest_accuracy.runtimes.torch.runtime import TorchRuntime

    queued, to_array = [], TorchRuntime.to_array

    def wait(*_):
        if queued:
            raise queued.pop()

    class Fails(torch.nn.Sequential):
        def forward(self, x):
            queued.append(RuntimeError("device-side assert"))
            return super().forward(x)

    monkeypatch.setattr(TorchRuntime, "synchronize", wait)
    monkeypatch.setattr(TorchRuntime, "to_array", lambda *given: wait() or to_array(*given))
    sides = {"baseline": torch.nn.Sequential(torch.nn.Tanh()), "target": Fails(torch.nn.Tanh())}
    with pytest.raises(AccuracyError, match=r"The target crashed.*device-side assert"):
        Accuracy(**sides).compare(torch.eye(3))
