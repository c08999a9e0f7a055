"""The pytest process under the baseline's interpreter. One serves all of this process's tests."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import msgspec
import pytest

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.files.atomic import write_atomically
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import with_translations
from pytest_accuracy.plugin import repeating
from pytest_accuracy.plugin.interpreter import protocol
from pytest_accuracy.plugin.interpreter.protocol import Answer, Request
from pytest_accuracy.plugin.options import shown
from pytest_accuracy.runtimes.ranks import current_rank

# It prints a line for each step that works. Any Python can run it.
PROBE = """\
print("accuracy: python")
import pytest_accuracy.plugin
from importlib.metadata import version
version("pytest-accuracy")
print("accuracy: installed")
from pytest_accuracy.plugin.interpreter.protocol import VERSION
print("accuracy: protocol " + VERSION + ".")
"""
PROBE_SECONDS, POLL_SECONDS, EXIT_SECONDS = 120, 0.02, 30
LOG, LONGEST_LOG = "output.log", 4000
# They describe this interpreter or this worker, and would mislead the other.
NOT_INHERITED = ("PYTHONHOME", "PYTEST_XDIST_", "PYTEST_CURRENT_TEST", "COV_CORE_")


class BaselineProcess:
    def __init__(self, config: pytest.Config, python: Path) -> None:
        self._config, self._python = config, python
        self.name = shown(python, config.rootpath)
        self.folder = Path(mkdtemp(prefix="accuracy-baseline-"))
        self._process: subprocess.Popen[bytes] | None = None
        # As it is now, before a test has patched it.
        inherited = repeating.environment().items()
        self._environment = {k: v for k, v in inherited if not k.startswith(NOT_INHERITED)}

    def require_usable(self) -> None:
        """Raises UsageError, so that a wrong path is one error and not one for each test."""
        if current_rank():
            raise pytest.UsageError(say("upgrades.under_launcher"))
        if not self._python.is_file():
            raise pytest.UsageError(say("upgrades.no_interpreter", python=self._python))
        try:
            output = subprocess.run(
                [self._python, "-u", "-c", PROBE],
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=PROBE_SECONDS,
                check=False,
            ).stdout.decode(errors="replace")
        except (OSError, subprocess.TimeoutExpired) as error:
            reason = getattr(error, "strerror", say("upgrades.no_answer", seconds=PROBE_SECONDS))
            raise pytest.UsageError(
                say("upgrades.not_python", python=self.name, reason=reason)
            ) from None
        for printed, kind in (
            ("python", "upgrades.not_python"),
            ("installed", "upgrades.lacks_plugin"),
            (f"protocol {protocol.VERSION}.", "upgrades.other_release"),
        ):
            if f"accuracy: {printed}" not in output:
                raise pytest.UsageError(say(kind, python=self.name, reason=_last_line(output)))

    def record(self, item: pytest.Item, progress: Callable[[str], None]) -> CannotCheck:
        """Has the test recorded. Returns the error for any recording that is then missing."""
        answer, step = self.folder / protocol.ANSWER, say("upgrades.running", python=self.name)
        for old in (answer, *(self.folder / protocol.RECORDINGS).rglob("*.yaml")):
            old.unlink(missing_ok=True)
        write_atomically(self.folder / protocol.REQUEST, msgspec.json.encode(Request.of(item)))
        if self._process is None or self._process.poll() is not None:
            self._end(seconds=0)
            self._process = self._start(item.session)
        try:
            while not answer.exists() and self._process.poll() is None:
                progress(step)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(POLL_SECONDS)
        except BaseException:  # After a timeout, it must not answer the next test with this one.
            self._end(seconds=0)
            raise
        if answer.exists():
            ended = msgspec.json.decode(answer.read_bytes(), type=Answer)
            return self._error(with_translations(ended, ended.translations))
        log = (self.folder / LOG).read_text("utf-8", "replace").strip()[-LONGEST_LOG:]
        if "while loading conftest" in log:  # That is before any plugin can answer.
            return self._error(Answer.of_import_error(log))
        message = say("upgrades.died", python=self.name, status=self._process.returncode)
        return ModelCrashed(message, side="baseline", module=None, traceback=log)

    def stop(self) -> None:
        self._end(EXIT_SECONDS)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, session: pytest.Session) -> subprocess.Popen[bytes]:
        config = self._config
        files = list(dict.fromkeys(str(item.path) for item in session.items))
        start = protocol.Start(files, config.getini("markers"))
        write_atomically(self.folder / protocol.START, msgspec.json.encode(start))
        options = [
            f"--accuracy-out={self.folder}",
            f"--rootdir={config.rootpath}",
            f"--override-ini=cache_dir={self.folder / 'cache'}",
            "--override-ini=required_plugins=",
            "--override-ini=accuracy_baseline_python=",
            "-Wignore::pytest.PytestConfigWarning",
            # Each would write over what this process writes.
            *("-p", "no:pytest_cov", "-p", "no:pytest_accuracy.plugin.fix_mode.rerun"),
        ]
        with (self.folder / LOG).open("wb") as log:
            return subprocess.Popen(
                repeating.command(config, str(self._python), f"{__package__}.serving", *options),
                cwd=config.invocation_params.dir,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def _end(self, seconds: float) -> None:
        """The end of its input tells it to tear its fixtures down and exit."""
        if process := self._process:
            self._process = None
            try:
                process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _error(self, answer: Answer) -> CannotCheck:
        kind = {
            "ran": "upgrades.check_not_reached",
            "failed": "upgrades.failed_there",
            "skipped": "upgrades.skipped_there",
            "not_imported": "upgrades.not_imported",
            "not_found": "upgrades.no_such_test",
        }[answer.outcome]
        message = say(kind, python=self.name, reason=answer.message)
        return ModelCrashed(
            message, side="baseline", module=answer.module, traceback=answer.traceback
        )


def _last_line(output: str) -> str:
    lines = (line for line in output.splitlines()[::-1] if line.strip())
    found = next(lines, say("upgrades.no_output"))
    return found.removeprefix("accuracy: ").strip().rstrip(".")[:300]
