"""Words the four steps for a model's wrong operator, whose experiments have been run already.

The steps are arguments, a repro, the `mint` twin, and last a rewrite.
"""

from __future__ import annotations

from pytest_accuracy.results.causes import TriageStep


def closed_by_arguments(change: str) -> list[TriageStep]:
    return [
        TriageStep(step="arguments", outcome="closed", detail=f"{change} closes the gap."),
        TriageStep(step="repro", outcome="not_needed", detail="An argument is enough."),
        TriageStep(step="mint", outcome="not_needed", detail="An argument is enough."),
        TriageStep(step="rewrite", outcome="not_needed", detail="An argument is enough."),
    ]


def of_kernel(repro: str, mint: TriageStep) -> list[TriageStep]:
    rewrite = TriageStep(
        step="rewrite",
        outcome="untested",
        detail="Only if the gap matters: compute it in a wider type, or from smaller operators.",
    )
    if mint.outcome == "closed":
        rewrite = TriageStep(step="rewrite", outcome="not_needed", detail="The twin is enough.")
    return [
        TriageStep(step="arguments", outcome="open", detail="No argument's value closes the gap."),
        TriageStep(step="repro", outcome="closed", detail=repro),
        mint,
        rewrite,
    ]
