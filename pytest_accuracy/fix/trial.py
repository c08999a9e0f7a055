"""Applies a patch on probation: it stays only if a second run of the tests speaks for it."""

from __future__ import annotations

from collections.abc import Callable

from pytest_accuracy.errors import CannotCheck, Refusal
from pytest_accuracy.fix.patch import Patch
from pytest_accuracy.fix.runs import Results
from pytest_accuracy.fix.verification import verify
from pytest_accuracy.messages import say
from pytest_accuracy.results.fixing import FixAttempt, Verification


def try_out(
    attempt: FixAttempt, patch: Patch, before: Results, rerun: Callable[[], Results]
) -> None:
    """Fills in `attempt`. `rerun` raises CannotCheck if the tests gave no results."""
    is_kept = False
    try:
        patch.apply()
        attempt.verification = verify(attempt, before, rerun())
        is_kept = not attempt.verification.regressions
        if is_kept:
            attempt.status = "applied"
        else:
            attempt.status, attempt.reason = "rolled_back", attempt.verification.regressions[0]
    except Refusal as refusal:
        attempt.status, attempt.reason = "refused", str(refusal)
    except (CannotCheck, KeyboardInterrupt) as error:
        attempt.status = "rolled_back"
        attempt.reason = str(error) or say("fix.interrupted")
        attempt.verification = Verification.without_results()
    finally:
        if not is_kept and (stuck := patch.undo()):
            attempt.status = "applied"
            attempt.reason += say("fix.not_taken_back", stuck=", ".join(stuck))
