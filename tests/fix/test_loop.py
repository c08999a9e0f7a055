"""From the proposal to the verdict on it, with a second pytest process."""

import json
import subprocess
import sys

import pytest

from tests.fix.projects import FIX
from tests.plugin.projects import PASSING

OLD, NEW = "EPS = 1e-2\n", "EPS = 1e-5\n"


def test_the_second_run_repeats_the_first_and_leaves_its_files_alone(port, monkeypatch):
    pytest.importorskip("pytest_html")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(port.path / "summary.md"))
    port.quick("def test_never_reached(): open('reached', 'w')")
    (port.path / "deep").mkdir()
    monkeypatch.chdir(port.path / "deep")
    outputs = ["--junitxml=junit.xml", "--html=rows.html", "--accuracy-out=../out"]

    result = port.run(*FIX, "-x", "-Werror", *outputs, "--", "../test_port.py")

    assert (result.ret, port.source, port.verdicts()) == (1, NEW, {"test_port": "fail"})
    assert port.fix["verification"]["tests_run"] == 1
    assert not (port.path / "deep/reached").exists()
    result.stdout.fnmatch_lines(["fix applied: *", "*zero-gap*", "*not run: operator, first loss*"])
    assert "confirmed" not in result.stdout.str()
    for name in ("out/report.html", "out/report.md", "deep/rows.html", "summary.md"):
        text = (port.path / name).read_text(encoding="utf-8")
        assert "+EPS = 1e-5" in text and "zero-gap" in text and "To confirm the fix" in text
    assert (port.path / "summary.md").read_text(encoding="utf-8").count("Accuracy report") == 1
    junit = (port.path / "deep/junit.xml").read_text(encoding="utf-8")
    assert 'name="accuracy_fix_outcome" value="zero-gap"' in junit and 'failures="1"' in junit
    assert json.loads((port.out / "meta/root-causes.json").read_bytes())["fix"] == port.fix

    subprocess.run(["git", "apply", "-R", "out/fix.patch"], cwd=port.path, check=True)
    assert port.source == OLD


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("def test_plain(): assert port.EPS == 1e-2", "test_plain passed before, and does not now"),
        ("def test_plain(): port.EPS == 1e-2 or os._exit(0)", "ended early"),
    ],
)
def test_a_fix_that_breaks_a_test_is_rolled_back(port, test, reason):
    port.quick(test).run(*FIX).stdout.fnmatch_lines(["fix rolled back: *", f"*{reason}*"])
    assert (port.source, port.fix["status"]) == (OLD, "rolled_back")
    assert port.fix["verification"]["outcome"] == "unresolved"
    assert "test session starts" in (port.out / "fix-verification.log").read_text(encoding="utf-8")


def test_an_interrupted_verification_is_rolled_back(port, monkeypatch):
    def interrupted(*_):
        assert port.source == NEW and (port.out / "fix.patch").exists()
        raise KeyboardInterrupt

    monkeypatch.setattr("pytest_accuracy.plugin.fix_mode.steps.rerun", interrupted)
    port.quick().run(*FIX)
    assert (port.source, port.fix["status"]) == (OLD, "rolled_back")


def test_a_run_that_is_killed_while_it_verifies_says_how_to_undo_the_edit(port):
    port.quick("""
        def test_kill_the_first_run_from_the_second():
            first = int(os.environ.setdefault("FIRST_RUN", str(os.getpid())))
            if first != os.getpid():
                os.kill(first, signal.SIGKILL)
    """)
    assert port.run_apart(*FIX).ret != 0
    (problem,) = port.report()["run"]["problems"]
    assert "`git apply -R out/fix.patch` undoes it" in problem
    assert (port.source, port.verdicts()) == (NEW, {"test_port": "fail"})
    port.run("test_port.py::test_port")
    assert not (port.out / "fix.patch").exists()
    subprocess.run(["git", "apply", "-R", "out/previous/fix.patch"], cwd=port.path, check=True)
    assert port.source == OLD


def test_a_crash_while_python_shuts_down_costs_no_verification(port):
    port.quick("def test_plain(): port.EPS == 1e-2 or __import__('atexit').register(os._exit, 139)")
    port.run(*FIX)
    assert (port.source, port.fix["verification"]["outcome"]) == (NEW, "zero-gap")


def test_the_second_run_imports_from_the_same_folders(port, monkeypatch, tmp_path):
    """As the `pytest` command, this script does not import from the working folder."""
    (tmp_path / "start.py").write_text("import pytest\nraise SystemExit(pytest.main())")
    port.quick()
    monkeypatch.chdir(port.pytester.mkdir("clones"))
    (port.path / "clones/msgspec.py").write_text("raise ImportError('not the installed one')")
    subprocess.run([sys.executable, tmp_path / "start.py", *FIX, "../test_port.py"], check=False)
    assert (port.source, port.fix["status"]) == (NEW, "applied")


def test_a_rank_edits_nothing(port, monkeypatch):
    for name, value in {"LOCAL_RANK": "0", "RANK": "0", "WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    result = port.quick().run(*FIX, "-oaccuracy_rank_wait=0")
    result.stdout.fnmatch_lines(["*none can verify*", "*`git apply out/rank-0/fix.patch`*"])
    assert port.source == OLD


def test_diagnose_mode_shows_the_same_diff_in_the_readers_language(port):
    port.quick().run("--accuracy-mode=fix")
    offered = port.fix["diff"]
    port.run("--accuracy-lang=zh-TW")
    assert port.fix["diff"] == offered == (port.out / "fix.patch").read_text(encoding="utf-8")
    page = (port.out / "report.html").read_text(encoding="utf-8")
    assert "已提出，尚未套用" in page and "+EPS = 1e-5" in page
    assert port.source == OLD


def test_with_nothing_to_fix_no_old_patch_stays(port):
    port.quick().run()
    result = port.write(PASSING).run(*FIX, "test_it.py")
    result.stdout.fnmatch_lines(["no fix: nothing failed"])
    assert (result.ret, port.fix, (port.out / "fix.patch").exists()) == (0, None, False)
