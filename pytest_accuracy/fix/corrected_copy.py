"""A fix that is a checkpoint under the output folder. No file of the user's changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_accuracy.errors import Refusal
from pytest_accuracy.files.atomic import move_to_new
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import CorrectedCheckpoint, Fix
from pytest_accuracy.results.report import TestResult


class CorrectedCopy:
    """It is applied and undone as a patch is. Until then it is the draft that a test saved."""

    def __init__(
        self, checkpoint: CorrectedCheckpoint, tests: Sequence[TestResult], root: Path
    ) -> None:
        self.checkpoint, self.path = checkpoint, root / checkpoint.path
        self.with_cause = [test.nodeid for test in tests if checkpoint.path in _saved(test)]
        self.users = [
            test.nodeid
            for test in tests
            if test.nodeid in self.with_cause or checkpoint.replaces in _targets(test)
        ]
        """The tests whose target has the weights that it replaces."""
        self._is_new = False

    def apply(self) -> None:
        try:
            move_to_new(CorrectedCheckpoint.draft_of(self.path), self.path)
            self._is_new = True
        except FileExistsError:
            pass  # Its name holds a digest of its values, so an earlier run wrote the same.
        except OSError as error:
            name = self.checkpoint.path
            raise Refusal(say("fix.cannot_write", name=name, reason=error.strerror)) from None

    def undo(self) -> list[str]:
        if self._is_new:
            self.path.unlink(missing_ok=True)
        return []


def discard_drafts(folder: Path, tests: Sequence[TestResult], root: Path) -> None:
    """Afterwards a cause names a checkpoint only if that was verified, in this run or before."""
    for draft in folder.glob(CorrectedCheckpoint.draft_of(Path("*")).name):
        with suppress(OSError):
            draft.unlink()
    for fix in (each for test in tests for each in _fixes(test)):
        if fix.checkpoint and not (root / fix.checkpoint.path).exists():
            fix.checkpoint = None


def _fixes(test: TestResult) -> Iterator[Fix]:
    causes = [*test.root_causes, *(cause for check in test.checks for cause in check.root_causes)]
    return (cause.fix for cause in causes if cause.fix)


def _saved(test: TestResult) -> set[str]:
    return {fix.checkpoint.path for fix in _fixes(test) if fix.checkpoint}


def _targets(test: TestResult) -> set[str | None]:
    return {check.target.weights_hash for check in test.checks if check.target}
