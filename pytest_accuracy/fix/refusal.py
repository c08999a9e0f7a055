"""The two ways in which a cause gets no patch."""

from __future__ import annotations

from pytest_accuracy.results.fixing import FixStatus


class NoSafeEdit(Exception):
    """Nothing forbids the change, but it takes a person. The message says why."""

    status: FixStatus = "by_hand"


class Refusal(NoSafeEdit):
    """An edit is known, and a rule forbids it."""

    status = "refused"
