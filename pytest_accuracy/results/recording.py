"""What a check did with a recording in baselines/."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say

MOST_SHOWN = 8


class RecordingUse(Struct, kw_only=True):
    path: str
    """The manifest, relative to the project's root."""
    action: Literal["compared", "recorded", "replaced", "unchanged"]
    form: Literal["full", "compact"] = "full"
    changes: list[str] = []
    """What differs from the recording that was compared with, or that was replaced."""
    needed_live: list[str] = []
    """What a live baseline would have measured or tried, and a recording cannot."""

    def details(self) -> list[str]:
        """For a failure's text."""
        if self.action != "compared":
            return []
        return [
            say("results.recorded_baseline", path=self.path),
            *(say("results.since_recording", change=each) for each in self.changes[:MOST_SHOWN]),
            *(say("results.needs_live_baseline", step=each) for each in self.needed_live),
        ]
