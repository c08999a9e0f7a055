"""Sorts names by the value of the numbers in them."""

from __future__ import annotations

import re


def natural_order(name: str) -> str:
    """A key under which step2 comes before step10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
