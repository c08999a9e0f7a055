"""The optimizer makes another update from the same weights and the same gradients."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.diagnosis.training import edits, rates
from pytest_accuracy.diagnosis.training.calls import locate
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect, differs, spelled
from pytest_accuracy.diagnosis.training.rebuilding import Rebuilding
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.training.sizes import fit
from pytest_accuracy.training.step import Step

WORDS = {
    "weight_decay": " (weight decay)",
    "beta1": " (betas)",
    "beta2": " (betas)",
    "eps": " (epsilon)",
}


def explain(fault: Fault) -> list[Finding]:
    context, live = _measured(fault), fault.stride.trainer.optimizers
    kinds = dict.fromkeys(type(live[path]) for path in fault.paths if path in live)
    known = [each for kind in kinds for each in _differences(fault, kind, context)]
    codes = edits.step_codes(fault, "step|construct|update|call|optim")
    about = {"domain": "config", "stage": "update"} | fault.about(fault.paths)
    guesses = edits.edits(fault, codes, [edits.slips], context, **about)
    measured = Suspect(
        kind="unexplained",
        mistake=("update",),
        summary=f"Unexplained: {context}",
        hint="Next, run both optimizers on one small tensor and one fixed gradient.",
        places=[place for kind in kinds for place in built_at(fault, kind)[:1]],
        **about,  # type: ignore[arg-type]
    )
    return fault.or_else(fault.prove(known, guesses), measured)


def built_at(fault: Fault, kind: type) -> list[Place]:
    live = next(each for each in fault.stride.trainer.optimizers.values() if type(each) is kind)
    noted = construction.built_at(live) if hasattr(live, "__dict__") else []
    return noted or [use.place for use in fault.ours.uses if use.callee is kind][:1]


def _update(step: Step, path: str) -> Array:
    return widen(step.after[path].read()) - widen(step.before[path].read())


def _measured(fault: Fault) -> str:
    """What the two updates show, whatever either optimizer says of itself."""
    paths, theirs, ours = fault.paths, fault.theirs, fault.ours
    start = f"On equal gradients, the update in step {fault.number}"
    if not any(_update(ours, path).any() for path in paths):
        return f"{start} leaves the target's weights as they were: they are not updated."
    if not all(np.isfinite(_update(ours, path)).all() for path in paths):
        return f"{start} has the first NaN or Inf."
    apart = ((ours.before[p].read(), _update(ours, p) - _update(theirs, p)) for p in paths)
    shrink, left = fit(apart)
    if left < 0.1:
        return f"{start} has {'more' if shrink < 0 else 'less'} weight decay than the baseline's."
    factor, left = fit((_update(theirs, path), _update(ours, path)) for path in paths)
    if left > 0.2 or abs(factor - 1) < left:
        return f"{start} is off by {figure(fault.gap.error)}."
    settings = theirs.rules[paths[0]].settings if paths[0] in theirs.rules else {}
    first, second = (1 - settings.get(n, 0) ** fault.number for n in ("beta1", "beta2"))
    is_uncorrected = second < 1 and math.isclose(factor, first / second**0.5, rel_tol=0.1)
    return f"{start} is {factor:.3g} times the baseline's{', as without bias correction' * is_uncorrected}."


def _differences(fault: Fault, kind: type, context: str) -> Iterator[Suspect]:
    theirs, ours, live = fault.theirs.rules, fault.ours.rules, fault.stride.trainer.optimizers
    paths = [path for path in ours if path in theirs and type(live[path]) is kind]
    if not paths:
        return
    rebuilding, places = Rebuilding(fault, kind), built_at(fault, kind)
    settings, defaults = [], {}
    for name in dict.fromkeys(n for p in paths for n in theirs[p].settings if n != "lr"):
        pairs = {p: (theirs[p].settings.get(name), ours[p].settings.get(name)) for p in paths}
        wanted = {p: a for p, (a, b) in pairs.items() if None not in (a, b) and differs(a, b)}
        if wanted:
            settings.append(
                suspect := _setting(fault, rebuilding, name, wanted, len(paths), places)
            )
            defaults |= {name: wanted} if suspect.values[0].is_default else {}
    if other := _other_rule(fault, rebuilding, paths[0], defaults, context):
        other.places = places[:1]
        yield other
    yield from settings
    yield from rates.differences(fault, kind, paths, places)
    unused = [p for p in paths if p in fault.paths and p not in fault.theirs.gradients]
    if unused:
        yield Suspect(
            kind="unused_parameters",
            domain="framework",
            stage="update",
            summary=f"{name_modules(unused)} is unused. The baseline's optimizer skips it, as it "
            "has no gradient; the target's gets zeros, and still applies weight decay and momentum.",
            hint="Leave the unused parameters out of the target's optimizer.",
            change="the unused parameters left out",
            mend=lambda: rebuilding.changed(members=dict.fromkeys(unused, False)),
            places=places[:1],
            **fault.about(unused),
        )


def _setting(
    fault: Fault,
    rebuilding: Rebuilding,
    name: str,
    wanted: dict[str, Any],
    total: int,
    places: list[Place],
) -> Suspect:
    kind, path = rebuilding.kind, next(iter(wanted))
    rule, settings = fault.theirs.rules[path], fault.ours.rules[path].settings
    old, new = spelled(settings[name]), spelled(wanted[path])
    is_all = len(wanted) == total and len(set(wanted.values())) == 1
    is_all = is_all and all(fault.ours.rules[p].settings[name] == settings[name] for p in wanted)
    changes = optimizers.spell(kind, {name: wanted[path]}, rule.settings)
    passed = ", ".join(f"{each}={spelled(value)}" for each, value in changes.items())
    suspect = Suspect(
        kind="optimizer_argument",
        mistake=(kind.__name__, name, old, new),
        domain="api_parameters" if is_all else "config",
        stage="update",
        summary="",
        hint=f"Pass {passed or f'{name}={new}'} to {kind.__name__}."
        if is_all
        else f"Put these parameters in a group with {name}={new}.",
        change=f"{name}={new}",
        mend=lambda: rebuilding.changed(values={name: wanted}),
        **fault.about(wanted),
    )
    is_default = locate(fault.sources, suspect, places, kind, changes) and is_all
    is_grouped = any(
        differs(use.settings.get(n, settings[name]), settings[name])
        for use in fault.ours.uses
        if use.callee is kind
        for n in changes
        if n != "betas"
    )
    if not is_all or is_grouped:
        suspect.edits, is_default = [], False
    some = "" if is_all else f" for {name_modules(wanted, 2).replace('layers)', 'tensors)')}"
    is_by_name = not settings[name] and all("gamma" in p or "beta" in p for p in wanted)
    skips = " It skips names with gamma or beta." * (name == "weight_decay" and is_by_name)
    suspect.summary = (
        f"{kind.__name__} has {name}={old}{WORDS.get(name, '')}{' by default' * is_default}{some}; "
        f"the baseline's {optimizers.rule_of(rule.optimizer)} has {name}={new}.{skips}"
    )
    suspect.values = [Values(name=name, baseline=new, target=old, is_default=is_default)]
    return suspect


def _other_rule(
    fault: Fault, rebuilding: Rebuilding, path: str, defaults: dict[str, Any], context: str
) -> Suspect | None:
    """The target's framework's version of the baseline's class. Its defaults come with it."""
    theirs, ours = (step.rules[path].optimizer for step in (fault.theirs, fault.ours))
    runtime, rule = fault.bench.target.runtime, optimizers.rule_of(theirs)
    quirk = optimizers.entry(ours).quirk
    is_same = optimizers.rule_of(ours) == rule and quirk == optimizers.entry(theirs).quirk
    lacking = {
        n: v
        for n, v in fault.theirs.rules[path].settings.items()
        if v and n not in fault.ours.rules[path].settings
    }
    name = f"{optimizers.LIKE_TORCH.get(runtime.framework)}.{rule}"
    if optimizers.entry(name).quirk and not fault.theirs.rules[path].settings.get("weight_decay"):
        name += "W"  # Without decay, AdamW is Adam.
    twin = runtime.find(name)
    if twin is None or twin is rebuilding.kind or (is_same and not lacking and "." in ours):
        return None
    words = quirk if optimizers.rule_of(ours) == rule else None
    if {optimizers.rule_of(ours), rule} == {"Adam", "AdamW"}:
        words = ("adds its weight decay to the gradient (L2)", "decouples its weight decay")[
            rule == "Adam"
        ]
    values = defaults | {n: dict.fromkeys(fault.ours.rules, v) for n, v in lacking.items()}
    also = "".join(f", {n}={spelled(next(iter(each.values())))}" for n, each in values.items())
    return Suspect(
        kind="optimizer_rule",
        mistake=(ours, theirs),
        domain="api_parameters" if optimizers.rule_of(ours) == rule else "config",
        stage="update",
        summary=f"The target's optimizer {ours} {words or 'has another rule'}, unlike the "
        f"baseline's {rule}{also}. {context}",
        hint=f"Use {runtime.framework}.{name}{also}.",
        change=f"{name}{also}",
        mend=lambda: rebuilding.changed(other=twin, values=values),
        operator=optimizers.rule_of(ours).lower(),
        values=[Values(name="optimizer", baseline=theirs, target=ours)],
    )
