"""The ways in which a check, an experiment or a fix cannot go on."""

from __future__ import annotations

from typing import Literal


class Explained(Exception):
    """Its text may go into a report."""

    def __str__(self) -> str:
        """The message itself, which knows its translations, and not a plain copy of it."""
        is_text = len(self.args) == 1 and isinstance(self.args[0], str)
        return self.args[0] if is_text else super().__str__()


class CannotCheck(Explained):
    """The check could not run. The message names the cause and the next step."""


class ModelCrashed(CannotCheck):
    """The user's code raised, which is not an accuracy fault."""

    def __init__(self, message: str, *, side: str, module: str | None, traceback: str) -> None:
        super().__init__(message)
        self.side = side
        self.module = module
        self.traceback = traceback


class NotApplicable(Explained):
    """The check is about another runtime than the one asked for, so it is skipped."""


class CannotChange(CannotCheck):
    """A change that an experiment asks for cannot be made."""


class OurBug(BaseException):
    """This package raised while the user's code was running. Its cause is that exception.

    It does not derive from Exception, so no `except Exception` can blame it on the model.
    """


class NoSafeEdit(Explained):
    """No rule forbids the change, but a person has to make it. The message says why."""

    status: Literal["by_hand", "refused"] = "by_hand"


class Refusal(NoSafeEdit):
    """An edit is known, and a rule forbids it."""

    status = "refused"
