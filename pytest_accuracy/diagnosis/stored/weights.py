"""Weights that are not the baseline's, where no model can be run to see what that does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pytest_accuracy.diagnosis.causes.weights import Mistake, mistake_of
from pytest_accuracy.pairing.links import Link, Links
from pytest_accuracy.recordings.summaries import Summarised
from pytest_accuracy.results.causes import Fix, RootCause, Status, shorten
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.runtimes.structure import Structure

MOST_SHOWN = 6


def weight_causes(
    gaps: Iterable[tuple[Link, float]],
    baseline: Structure,
    target: Structure,
    links: Links,
    status: Status,
) -> Iterator[RootCause]:
    """One cause for each kind of mistake, however many weights have it."""
    groups = defaultdict(list)
    for link, gap in gaps:
        if isinstance(link.target.value, Summarised):
            words = f"about {figure(gap)} from the baseline's {link.sources[0].path}"
            mistake = Mistake("changed", words, "Check that both sides load the same checkpoint.")
        else:
            mistake = mistake_of(link, baseline, target, links)
        groups[mistake.kind].append((link, gap, mistake))
    for kind, found in groups.items():
        first, _, mistake = found[0]
        more = f" So with {count(len(found) - 1, 'more weight')}." if len(found) > 1 else ""
        yield RootCause(
            status=status,
            confidence=0.9 if status == "validated" else 0.5,
            domain="config" if first.target.kind == "constant" else "checkpoint",
            stage="weights",
            kind=f"weight_{kind}",
            signature=f"weight_{kind}",
            modules=list(dict.fromkeys(s.owner.path for link, *_ in found for s in link.sources)),
            target_modules=list(dict.fromkeys(link.target.owner.path for link, *_ in found)),
            summary=shorten(f"{first.target.path} is {mistake.words}.{more}"),
            evidence=[
                f"{link.target.path} is {figure(gap)} from the baseline's "
                f"{', '.join(source.path for source in link.sources)} (paired by {link.method})."
                for link, gap, _ in found[:MOST_SHOWN]
            ],
            checks=["The stored values were compared. No model was run with them mended."],
            fix=Fix(hint=mistake.hint or f"Compute {first.target.name} as the baseline does."),
        )
