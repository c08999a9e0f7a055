"""Differences that were measured before, by framework version and device."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pytest_accuracy.catalogue.operators import read_section
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

GAPS = Path(__file__).with_name("gaps")


class KnownGaps(Struct, kw_only=True, forbid_unknown_fields=True):
    framework: str
    version: str
    device: str
    baseline: str = ""
    sizes: dict[str, dict[str, Annotated[float, Meta(gt=0, le=1)]]] = {}
    """By test, such as "tanh-mint-float32", and then by the gap's label."""
    crashes: dict[str, list[str]] = {}
    """By test, the families of inputs that end the process, and so are not run."""
    erratic: dict[str, list[str]] = {}
    """By test, the families on which the target is right in some runs and wrong in others."""


@cache
def read_gaps(path: Path) -> list[KnownGaps]:
    try:
        return msgspec.convert(read_section(path, "gaps") or [], list[KnownGaps])
    except msgspec.ValidationError as error:
        raise CannotCheck(say("catalogue.bad_gap", path=path, error=error)) from None


def ordinal(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version.partition("+")[0])[:3]]


def known_for(framework: str, version: str, device: str, own: Sequence[Path]) -> KnownGaps:
    """A new version is held to the last one measured. Another device starts with none."""
    merged = KnownGaps(framework=framework, version=version, device=device)
    for paths in (sorted(GAPS.glob("*.yaml")), own):
        for record in _latest(merged, (each for path in paths for each in read_gaps(path))):
            merged.sizes |= record.sizes
            merged.crashes |= record.crashes
            merged.erratic |= record.erratic
    return merged


def _latest(wanted: KnownGaps, records: Iterable[KnownGaps]) -> list[KnownGaps]:
    fitting = [
        record
        for record in records
        if record.framework.lower() == wanted.framework
        and record.device.lower() == wanted.device.lower()
        and ordinal(record.version) <= ordinal(wanted.version)
    ]
    latest = max((ordinal(record.version) for record in fitting), default=None)
    return [record for record in fitting if ordinal(record.version) == latest]
