"""The gradient between the layers is right, and that of some parameters is not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from pytest_accuracy.diagnosis.training import edits
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.learning import learning
from pytest_accuracy.training.rungs import read_or_zero
from pytest_accuracy.training.sizes import fit


def explain(fault: Fault) -> list[Finding]:
    about, links = fault.about(fault.paths), fault.bench.twins.links
    words = f"is off by {figure(fault.gap.error)}"
    if not any(_gradients(fault, path)[1].any() for path in fault.paths):
        words = "is stopped: none arrives"
    elif np.isinf(fault.gap.error):
        words = "has the first NaN or Inf"
    context = f"In backward, the gradient of {name_modules(fault.paths, 2)} {words}."
    owners = [links[path].target.owner for path in fault.paths]
    owners += [owner.parent for owner in owners if owner.parent]
    codes = edits.module_codes(fault, owners) + edits.step_codes(fault, "loss|step")
    sources = [edits.stops_removed, edits.guards, edits.slips]
    guesses = edits.edits(fault, codes, sources, context, domain="model", stage="backward", **about)
    known = [*_padding_rows(fault), *_penalty(fault)]
    if untied := list(_untied(fault)):
        return [Finding(each, "suspected", fault) for each in untied]
    measured = Suspect(
        kind="unexplained",
        mistake=("backward", owners[0].type),
        domain="model",
        stage="backward",
        summary=f"Unexplained: {context}",
        hint="Look for another use of these parameters, in the model or in the loss.",
        places=owners[0].built_at[:1],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses), measured)


def _gradients(fault: Fault, path: str) -> tuple[Array, Array]:
    like = fault.ours.before[path]
    return read_or_zero(fault.theirs.raw, path, like), read_or_zero(fault.ours.raw, path, like)


@contextmanager
def _changed(
    fault: Fault, paths: list[str], change: Callable[[Any, Array], Array]
) -> Iterator[None]:
    runtime, links = fault.bench.target.runtime, fault.bench.twins.links
    with ExitStack() as stack:
        for weight in (links[path].target for path in paths):

            def hook(gradient: Any, weight: Any = weight) -> Any:
                return runtime.like(gradient, change(weight, runtime.to_array(gradient)))

            stack.enter_context(learning(runtime.framework).hooked(weight.tensor, hook))
        yield


def _padding_rows(fault: Fault) -> Iterator[Suspect]:
    for path in fault.paths:
        link = fault.bench.twins.links[path]
        row, owner = link.sources[0].owner.settings.get("padding_idx"), link.target.owner
        theirs, ours = _gradients(fault, path)
        if row is not None and ours[row].any() and not theirs[row].any():
            mask = (np.arange(len(ours)) != row % len(ours))[:, None]
            has_it = owner.settings.get("padding_idx") == row
            yield Suspect(
                kind="padding_row",
                mistake=(owner.type, has_it),
                domain="framework" if has_it else "api_parameters",
                stage="backward",
                summary=f"The padding row {row} of the target's {owner.type} gets a gradient"
                f"{' in spite of padding_idx' * has_it}; the baseline's has padding_idx={row}, "
                "and gets none.",
                hint=f"Zero row {row} of the gradient of {path}, or stop it at padded positions.",
                change=f"no gradient for row {row}",
                mend=lambda p=path, m=mask: _changed(fault, [p], lambda _, old: old * m),  # type: ignore[misc]
                places=owner.built_at[:1],
                **fault.about([path]),
            )


def _penalty(fault: Fault) -> Iterator[Suspect]:
    """An L2 term in one side's loss adds a multiple of each weight to its gradient."""
    pairs = (
        (fault.ours.before[path].read(), np.subtract(*_gradients(fault, path)))
        for path in fault.paths
    )
    factor, left = fit(pairs)
    if left < 0.01:
        side = "baseline" if factor > 0 else "target"
        yield Suspect(
            kind="penalty",
            domain="config",
            stage="backward",
            summary=f"Only the {side}'s gradients hold {abs(factor):.3g} times the weights: an L2 "
            "penalty, or weight decay, in its loss.",
            hint="Give both sides the same penalty.",
            change=f"{factor:.3g} times the weights added",
            mend=lambda: _changed(fault, fault.paths, lambda w, old: old + factor * w.value.read()),
            **fault.about(fault.paths),
        )


def _untied(fault: Fault) -> Iterator[Suspect]:
    copies: dict[str, list[str]] = defaultdict(list)
    for path in fault.paths:
        if not fault.bench.twins.links[path].fusion:
            copies[fault.bench.twins.sources(path)[0]].append(path)
    for source, paths in copies.items():
        total = sum(_gradients(fault, path)[1] for path in paths)
        if len(paths) > 1 and fit([(_gradients(fault, paths[0])[0], np.asarray(total))])[1] < 0.01:
            yield Suspect(
                kind="untied",
                mistake=(source,),
                domain="model",
                stage="backward",
                summary=f"{' and '.join(paths)} are one tied weight in the baseline and separate "
                "copies in the target, so each gets only its own part of the gradient.",
                hint="Tie them: give both layers the same parameter object.",
                evidence=["The sum of their gradients is the baseline's gradient."],
                **fault.about(paths),
            )
