"""The recordings that a run wrote or compared with."""

from __future__ import annotations

from pytest_accuracy.report.blocks import Badge, Name, Section, Table
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.report import Report


def overview(report: Report, t: Labels) -> list[Section]:
    uses = [check.recording for test in report.tests for check in test.checks if check.recording]
    if not uses:
        return []
    actions = {
        "compared": Badge(t("compared with"), "neutral"),
        "recorded": Badge(t("recorded"), "good"),
        "unchanged": Badge(t("unchanged"), "neutral"),
        "replaced": Badge(t("replaced"), "warn"),
    }
    table = Table(
        [t("Recording"), t("Use"), t("Changed since"), t("Needed a live baseline")],
        [
            [
                Name(use.interpreter or use.path),
                actions[use.action],
                " ".join(use.changes),
                " ".join(use.needed_live),
            ]
            for use in uses
        ],
    )
    is_routine = not any(use.changes or use.needed_live for use in uses)
    return [Section(t("Recordings"), [table], folded=is_routine)]
