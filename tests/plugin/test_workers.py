"""Runs under pytest-xdist."""

import os
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.plugin.projects import MIXED

pytest.importorskip("xdist")

SERVER = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver

socketserver.execmodel = get_execmodel("main_thread_only")
server = socketserver.bind_and_listen(("127.0.0.1", 0), socketserver.execmodel)
print(server.getsockname()[1], flush=True)
socketserver.startserver(server)
"""


def test_two_workers_give_the_same_report_as_one_process(project):
    project.write(MIXED).run("--accuracy-out=serial")
    project.run("-n2").assert_outcomes(passed=2, failed=2)
    assert project.report()["tests"] == project.report("serial")["tests"]


def test_a_pass_on_one_worker_hides_no_failure_on_another(project):
    project.write("""
        def test_it(accuracy, worker_id):
            time.sleep(0.5 if worker_id == "gw1" else 0)
            hand_in(accuracy, passing() if worker_id == "gw1" else failing())
    """).run("-n2", "--dist=each").assert_outcomes(passed=1, failed=1)
    assert project.verdicts() == {"test_it": "fail"}


def test_the_command_of_a_test_in_a_group_finds_it(project):
    project.write("""
        @pytest.mark.xdist_group("device")
        @pytest.mark.parametrize("name", ["a@b"])
        def test_it(accuracy, name): hand_in(accuracy, passing())
    """).run("-n1", "--dist=loadgroup")
    (test,) = project.report()["tests"]
    project.run(*shlex.split(test["command"])[1:]).assert_outcomes(passed=1)


def test_a_dead_worker_is_an_error_in_every_report_and_the_rest_finish(project):
    pytest.importorskip("pytest_html")
    project.write("""
        @pytest.fixture
        def segfault(): os.kill(os.getpid(), signal.SIGSEGV)

        def test_dies(segfault, accuracy): pass
        def test_right(accuracy): hand_in(accuracy, passing())
    """)
    result = project.run_apart("-n1", "--html=pytest.html", "--junitxml=junit.xml")
    assert result.ret == 1
    assert project.verdicts() == {"test_dies": "error", "test_right": "pass"}
    for name in ("out/report.html", "out/report.md", "pytest.html", "junit.xml"):
        assert "worker process died" in (project.path / name).read_text(encoding="utf-8"), name
    assert "1 Failed" in (project.path / "pytest.html").read_text(encoding="utf-8")
    assert len(ElementTree.parse(project.path / "junit.xml").findall(".//testcase")) == 2


def test_a_worker_on_a_socket_needs_no_shared_folder(project, tmp_path):
    pytest.importorskip("pytest_html")
    project.pytester.makeini("[pytest]")
    project.write(MIXED)
    far = shutil.copytree(project.path, tmp_path / "far")
    with subprocess.Popen(
        [sys.executable, "-c", SERVER], cwd=far, stdout=subprocess.PIPE
    ) as server:
        try:
            gateway = f"socket=127.0.0.1:{int(server.stdout.readline())}//chdir={far}"
            result = project.run_apart("--dist=load", f"--tx={gateway}", "--html=pytest.html")
        finally:
            server.kill()
    result.assert_outcomes(passed=2, failed=2)
    assert (project.out / "repro/gelu.py").read_text() == "print('gelu')\n"
    assert "Error by layer" in (project.path / "pytest.html").read_text(encoding="utf-8")
    assert not (far / "out").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="counts cores as Linux does")
@pytest.mark.parametrize("chosen", [None, "7"])
def test_workers_share_the_cores_unless_the_user_chose(project, monkeypatch, chosen):
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    if chosen:
        monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    share = max(len(os.sched_getaffinity(0)) // 2, 1)
    project.write(f"""
        from threadpoolctl import threadpool_info

        def test_it(accuracy):
            assert os.environ["OMP_NUM_THREADS"] == "{chosen or share}"
            assert {chosen} or all(pool["num_threads"] == {share} for pool in threadpool_info())
    """).run("-n2").assert_outcomes(passed=1)


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_long_check_shows_its_progress(project, workers):
    result = project.write("""
        from pytest_accuracy.plugin.checking import checked_test

        def test_it(accuracy, monkeypatch):
            monkeypatch.setattr(checked_test, "PROGRESS_SECONDS", 1e9)
            accuracy._context.settings.progress("too early to tell")
            monkeypatch.setattr(checked_test, "PROGRESS_SECONDS", 0)
            accuracy._context.settings.progress("isolating")
    """).run(workers)
    result.stdout.fnmatch_lines(["  test_it.py::test_it: isolating (* s)*"])
    result.stdout.no_fnmatch_line("*too early*")
