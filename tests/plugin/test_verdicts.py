"""What a test's entry in report.json says, and the exit code that goes with it."""

import pytest

from tests.plugin.projects import MIXED, PASSING


def test_a_failure_prints_its_causes_and_none_of_our_traceback(project):
    result = project.write(MIXED).run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        [
            "1 cause, 31 of 32 layers compared",
            "  1. validated  api_parameters  blocks.2.act  port.py:41",
            "FAILED test_it.py::test_wrong - 1 cause, 31 of 32 layers compared",
            "run *: 2 fail, 1 pass",
            "  2 tests  validated  api_parameters  port.py:41",
        ]
    )
    result.stdout.no_fnmatch_line("*AccuracyError*")
    assert result.outlines[-2] == f"report: {project.out / 'report.html'}"
    assert list(project.verdicts().items()) == [
        ("test_wrong", "fail"),
        ("test_right", "pass"),
        ("test_also_wrong", "fail"),
    ]
    assert project.tests()["test_wrong"]["checks"][0]["files"] == ["repro/gelu.py"]
    assert (project.out / "repro/gelu.py").read_text() == "print('gelu')\n"


def test_no_test_reads_pass_unless_it_compared_and_pytest_passed_it(project):
    project.write("""
        @pytest.fixture
        def bad_setup(): raise OSError("no data")

        @pytest.fixture
        def bad_teardown():
            yield
            raise OSError("cannot close")

        @pytest.mark.accuracy
        def test_never_compared(accuracy): pass

        @pytest.mark.accuracy
        def test_without_the_fixture(): pass

        def test_setup(bad_setup, accuracy): pass

        def test_teardown(bad_teardown, accuracy): hand_in(accuracy, passing())

        def test_raises_later(accuracy):
            hand_in(accuracy, passing())
            raise KeyError("half an emoji: \\ud83d")

        def test_asserts_later(accuracy):
            assert hand_in(accuracy, passing()).compared == 0

        @pytest.mark.xfail(strict=True)
        def test_strict(accuracy): hand_in(accuracy, passing())

        def test_cannot_travel(accuracy):
            result = passing()
            result.notes = [object()]
            hand_in(accuracy, result)
    """).run().assert_outcomes(passed=1, failed=6, errors=2)
    verdicts = project.verdicts()
    assert verdicts.pop("test_asserts_later") == "fail"
    assert len(verdicts) == 7
    assert set(verdicts.values()) == {"error"}
    messages = {name: test["problem"]["message"] for name, test in project.tests().items()}
    assert "compared nothing" in messages["test_never_compared"]
    assert messages["test_teardown"] == "The test raised in its teardown: OSError: cannot close"


def test_a_failure_that_the_test_expects_keeps_its_verdict_and_blocks_nothing(project):
    result = project.write("""
        @pytest.mark.xfail
        def test_known(accuracy): hand_in(accuracy, failing())

        def test_caught(accuracy):
            with pytest.raises(AssertionError):
                hand_in(accuracy, failing())
    """).run("--accuracy-baseline=torch")
    assert result.ret == 0
    assert [(t["verdict"], t["expected"]) for t in project.tests().values()] == [("fail", True)] * 2


def test_numpy_values_and_nan_leave_strict_json(project):
    project.write("""
        import numpy as np

        def test_it(accuracy):
            result = passing()
            result.remaining_gap, result.compared = np.float32("nan"), np.int64(3)
            hand_in(accuracy, result)
    """).run()
    (check,) = project.tests()["test_it"]["checks"]
    assert (check["remaining_gap"], check["compared"]) == (None, 3)


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_each_subtest_counts_once(project):
    project.write("""
        def test_it(accuracy, subtests):
            for result in (failing(), passing()):
                with subtests.test():
                    hand_in(accuracy, result)
    """).run()
    test = project.tests()["test_it"]
    assert [check["verdict"] for check in test["checks"]] == ["fail", "pass"]
    assert (test["verdict"], test["expected"]) == ("fail", False)


SKIPPING = """
    def test_other_framework(accuracy):
        result = passing()
        result.verdict, result.headline = "skip", "The baseline is not a torch model."
        hand_in(accuracy, result)

    @pytest.mark.skip(reason="too slow")
    def test_skipped(accuracy): pass

    def test_unrelated(): pass
"""


def test_a_skip_keeps_its_reason(project):
    result = project.write(SKIPPING).run("-rs")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["SKIPPED*test_it.py:*The baseline is not a torch model."])
    reasons = [(test["verdict"], test["skip_reason"]) for test in project.tests().values()]
    assert reasons == [("skip", "The baseline is not a torch model."), ("skip", "too slow")]


@pytest.mark.parametrize("more", ["-q", "-kunrelated", "--no-summary"])
def test_a_flag_with_nothing_compared_fails_the_run(project, more):
    result = project.write(SKIPPING).run("--accuracy-baseline=torch", more)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: Nothing was compared*--accuracy-baseline=torch*"])
    assert "Nothing was compared" in project.report()["run"]["problems"][0]


def test_the_recorded_command_repeats_one_test_and_holds_no_secret(project):
    project.pytester.makeconftest('def pytest_addoption(parser): parser.addoption("--hf-token")')
    project.write(PASSING).run(
        "--accuracy-target=torch", "--hf-token=s3cret", "--hf-token", "s3cret"
    )
    command = project.tests()["test_right"]["command"]
    assert command == "pytest test_it.py::test_right --accuracy-target=torch"
    assert not any(b"s3cret" in file.read_bytes() for file in project.out.rglob("*.*"))


def test_the_recorded_command_keeps_the_flags_that_decide_what_is_checked(project, monkeypatch):
    project.pytester.makeini("[pytest]")
    project.write(PASSING)
    monkeypatch.chdir(project.pytester.mkdir("below"))
    project.run("..", "--accuracy-recordings=mine", "--accuracy-each-operator")
    assert project.tests()["test_right"]["command"] == (
        "pytest test_it.py::test_right --accuracy-recordings=below/mine --accuracy-each-operator"
    )
    project.run("--accuracy-catalogue", "--accuracy-baseline=recorded")
    command = project.tests()["catalogue"]["command"]
    assert command == "pytest --accuracy-catalogue --accuracy-baseline=recorded"


def test_a_feature_can_change_the_report_and_fail_the_run(project):
    project.pytester.makeconftest("""
        from pytest_accuracy.errors import CannotCheck

        def pytest_accuracy_finished(report):
            report.files["extra.txt"] = report.tests[0].verdict
            raise CannotCheck("It went wrong.")
    """)
    assert project.write(PASSING).run().ret == 1
    assert (project.out / "extra.txt").read_text() == "pass"
    assert project.report()["run"]["problems"] == ["It went wrong."]
