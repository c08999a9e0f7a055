"""The ways in which a check ends without a comparison."""

from __future__ import annotations


class CannotCheck(Exception):
    """The check could not run. The message names the cause and the next step."""


class ModelCrashed(CannotCheck):
    """The user's code raised, which is not an accuracy fault."""

    def __init__(self, message: str, *, side: str, module: str | None, traceback: str) -> None:
        super().__init__(message)
        self.side = side
        self.module = module
        self.traceback = traceback


class NotApplicable(Exception):
    """The check is about another runtime than the one asked for, so it is skipped."""
