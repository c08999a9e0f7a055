"""Nothing changes without a yes: typed at a real terminal, or given in advance."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.fix.projects import FIX

pty = pytest.importorskip("pty")
QUESTION = b"[y/N] "
OLD, NEW = "EPS = 1e-2\n", "EPS = 1e-5\n"


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.screen = process, descriptor, b""

    def read_until(self, text):
        with suppress(OSError):  # The other end has closed.
            while text not in self.screen and select.select([self.descriptor], [], [], 300)[0]:
                if not (chunk := os.read(self.descriptor, 4096)):
                    break
                self.screen += chunk
        assert text in self.screen, self.screen.decode()

    def type(self, keys):
        os.write(self.descriptor, keys)


@contextmanager
def asked(port, *arguments):
    """Fix mode at a terminal, waiting for the answer. After the block it has ended."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pytest", "--accuracy-mode=fix", "--color=no", *arguments]
    process = subprocess.Popen(
        command,
        cwd=port.path,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        # A shell's background jobs ignore Ctrl-C, and hand that on to their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    terminal = Terminal(process, ours)
    try:
        terminal.read_until(QUESTION)
        yield terminal
        terminal.read_until(b"1 failed in")
        assert (process.wait(300), terminal.screen.count(QUESTION)) == (1, 1)
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_yes_under_xdist(port):
    pytest.importorskip("xdist")
    with asked(port.quick(), "-n1") as terminal:
        assert b"+EPS = 1e-5" in terminal.screen
        assert port.source == OLD
        terminal.type(b" Y\n")
    assert (port.source, port.fix["verification"]["outcome"]) == (NEW, "zero-gap")


@pytest.mark.parametrize("keys", [b"n\n", b"\n", b"\x04", None], ids=["n", "enter", "^D", "^C"])
@pytest.mark.sampled
def test_no(port, keys):
    with asked(port.quick()) as terminal:
        terminal.type(keys) if keys else terminal.process.send_signal(signal.SIGINT)
    assert (port.source, port.fix["status"]) == (OLD, "declined")
    assert "+EPS = 1e-5" in (port.out / "fix.patch").read_text(encoding="utf-8")


def test_a_file_that_changes_while_the_question_waits_is_refused(port):
    with asked(port.quick(), "-s") as terminal:
        (port.path / "port.py").write_text(OLD + "mine = 1\n", encoding="utf-8")
        terminal.type(b"yes\n")
    assert (port.source, port.fix["status"]) == (OLD + "mine = 1\n", "refused")
    assert "changed since the diagnosis" in port.fix["reason"]


def test_a_pipe_is_not_a_terminal(port):
    command = [sys.executable, "-m", "pytest", "--accuracy-mode=fix"]
    result = port.quick().pytester.run(*command, stdin=b"y\n")
    result.stdout.fnmatch_lines(["*no terminal*--accuracy-yes*", "*`git apply out/fix.patch`*"])
    assert (port.source, port.fix["status"]) == (OLD, "proposed")


def test_consent_alone_is_not_fix_mode(port):
    port.quick().run("--accuracy-yes").stdout.fnmatch_lines(["a fix for port.py is ready*"])
    assert (port.source, port.fix["status"]) == (OLD, "proposed")


def test_an_interrupted_run_changes_nothing(port):
    port.quick("def test_stop(): raise KeyboardInterrupt").run(*FIX, no_reraise_ctrlc=True)
    assert (port.source, port.fix["reason"]) == (OLD, "The run was interrupted.")
