"""Whether "1,234" has a decimal comma, as far as the other numbers of its file tell."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property

_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}%?")
_SURELY_DECIMAL = re.compile(r"[+-]?\d+,\d+(e[+-]?\d+)?%?", re.I)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


class DecimalCommas:
    def __init__(self, texts: Callable[[], Iterable[str]]) -> None:
        """`texts` gives the file's cells. It is called only once a number is in doubt."""
        self._texts = texts

    @cached_property
    def _are_used(self) -> bool:
        with_comma = (text for text in self._texts() if "," in text)
        return any(_SURELY_DECIMAL.fullmatch(t) and not _AMBIGUOUS.fullmatch(t) for t in with_comma)

    def settle(self, text: str) -> str:
        """With a decimal point if the file has decimal commas, and otherwise as it was."""
        is_decimal = "," in text and _AMBIGUOUS.fullmatch(text) and self._are_used
        return text.replace(",", ".") if is_decimal else text

    def settle_count(self, text: str) -> str:
        """A count has no decimals, so whichever mark the file does not use for them groups it."""
        if not _GROUPED.fullmatch(text):
            return text
        return self.settle(text.replace("." if self._are_used else ",", ""))
