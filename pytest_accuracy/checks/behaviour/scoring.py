"""Scores each case's responses with its checks, built in or the user's."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from pytest_accuracy.checks.behaviour.built_in_checks import BUILT_IN, Judge
from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.wrapping import readings
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.crashes import call_users

UserCheck = Callable[[str, Mapping[str, Any]], Any]
_IMPLIED_BY = {
    "schema": "json_schema",
    "pattern": "pattern",
    "tools": "tool",
    "indent": "indentation",
    "prefix": "indentation",
    "tolerance": "numeric",
}


def with_checks(case: Case, default: str | None) -> Case:
    """A case that names no check gets the default, or those that its fields imply."""
    implied = dict.fromkeys(check for name, check in _IMPLIED_BY.items() if name in case.record)
    checks = case.checks or ((default,) if default else tuple(implied) or ("exact",))
    return replace(case, checks=checks, record={**case.record, "check": list(checks)})


class Scorer:
    """Built before any model runs, so that a faulty case costs no inference."""

    def __init__(self, cases: list[Case], own: Mapping[str, UserCheck]) -> None:
        self._own = own
        self._judges = {case: [self._judge(n, case) for n in case.checks] for case in cases}

    def fault(self, case: Case, response: str) -> str | None:
        return next(filter(None, (judge(response) for judge in self._judges[case])), None)

    def habit(self, case: Case, response: str) -> str | None:
        """The formatting without which this response would pass, if there is one."""
        passing = (habit for habit, text in readings(response, case) if not self.fault(case, text))
        return next(passing, None)

    def right_answer(self, case: Case) -> str | None:
        """A response that is known to pass. A pattern or a schema alone gives none."""
        answer = case.expected
        is_pattern = "pattern" in case.checks and "pattern" not in case.record
        return None if answer is None or is_pattern or self.fault(case, answer) else answer

    def _judge(self, name: str, case: Case) -> Judge:
        if name in self._own:
            return functools.partial(self._ask_user, name, case)
        if (check := BUILT_IN.get(name.lower().replace("-", "_"))) is None:
            known = ", ".join([*BUILT_IN, *self._own])
            raise CannotCheck(
                say("behaviour.unknown_check", place=case.place, name=name, known=known)
            )
        return check(case)

    def _ask_user(self, name: str, case: Case, response: str) -> str | None:
        passed = call_users(
            say("behaviour.the_check", name=name), None, self._own[name], response, case.record
        )
        # A string, a grade or (False, "why") is truthy, and would count as a pass.
        is_yes_or_no = isinstance(passed, Real | np.bool_) and passed in (0, 1)
        if not (is_yes_or_no or isinstance(passed, re.Match | None)):
            raise CannotCheck(say("behaviour.bad_check_result", name=name, passed=passed))
        return None if passed else say("behaviour.fails_check", name=name)
