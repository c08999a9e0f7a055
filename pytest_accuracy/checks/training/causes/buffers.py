"""Running statistics that move otherwise than the baseline's."""

from __future__ import annotations

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure, name_modules


def explain(fault: TrainingFault) -> list[Finding]:
    pairs, about = fault.owners(), fault.about(fault.paths)
    path = fault.gap.name
    moves = [s.after[path].read() - s.before[path].read() for s in (fault.theirs, fault.ours)]
    factor, left = fit([(moves[0], moves[1])])
    words = f"moves {factor:.3g} times as far as the baseline's, as with another momentum"
    is_one_sided = not moves[1].any() or not moves[0].any()
    if is_one_sided:
        words = f"is updated only in the {'baseline' if moves[0].any() else 'target'}"
    elif left > 0.01:
        words = f"moves otherwise than the baseline's, by {figure(fault.gap.error)}"
    context = f"In step {fault.number} the running statistic {path} {words}."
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
        hint=f"Check the mode of {name_modules(m.path for _, m in pairs)}, and how often each "
        "side runs the model in a step.",
        places=pairs[0][1].built_at[:1],
        **about,
    )
    if is_one_sided and not pairs[0][1].builtin:
        measured.kind, measured.domain, measured.summary = "buffer_update", "model", context
        measured.hint = (
            f"Update {path} where the baseline does. In MindSpore, use ops.assign: methods such as "
            "add_ and mul_ may return a new tensor, and leave the old one as it was."
        )
    return fault.or_else(fault.prove((), guesses, pairs), measured)
