"""Types in the edits of validated causes, and runs the plain models to see whether they agree."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from benchmarks.generated.pairs import Pair, written
from benchmarks.generated.plain_runs import results, results_in_float64
from benchmarks.generated.source import module_source
from benchmarks.generated.truth import SAME_AS_TWIN, differ
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.source.rewriting import rewrite


def advice(pair: Pair, causes: Sequence[RootCause]) -> str:
    """What came of it: `mended`, `not mended`, or why there was nothing to type in."""
    standing = [cause for cause in causes if cause.status != "refuted"]
    if not any(cause.status == "validated" for cause in standing):
        return "located" if any(cause.proof for cause in standing) else "suspected"
    if not all(cause.status == "validated" and cause.fix.edits for cause in standing):
        return "partly validated, or without an edit"
    program = pair.program
    source = module_source(program, "target", program.target_framework).encode()
    edits = [edit for cause in standing for edit in cause.fix.edits]
    if any(Path(edit.file).parent.name == Path(__file__).parent.name for edit in edits):
        return "validated in a helper that all the pairs share"
    with written(program, rewrite("target.py", source, edits).decode()) as mended:
        calls, baseline = program.inputs(), pair.builder("baseline", "torch")
        exact, rounded = results_in_float64(baseline, calls), results(baseline(), calls)
        try:
            build = mended.builder("target", program.target_framework)
            # In float32 a near-tie may go either way.
            is_torch = program.target_framework == "torch"
            actual = results_in_float64(build, calls) if is_torch else results(build(), calls)
        except Exception:
            return "not mended"
    return "not mended" if differ(exact, actual, rounded, calls, SAME_AS_TWIN) else "mended"
