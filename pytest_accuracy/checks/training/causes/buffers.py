"""Running statistics that are updated differently from the baseline's."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.stages import update_of
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure, name_modules


def explain(fault: TrainingFault) -> list[Finding]:
    pairs, about = fault.owners(), fault.about(fault.paths)
    path = fault.gap.name
    expected, actual = update_of(fault.baseline_step, path), update_of(fault.target_step, path)
    factor, residual = fit([(expected, actual)])
    how = say("training.moves_further", factor=factor)
    is_one_sided = not expected.any() or not actual.any()
    if is_one_sided:
        how = say("training.updated_only_in", side="baseline" if expected.any() else "target")
    elif residual > 0.01:
        how = say("training.moves_otherwise", error=figure(fault.gap.error))
    context = say("training.statistic_differs", number=fault.number, path=path, how=how)
    functions = edits.module_functions(fault, (target for _, target in pairs))
    guesses = edits.edits(fault, functions, [edits.mutations], context, domain="model", **about)
    measured = Hypothesis(
        kind="unexplained",
        mistake=("buffers", pairs[0][1].type),
        domain="config",
        summary=say("training.unexplained", text=context),
        hint=say("training.check_mode", modules=name_modules((m.path for _, m in pairs))),
        places=pairs[0][1].built_at[:1],
        **about,
    )
    if is_one_sided and not pairs[0][1].builtin:
        measured.kind, measured.domain, measured.summary = "buffer_update", "model", context
        measured.hint = say("training.update_buffer", path=path)
    return fault.or_else(fault.prove((), guesses, pairs), measured)
