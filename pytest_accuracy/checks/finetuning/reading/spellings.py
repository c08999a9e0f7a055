"""One class for a label however it is typed: "good", "GOOD" or "good."."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Mapping

# Not "+", "-" or "#": the grades A+ and A-, or C and C#, are different classes.
_AROUND = " .,;!。、\"'`“”‘’「」"


def plain(label: str) -> str:
    bare = unicodedata.normalize("NFKC", label).lstrip(_AROUND.replace(".", "")).rstrip(_AROUND)
    return " ".join(bare.casefold().split()) or label


def usual_spellings(counts: Mapping[str, float]) -> dict[str, str]:
    """The commonest spelling of each label, by its plain form."""
    usual: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: -counts[label]):
        usual.setdefault(plain(label), label)
    return usual


def merged(counts: Mapping[str, int]) -> dict[str, int]:
    usual, totals = usual_spellings(counts), Counter[str]()
    for label, size in counts.items():
        totals[usual[plain(label)]] += size
    return dict(totals)
