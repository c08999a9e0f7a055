"""Users' text on its way to a terminal or a CI log."""

from __future__ import annotations

import re

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# A CI runner obeys a line that starts with "::", and "##[" anywhere.
COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso\[)", re.MULTILINE)


def printable(text: str) -> str:
    """Text that can neither move the cursor nor give a CI runner an order."""
    text = UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return COMMAND.sub(r"\g<0> ", text)
