"""Running statistics that move otherwise than the baseline's."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure, name_modules


def explain(fault: TrainingFault) -> list[Finding]:
    pairs, about = fault.owners(), fault.about(fault.paths)
    path = fault.gap.name
    moves = [s.after[path].read() - s.before[path].read() for s in (fault.theirs, fault.ours)]
    factor, left = fit([(moves[0], moves[1])])
    words = say("training.moves_further", factor=factor)
    is_one_sided = not moves[1].any() or not moves[0].any()
    if is_one_sided:
        words = say("training.updated_only_in", which="baseline" if moves[0].any() else "target")
    elif left > 0.01:
        words = say("training.moves_otherwise", error=figure(fault.gap.error))
    context = say("training.statistic_differs", number=fault.number, path=path, words=words)
    codes = edits.module_functions(fault, (ours for _, ours in pairs))
    guesses = edits.edits(
        fault, codes, [edits.slips], context, domain="model", stage="update", **about
    )
    measured = Hypothesis(
        kind="unexplained",
        mistake=("buffers", pairs[0][1].type),
        domain="config",
        stage="update",
        summary=f"Unexplained: {context}",
        hint=say("training.check_mode", modules=name_modules((m.path for _, m in pairs))),
        places=pairs[0][1].built_at[:1],
        **about,
    )
    if is_one_sided and not pairs[0][1].builtin:
        measured.kind, measured.domain, measured.summary = "buffer_update", "model", context
        measured.hint = say("training.update_buffer", path=path)
    return fault.or_else(fault.prove((), guesses, pairs), measured)
