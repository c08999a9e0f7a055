"""The gradient between the layers is right, and that of some parameters is not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.checks.training.stages import read_or_zero
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.traces.training import ChangeGradients


def explain(fault: TrainingFault) -> list[Finding]:
    if untied := list(_untied(fault)):
        return [Finding(each, fault) for each in untied]
    about, links = fault.about(fault.paths), fault.sides.matches.links
    how = say("training.is_off_by", error=figure(fault.gap.error))
    if not any(_gradients(fault, path)[1].any() for path in fault.paths):
        how = say("training.none_arrives")
    elif np.isinf(fault.gap.error):
        how = say("training.has_first_nan")
    context = say("training.weight_gradient_differs", weights=name_modules(fault.paths, 2), how=how)
    owners = [links[path].target.owner for path in fault.paths]
    owners += [owner.parent for owner in owners if owner.parent]
    functions = edits.module_functions(fault, owners) + edits.step_functions(fault, "loss|step")
    sources = [edits.stops_removed, edits.guards, edits.mutations]
    guesses = edits.edits(fault, functions, sources, context, domain="model", **about)
    known = [*_padding_rows(fault), *_penalty(fault)]
    measured = Hypothesis(
        kind="unexplained",
        mistake=("backward", owners[0].type),
        domain="model",
        summary=say("training.unexplained", text=context),
        hint=say("training.look_for_other_use"),
        places=owners[0].built_at[:1],
        **about,
    )
    in_step = edits.edits(fault, edits.step_functions(fault, "loss|step"), [edits.mutations])
    findings = fault.with_fix(fault.prove(known, guesses, fault.owners()), in_step)
    return fault.or_else(findings, measured)


def _gradients(fault: TrainingFault, path: str) -> tuple[Array, Array]:
    like, baseline, target = fault.target_step.before[path], fault.baseline_step, fault.target_step
    return read_or_zero(baseline.raw, path, like), read_or_zero(target.raw, path, like)


def _padding_rows(fault: TrainingFault) -> Iterator[Hypothesis]:
    for path in fault.paths:
        link = fault.sides.matches.links[path]
        row, owner = link.sources[0].owner.settings.get("padding_idx"), link.target.owner
        baseline, target = _gradients(fault, path)
        if row is not None and target[row].any() and not baseline[row].any():
            mask = (np.arange(len(target)) != row % len(target))[:, None]
            has_it = owner.settings.get("padding_idx") == row
            remark = say("training.despite_padding_idx") if has_it else ""
            label = say("training.no_gradient_for_row", row=row)
            yield Hypothesis(
                kind="padding_row",
                mistake=(owner.type, has_it),
                domain="framework" if has_it else "api_parameters",
                summary=say(
                    "training.padding_row_trained", row=row, type=owner.type, remark=remark
                ),
                hint=say("training.zero_padding_row", row=row, path=path),
                changes=[ChangeGradients([link.target], mask, label=label)],
                places=owner.built_at[:1],
                **fault.about([path]),
            )


def _penalty(fault: TrainingFault) -> Iterator[Hypothesis]:
    """An L2 term in one side's loss adds a multiple of each weight to its gradient."""
    before, paths = fault.target_step.before, fault.paths
    factor, residual = fit((before[p].read(), np.subtract(*_gradients(fault, p))) for p in paths)
    if residual < 0.01:
        side = "baseline" if factor > 0 else "target"
        weights = [fault.sides.matches.links[path].target for path in fault.paths]
        label = say("training.weights_added", factor=factor)
        yield Hypothesis(
            kind="penalty",
            mistake=(),
            domain="config",
            summary=say("training.l2_penalty", side=side, factor=abs(factor)),
            hint=say("training.look_for_penalty"),
            changes=[ChangeGradients(weights, plus_weight=factor, label=label, is_fix=False)],
            **fault.about(fault.paths),
        )


def _untied(fault: TrainingFault) -> Iterator[Hypothesis]:
    copies: dict[str, list[str]] = defaultdict(list)
    for path in fault.paths:
        if not fault.sides.matches.links[path].fusion:
            copies[fault.sides.matches.sources(path)[0]].append(path)
    for source, paths in copies.items():
        total = sum(_gradients(fault, path)[1] for path in paths)
        if len(paths) > 1 and fit([(_gradients(fault, paths[0])[0], np.asarray(total))])[1] < 0.01:
            yield Hypothesis(
                kind="untied",
                mistake=(source,),
                domain="model",
                summary=say("training.untied", paths=joined("common.and", paths)),
                hint=say("training.tie_weights"),
                evidence=[say("training.gradients_add_up")],
                **fault.about(paths),
            )
