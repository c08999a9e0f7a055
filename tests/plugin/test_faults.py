"""Whatever stops a run, the last reports stay whole and are not taken for this run's."""

import errno
import os
import subprocess
import sys

import pytest

from tests.plugin.projects import MIXED, PASSING


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != ".lock"]
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.fixture
def earlier(project):
    project.write(MIXED).run()
    return contents(project.out)


def test_a_new_run_moves_its_own_old_files_and_no_others(project, earlier):
    (project.out / "model.ckpt").write_text("the user's")
    project.write(PASSING).run()
    assert contents(project.out / "previous") == earlier
    assert not (project.out / "repro/gelu.py").exists()
    project.run()
    assert not (project.out / "previous/repro/gelu.py").exists()
    assert (project.out / "model.ckpt").read_text() == "the user's"


def test_a_killed_run_leaves_a_report_that_says_so(project, earlier):
    project.write("def test_right(accuracy): os.kill(os.getpid(), signal.SIGKILL)")
    for _ in range(2):
        assert project.run_apart().ret != 0
    assert project.report()["run"]["status"] == "unfinished"
    assert project.verdicts() == {"test_right": "error"}
    for name in ("report.html", "report.md"):
        assert "This run has not finished" in (project.out / name).read_text(encoding="utf-8")
    assert contents(project.out / "previous") == earlier


def test_ctrl_c_reports_what_had_finished(project, earlier):
    result = project.write(f"""
        {PASSING}
        def test_stopped(accuracy): raise KeyboardInterrupt
        def test_never_started(accuracy): pass
    """).run(no_reraise_ctrlc=True)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["ERROR: The run stopped with 2 tests to go."])
    assert project.report()["run"]["status"] == "interrupted"
    assert list(project.verdicts().values()) == ["pass", "error", "skip"]
    assert contents(project.out / "previous") == earlier


def test_a_full_disk_fails_the_run_and_loses_nothing(project, earlier, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    result = project.write(PASSING).run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: Cannot write the reports to *: No space left on device*"])
    result.stdout.no_fnmatch_line("report: *")
    assert contents(project.out) == {"previous" / name: data for name, data in earlier.items()}


def test_a_folder_that_refuses_writes_fails_the_run(project, earlier, monkeypatch):
    real_open = os.open

    # Permissions would not stop root, whom many CI containers run as.
    def read_only(path, *arguments, **keywords):
        if str(project.out) in str(path):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return real_open(path, *arguments, **keywords)

    monkeypatch.setattr(os, "open", read_only)
    result = project.write(PASSING).run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: *Read-only file system. Do not take a report there for*"])
    assert contents(project.out) == earlier


@pytest.mark.parametrize(
    ("source", "verdict"), [("import absent", "error"), ("pytest.importorskip('absent')", "skip")]
)
def test_a_file_that_is_no_longer_collected_loses_its_old_verdicts(project, source, verdict):
    project.write(PASSING).run()
    project.write(source).run()
    assert project.verdicts() == {"test_it.py": verdict}


@pytest.mark.parametrize("argument", ["--collect-only", "--setup-plan", "-kunrelated"])
def test_a_run_that_checks_nothing_leaves_the_folder_alone(project, earlier, argument):
    project.run(argument).stdout.no_fnmatch_line("report: *")
    assert contents(project.out) == earlier


def test_two_runs_at_once_each_leave_a_whole_set_of_files(project):
    for name, other, result in (("a", "b", "passing"), ("b", "a", "failing")):
        source = f"""
            def test_{name}(accuracy):
                open("{name}.ready", "w").close()
                while not os.path.exists("{other}.ready"):
                    time.sleep(0.01)
                hand_in(accuracy, {result}())
        """
        project.write(source, f"test_{name}.py")
    command = [sys.executable, "-m", "pytest", "-pno:cacheprovider"]
    runs = [subprocess.Popen([*command, f"test_{name}.py"]) for name in "ab"]
    try:
        assert [run.wait(300) for run in runs] == [0, 1]
    finally:
        for run in runs:
            run.kill()
    folders = ("out", "out/previous")
    assert project.verdicts(folders[0]) | project.verdicts(folders[1]) == {
        "test_a": "pass",
        "test_b": "fail",
    }
    for folder in folders:
        report = project.report(folder)
        for name in set(report["artifacts"]) - {"repro/gelu.py"}:
            assert report["run"]["id"].encode() in (project.path / folder / name).read_bytes()
