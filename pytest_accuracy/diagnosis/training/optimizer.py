"""What differs between two optimizers: a setting, or the rule itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.diagnosis.training.calls import locate
from pytest_accuracy.diagnosis.training.inquiry import (
    Fault,
    Suspect,
    differs,
    name_weights,
    spelled,
)
from pytest_accuracy.diagnosis.training.rebuilding import Rebuilding
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.signatures import defaults_of

WORDS = {"weight_decay": "weight decay", "beta1": "betas", "beta2": "betas", "eps": "epsilon"}
DECAYS = {
    "Adam": "adds its weight decay to the gradient (L2)",
    "AdamW": "decouples its weight decay",
}
Wanted = dict[str, Any]
"""The baseline's value of one setting, for each parameter whose value is another."""


def built_at(fault: Fault, kind: type) -> list[Place]:
    live = next(each for each in fault.stride.trainer.optimizers.values() if type(each) is kind)
    noted = construction.built_at(live) if hasattr(live, "__dict__") else []
    return noted or [use.place for use in fault.ours.uses if use.callee is kind][:1]


class Differences:
    """For the parameters that one class of the target's optimizers updates."""

    def __init__(self, fault: Fault, kind: type, paths: list[str]) -> None:
        self._fault, self._kind, self._paths = fault, kind, paths
        self._theirs, self._ours = fault.theirs.rules, fault.ours.rules
        self._rebuilding, self._places = Rebuilding(fault, kind), built_at(fault, kind)
        self._defaults: dict[str, Wanted] = {}
        """The settings that differ because the class has other defaults."""
        self.settings = list(self._settings())
        names = [rules[paths[0]].optimizer for rules in (self._theirs, self._ours)]
        rules = {(optimizers.rule_of(name), optimizers.entry(name).quirk) for name in names}
        ours = self._ours[paths[0]].settings
        self._lacking = {
            name: dict.fromkeys(paths, value)
            for name, value in self._theirs[paths[0]].settings.items()
            if value and name not in ours
        }
        self.is_other_rule = len(rules) > 1 or bool(self._lacking)
        """As far as is known."""

    def _settings(self) -> Iterator[Suspect]:
        names = dict.fromkeys(name for path in self._paths for name in self._theirs[path].settings)
        for name in (each for each in names if each != "lr"):
            values = {p: self._theirs[p].settings.get(name) for p in self._paths}
            wanted = {
                path: value
                for path, value in values.items()
                if value is not None and differs(value, self._ours[path].settings.get(name, value))
            }
            if wanted:
                yield self._setting(name, wanted)

    def _setting(self, name: str, wanted: Wanted) -> Suspect:
        fault, kind, path = self._fault, self._kind, next(iter(wanted))
        rule, found = self._theirs[path], self._ours[path].settings[name]
        old, new = spelled(found), spelled(wanted[path])
        pairs = {(wanted.get(each), self._ours[each].settings.get(name)) for each in self._paths}
        is_all = len(pairs) == 1
        changes = optimizers.spell(kind, {name: wanted[path]}, rule.settings)
        passed = ", ".join(f"{each}={spelled(value)}" for each, value in changes.items())
        suspect = Suspect(
            kind="optimizer_argument",
            mistake=(kind.__name__, name, old, new),
            domain="api_parameters" if is_all else "config",
            stage="update",
            summary="",
            hint=f"Pass {passed} to {kind.__name__}."
            if is_all and passed
            else f"Put these parameters in a group with {name}={new}.",
            change=f"{name}={new}",
            mend=lambda: self._rebuilding.changed(values={name: wanted}),
            **fault.about(wanted),
        )
        is_default = locate(fault.sources, suspect, self._places, kind, changes)
        given = (use.settings for use in fault.ours.uses if use.callee is kind)
        is_set_in_group = any(differs(each.get(name, found), found) for each in given)
        if not is_all or is_set_in_group:
            suspect.edits, is_default = [], False
        usual = optimizers.in_torch_terms(optimizers.name_of(kind), defaults_of(kind))
        if is_all and not differs(usual.get(name), found):
            self._defaults[name] = wanted
        remarks = f" ({WORDS[name]})" if name in WORDS else ""
        remarks += " by default" * is_default + ("" if is_all else f" for {name_weights(wanted)}")
        is_by_name = name == "weight_decay" and all("gamma" in p or "beta" in p for p in wanted)
        suspect.summary = (
            f"{kind.__name__} has {name}={old}{remarks}; the baseline's "
            f"{optimizers.rule_of(rule.optimizer)} has {name}={new}."
            + " It skips names with gamma or beta."
            * (is_by_name and not found)
        )
        suspect.values = [Values(name=name, baseline=new, target=old, is_default=is_default)]
        return suspect

    def other_class(self, context: str) -> Iterator[Suspect]:
        """The baseline's class in the target's framework. Its defaults come with it."""
        runtime, baseline = self._fault.bench.target.runtime, self._theirs[self._paths[0]]
        theirs, ours = baseline.optimizer, self._ours[self._paths[0]].optimizer
        rule, own_rule = optimizers.rule_of(theirs), optimizers.rule_of(ours)
        name = f"{optimizers.LIKE_TORCH.get(runtime.framework)}.{rule}"
        if optimizers.entry(name).quirk and not baseline.settings.get("weight_decay"):
            name += "W"  # Without decay, AdamW is Adam.
        if (twin := runtime.find(name)) in (None, self._kind):
            return
        words = optimizers.entry(ours).quirk if own_rule == rule else None
        words = DECAYS[own_rule] if {own_rule, rule} == DECAYS.keys() else words
        values = self._defaults | self._lacking
        also = "".join(f", {n}={spelled(next(iter(each.values())))}" for n, each in values.items())
        yield Suspect(
            kind="optimizer_rule",
            mistake=(ours, theirs),
            domain="api_parameters" if own_rule == rule else "config",
            stage="update",
            summary=f"The target's optimizer {ours} {words or 'has another rule'}, unlike the "
            f"baseline's {rule}{also}. {context}",
            hint=f"Use {runtime.framework}.{name}{also}.",
            change=f"{name}{also}",
            mend=lambda: self._rebuilding.changed(other=twin, values=values),
            places=self._places[:1],
            operator=own_rule.lower(),
            values=[Values(name="optimizer", baseline=theirs, target=ours)],
        )

    def unused(self) -> Iterator[Suspect]:
        fault = self._fault
        if paths := [
            p for p in self._paths if p in fault.paths and p not in fault.theirs.gradients
        ]:
            yield Suspect(
                kind="unused_parameters",
                domain="framework",
                stage="update",
                summary=f"Unused: {name_weights(paths)}. The baseline's optimizer skips what has "
                "no gradient; the target's gets zeros, and applies weight decay and momentum.",
                hint="Leave the unused parameters out of the target's optimizer.",
                change="the unused parameters left out",
                mend=lambda: self._rebuilding.changed(members=dict.fromkeys(paths, False)),
                places=self._places[:1],
                **fault.about(paths),
            )
