"""The source files that a baseline runs, which a fix must leave alone."""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack
from types import FrameType

from pytest_accuracy.measuring.baseline import Baseline, LiveBaseline
from pytest_accuracy.measuring.walk import Walk


def files_run_by(baseline: Baseline) -> set[str]:
    """Costs a forward pass: a file of plain functions shows in no module and no call."""
    # A profiler that is running could not be put back.
    if not isinstance(baseline, LiveBaseline) or sys.getprofile() is not None:
        return baseline.files
    walk = _Profiled(baseline.model)
    with baseline.alone():
        walk.repeat(baseline.calls[0])
    return baseline.files | set(map(os.path.abspath, walk.files))


class _Profiled(Walk):
    def around(self, stack: ExitStack) -> None:
        self.files: set[str] = set()

        def note(frame: FrameType, _event: str, _argument: object) -> None:
            self.files.add(frame.f_code.co_filename)

        stack.callback(sys.setprofile, None)
        sys.setprofile(note)
