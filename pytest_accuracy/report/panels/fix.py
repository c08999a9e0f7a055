"""The fix that the run proposed, and its verification."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.fixing import FixAttempt, Reading, Verification
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import figure

OUTCOME_TONES: dict[str, b.Tone] = {"zero-gap": "good", "reduced-gap": "warn", "unresolved": "bad"}


def overview(report: Report, t: Labels) -> list[b.Section]:
    if (attempt := report.fix) is None:
        return []
    facts: dict[str, b.Cell] = {t("Status"): _status(attempt, t)}
    if result := attempt.verification:
        facts[t("Verification")] = b.Badge(t(result.outcome), OUTCOME_TONES[result.outcome])
    if attempt.files:
        facts[t("File")] = b.Name(", ".join(attempt.files))
    facts[t("Tests with this cause")] = len(attempt.tests)
    reasons = {t("Cause"): attempt.cause, t("Expected effect"): attempt.expected_effect}
    blocks: list[b.Block] = [b.Facts(facts)]
    if attempt.reason:
        blocks.append(b.Text(attempt.reason))
    blocks.append(b.Bullets([f"{label}: {text}" for label, text in reasons.items() if text]))
    if attempt.diff:
        blocks.append(b.Code(attempt.diff, is_diff=True))
    if result:
        blocks.append(b.Section(t("Verification"), _verification(result, t)))
    if attempt.status == "applied":
        blocks.append(b.Text(t("The test results in this report are from before the edit.")))
    if attempt.next_steps[1:]:
        blocks.append(b.Section(t("Next actions"), [b.Bullets(attempt.next_steps, numbered=True)]))
    else:
        blocks += map(b.Text, attempt.next_steps)
    return [b.Section(f"{t('Fix')}: {attempt.summary}", blocks)]


def _status(attempt: FixAttempt, t: Labels) -> b.Badge:
    return {
        "proposed": b.Badge(t("proposed, not applied")),
        "declined": b.Badge(t("declined, not applied")),
        "by_hand": b.Badge(t("to be made by hand"), "warn"),
        "refused": b.Badge(t("refused"), "warn"),
        "applied": b.Badge(t("applied"), "good"),
        "written": b.Badge(t("corrected checkpoint written"), "good"),
        "rolled_back": b.Badge(t("rolled back"), "bad"),
    }[attempt.status]


def _verification(result: Verification, t: Labels) -> list[b.Block]:
    names = {
        "operator": t("Operator"),
        "module": t("Module"),
        "output": t("Whole output"),
        "first_loss": t("First loss"),
        "gradients": t("Gradients"),
        "update": t("One update"),
        "short_run": t("Short run"),
        "evaluation": t("Evaluation"),
    }
    rows: list[list[b.Cell]] = [
        [
            names[step.rung],
            _reading(step.before, t),
            _reading(step.after, t),
            next((each.limit for each in (step.after, step.before) if each), None),
        ]
        for step in result.ladder
    ]
    blocks: list[b.Block] = [b.Text(result.summary)]
    if rows:
        blocks.append(b.Table([t("Level"), t("Before"), t("After"), t("Limit")], rows))
    if result.regressions:
        blocks.append(b.Bullets(result.regressions))
    if result.not_run:
        blocks.append(
            b.Text(
                t("Not run: {levels}", levels=" · ".join(map(names.__getitem__, result.not_run)))
            )
        )
    if result.next_cause:
        blocks.append(b.Text(t("The next cause: {cause}", cause=result.next_cause)))
    return blocks


def _reading(reading: Reading | None, t: Labels) -> b.Cell:
    if reading is None:
        return t("not measured")
    size = t("not finite") if reading.error is None else figure(reading.error)
    return b.Badge(size, "good" if reading.within_limit else "bad")
