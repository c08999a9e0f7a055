"""What an inspection beside the layer-wise comparison adds to its result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.results.causes import RootCause, shorten
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module


@dataclass
class Findings:
    causes: list[RootCause] = field(default_factory=list)
    """Any of these fails the check."""
    symptoms: list[Symptom] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    accepted: list[AcceptedGap] = field(default_factory=list)


def baseline_paths(measurement: Measurement, modules: list[Module]) -> list[str]:
    """For each of the target's modules, its partner, or else that of the nearest one around it."""
    partners = measurement.isolation.partners
    paths = {call.module: partners[call].call.module.path for call in partners}
    nearest = (next((paths[up] for up in m.lineage() if up in paths), "") for m in modules)
    return list(dict.fromkeys(nearest))


def forward_cause(
    measurement: Measurement,
    modules: list[Module],
    place: Place | None,
    is_validated: bool,
    summary: str,
    **fields: Any,
) -> RootCause:
    sources = Sources(measurement.sides.settings.root, set())
    source = sources.name(place) if place else None
    return RootCause(
        status="validated" if is_validated else "suspected",
        confidence=0.9 if is_validated else 0.5,
        stage="forward",
        signature=f"{fields['kind']}:{modules[0].type}:{source}",
        modules=baseline_paths(measurement, modules),
        target_modules=list(dict.fromkeys(module.path for module in modules)),
        source=source,
        sources=[source] if source else [],
        excerpt=sources.excerpt(place) if place else None,
        summary=shorten(summary),
        **fields,
    )
