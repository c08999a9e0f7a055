"""Frees what finished checks held."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_COLLECTIONS = 2.0
_seconds = 0.0


@contextmanager
def collected() -> Iterator[None]:
    """Calls and modules refer to each other, so their tensors wait for Python's collector.

    It goes by the count of objects, not their size, and would let gigabytes pile up. A collection
    takes about 0.2 s once a framework is loaded, so short checks share one.
    """
    global _seconds
    start = time.perf_counter()
    try:
        yield
    finally:
        _seconds += time.perf_counter() - start
        if _seconds > SECONDS_BETWEEN_COLLECTIONS:
            _seconds = 0.0
            gc.collect()
