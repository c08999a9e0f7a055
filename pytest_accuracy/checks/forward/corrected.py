"""In fix mode: the target's checkpoint, with the weights that were proven wrong mended.

It is saved here because only this process has the model. Fix mode verifies it, or deletes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import changes_of
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.recordings.foreign.checkpoints import read_file
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.runtimes.live.checkpoints import checkpoints_of, loaded
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces.changes import LoadWeights


def save_corrected(
    lab: Lab, sides: Sides, findings: Sequence[Finding], causes: Sequence[RootCause]
) -> None:
    folder = lab.settings.corrected_checkpoints
    mending = [each.hypothesis for each in findings if _only_loads_weights(each)]
    # With borrowed weights, the target's own checkpoint was never tried.
    if not (folder and mending and sides.settings.weights == "check"):
        return
    changes = [each for each in changes_of(mending) if isinstance(each, LoadWeights)]
    kinds = {each.kind for each in mending}
    with lab.catching():
        checkpoint = sides.target.save_corrected(changes, folder, lab.settings.root)
        for cause in causes:
            if cause.fix and cause.proof == "fix" and cause.kind in kinds and not cause.fix.edits:
                cause.fix.checkpoint = checkpoint


def loaded_where_it_fits(
    path: Path, memory_mb: float, model: Model
) -> AbstractContextManager[None]:
    """For the verification. One test may check several targets, and the file is for one of them."""
    if model.side == "target" and model.structure.takes_checkpoints:
        own = {name: tuple(t.shape) for name, t in checkpoints_of(model).tensors().items()}
        if own == {name: value.shape for name, value in read_file(path).items()}:
            return loaded(model, path, memory_mb)
    return nullcontext()


def _only_loads_weights(finding: Finding) -> bool:
    def fits_a_checkpoint(change: object) -> bool:
        if not isinstance(change, LoadWeights) or change.with_dtype:
            return False
        return all(weight.kind != "constant" for weight in change.values)

    hypothesis = finding.hypothesis
    is_proven = finding.proof == "fix" and hypothesis.domain == "checkpoint"
    # Equal values would only hide that one side ties two weights and the other does not.
    is_about_a_tie = hypothesis.kind in ("weight_tied", "weight_untied")
    return is_proven and not is_about_a_tie and all(map(fits_a_checkpoint, hypothesis.changes))
