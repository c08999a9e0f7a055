"""Whatever stops a run, the last reports stay whole and are not taken for this run's."""

import os
import shutil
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
        def test_stopped(accuracy):
            signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job has none.
            signal.raise_signal(signal.SIGINT)
        def test_never_started(accuracy): pass
    """).run_apart()
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["ERROR: The run stopped with 2 tests still to run."])
    assert project.report()["run"]["status"] == "interrupted"
    assert list(project.verdicts().values()) == ["pass", "error", "skip"]
    assert contents(project.out / "previous") == earlier


# The page is the only file that is larger, so the write fails midway, as on a full disk.
LIMIT_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


def fails_for_lack_of_space(project, earlier):
    pytest.importorskip("resource")
    result = project.run_apart()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: Cannot write the reports to *: File too large*"])
    result.stdout.no_fnmatch_line("report: *")
    assert contents(project.out / "previous") == earlier
    assert not list(project.out.rglob("*.tmp"))


def test_a_disk_that_is_full_from_the_start_leaves_no_report_in_place(project, earlier):
    project.pytester.makeconftest(LIMIT_FILES)
    fails_for_lack_of_space(project.write(PASSING), earlier)
    assert {name.parts[0] for name in contents(project.out)} == {"previous"}


def test_a_disk_that_fills_during_the_run_leaves_every_report_unfinished(project, earlier):
    project.write(f"{PASSING}\ndef test_fill(): {LIMIT_FILES}")
    fails_for_lack_of_space(project, earlier)
    for name in project.report()["artifacts"]:
        text = (project.out / name).read_text(encoding="utf-8")
        assert "unfinished" in text or "has not finished" in text


def test_a_disk_that_fills_while_recording_leaves_the_last_recording(project):
    pytest.importorskip("resource")
    pytest.importorskip("torch")
    source = """
        import resource, torch

        def test_it(accuracy):
            torch.manual_seed({seed})
            model, limits = torch.nn.Linear(256, 256), resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, ({most}, limits[1]))
            try:
                accuracy.using(baseline=model.eval()).compare(torch.randn(2, 256))
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    """
    project.write(source.format(seed=0, most="limits[0]")).run("--accuracy-record")
    recorded = contents(project.path / "baselines")
    result = project.write(source.format(seed=1, most=100_000)).run("--accuracy-record")
    result.stdout.fnmatch_lines(["Cannot write a recording *: File too large*"])
    assert (result.ret, contents(project.path / "baselines")) == (1, recorded)


@pytest.fixture
def unprivileged():
    """A prefix for a command that must obey permissions, which root does not."""
    if not hasattr(os, "geteuid"):
        pytest.skip("needs POSIX permissions")
    if os.geteuid():
        return []
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if not shutil.which("setpriv") or subprocess.call([*prefix, "true"]):
        pytest.skip("root cannot give up its privilege here")
    return prefix


def test_a_read_only_folder_fails_the_run_and_stays_whole(project, earlier, unprivileged):
    project.write(PASSING)
    folders = [project.out, *(each for each in project.out.rglob("*") if each.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    result = project.pytester.run(*unprivileged, sys.executable, "-m", "pytest")
    for folder in folders:
        folder.chmod(0o755)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: *Permission denied. Do not take a report there for*"])
    assert contents(project.out) == earlier


@pytest.mark.parametrize(
    "damage", ["", "[" * 100_000, '{"files": ["../test_it.py"]}'], ids=range(3)
)
def test_a_damaged_list_of_files_stops_no_run_and_deletes_nothing(project, earlier, damage):
    (project.out / "meta/files.json").write_text(damage)
    assert project.write(PASSING).run().ret == 0
    assert project.verdicts() == {"test_right": "pass"}
    assert (project.path / "test_it.py").exists()


@pytest.mark.parametrize(
    ("source", "verdict"), [("import absent", "error"), ("pytest.importorskip('absent')", "skip")]
)
def test_a_file_that_is_no_longer_collected_loses_its_old_verdicts(project, source, verdict):
    project.write(PASSING).run()
    project.write(source).run()
    assert project.verdicts() == {"test_it.py": verdict}


@pytest.mark.parametrize("argument", ["--collect-only", "--setup-plan", "--help"])
def test_a_run_that_only_lists_leaves_the_folder_alone(project, earlier, argument):
    project.run(argument)
    assert contents(project.out) == earlier


def test_a_run_of_other_tests_leaves_the_folder_alone_and_says_so(project, earlier):
    result = project.run("-kunrelated")
    result.stdout.fnmatch_lines(["No accuracy test ran: the reports in out/ are older."])
    assert contents(project.out) == earlier


@pytest.mark.parametrize(
    "argument",
    ["--hf-token=s3cret", "--accuracy-mode=fx", "--accuracy-lang=fr", "absent.py", "-kabsent"],
)
def test_a_run_that_reaches_no_test_takes_the_place_of_the_last(project, earlier, argument):
    for _ in range(2):
        assert project.run(argument).ret in (4, 5)
    report = project.report()
    assert report["tests"] == [] and "before it checked anything" in report["run"]["problems"][0]
    assert "s3cret" not in str(report)
    assert contents(project.out / "previous") == earlier


def test_a_conftest_that_cannot_be_imported_leaves_no_old_report_in_the_chosen_folder(project):
    project.pytester.makeini("[pytest]\naddopts = --accuracy-out=elsewhere")
    project.write(PASSING).run()
    project.pytester.makeconftest("import absent")
    assert project.run().ret == pytest.ExitCode.USAGE_ERROR
    assert project.verdicts("elsewhere") == {}
    assert project.verdicts("elsewhere/previous") == {"test_right": "pass"}


def test_a_usage_error_makes_no_folder(project):
    assert project.run("--absent").ret == pytest.ExitCode.USAGE_ERROR
    assert not project.out.exists()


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
