"""What a check did with a recording in baselines/."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say

MOST_SHOWN = 8


class RecordingUse(Struct, kw_only=True):
    path: str
    """The manifest, relative to the project's root. Empty with an `interpreter`."""
    action: Literal["compared", "recorded", "replaced", "unchanged"]
    form: Literal["full", "compact"] = "full"
    changes: list[str] = []
    """What differs from the recording that was compared with, or that was replaced."""
    needed_live: list[str] = []
    """What a live baseline would have measured or tried, and a recording cannot."""
    interpreter: str | None = None
    """Under --accuracy-baseline-python, the Python that made the recording for this run."""

    def details(self) -> list[str]:
        """For a failure's text."""
        if self.action != "compared":
            return []
        origin, changed = (
            say("results.recorded_baseline", path=self.path),
            "results.since_recording",
        )
        if self.interpreter:
            origin = say("upgrades.baseline_ran_under", python=self.interpreter)
            changed = "upgrades.changed_from_baseline"
        return [
            origin,
            *(say(changed, change=each) for each in self.changes[:MOST_SHOWN]),
            *(say("results.needs_live_baseline", step=each) for each in self.needed_live),
        ]
