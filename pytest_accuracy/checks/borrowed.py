"""Says which stand-ins a check's verdict rests on."""

from __future__ import annotations

from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Check
from pytest_accuracy.runtimes import borrowing


class Borrowed:
    """It counts the fixtures and the runs up to the verdict, and not a diagnosis's experiments."""

    def __init__(self) -> None:
        self._used: dict[str, bool] | None = None

    def close(self) -> None:
        if self._used is None:
            self._used = borrowing.take_used()

    def add_to(self, result: Check) -> None:
        self.close()
        borrowing.take_used()
        used = sorted((self._used or {}).items())
        result.borrowed = [name for name, is_absent in used if not is_absent]
        if result.borrowed:
            result.warnings.append(say("warnings.borrowed", names=", ".join(result.borrowed)))
        if absent := [name for name, is_absent in used if is_absent]:
            result.warnings.append(say("warnings.absent", names=", ".join(absent)))
