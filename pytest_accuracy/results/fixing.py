"""The fix that a run proposed, and what came of it."""

from __future__ import annotations

from msgspec import Struct


class FixAttempt(Struct, kw_only=True):
    pass
