"""What differs between two optimizers: a setting, or the rule itself."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.checks.training.causes.calls import where_written
from pytest_accuracy.checks.training.fault import (
    TrainingFault,
    as_written,
    differs,
    name_weights,
    spelled,
)
from pytest_accuracy.checks.training.lockstep import SetRates
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.code import Callee, Place
from pytest_accuracy.traces.steps import Rule
from pytest_accuracy.traces.training import RebuildOptimizer

WORDS = {
    "weight_decay": say("training.weight_decay"),
    "beta1": "betas",
    "beta2": "betas",
    "eps": "epsilon",
}
DECAYS = {
    "Adam": say("training.coupled_decay"),
    "AdamW": say("training.decoupled_decay"),
}
Wanted = dict[str, Any]
"""The baseline's value of one setting, for each parameter whose value is another."""


def built_at(fault: TrainingFault, kind: Callee) -> list[Place]:
    noted = next(rule.built_at for rule in fault.ours.rules.values() if rule.callee == kind)
    return list(noted) or [use.place for use in fault.ours.uses if use.callee == kind][:1]


def rebuilt(fault: TrainingFault, kind: Callee, **fields: Any) -> RebuildOptimizer:
    rules = fault.theirs.rules | fault.ours.rules
    return RebuildOptimizer(kind, {path: rule.settings for path, rule in rules.items()}, **fields)


class Differences:
    """For the parameters that one class of the target's optimizers updates."""

    def __init__(self, fault: TrainingFault, kind: Callee, paths: list[str]) -> None:
        self._fault, self._kind, self._paths = fault, kind, paths
        self._theirs, self._ours = fault.theirs.rules, fault.ours.rules
        self._places = built_at(fault, kind)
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

    def _settings(self) -> Iterator[Hypothesis]:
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

    def _setting(self, name: str, wanted: Wanted) -> Hypothesis:
        fault, kind, path = self._fault, self._kind, next(iter(wanted))
        rule, found = self._theirs[path], self._ours[path].settings[name]
        old, new = spelled(found), spelled(wanted[path])
        pairs = {(wanted.get(each), self._ours[each].settings.get(name)) for each in self._paths}
        is_all = len(pairs) == 1
        changes = optimizers.spell(kind, {name: wanted[path]}, rule.settings)
        passed = ", ".join(f"{each}={spelled(value)}" for each, value in changes.items())
        suspect = Hypothesis(
            kind="optimizer_argument",
            mistake=(kind.name, name, old, new),
            domain="api_parameters" if is_all else "config",
            stage="update",
            summary="",
            hint=say("training.pass_setting", passed=passed, name=kind.name)
            if is_all and passed
            else say("training.use_group", name=name, new=new),
            **fault.about(wanted),
        )
        written = where_written(fault.sources, self._places, kind, changes)
        suspect.places, edits, is_default = written.places, written.edits, not written.is_written
        given = (use.settings for use in fault.ours.uses if use.callee == kind)
        is_set_in_group = any(differs(each.get(name, found), found) for each in given)
        if not is_all or is_set_in_group:
            edits, is_default = [], False
        values = {name: {path: as_written(value) for path, value in wanted.items()}}
        suspect.changes = [rebuilt(fault, kind, values=values, label=f"{name}={new}", edits=edits)]
        usual = optimizers.in_torch_terms(optimizers.name_of(kind), kind.defaults)
        if is_all and not differs(usual.get(name), found):
            self._defaults[name] = wanted
        remarks = f" ({WORDS[name]})" if name in WORDS else ""
        remarks += say("common.by_default") * is_default + (
            "" if is_all else say("training.for_parameters", weights=name_weights(wanted))
        )
        is_by_name = name == "weight_decay" and all("gamma" in p or "beta" in p for p in wanted)
        suspect.summary = say(
            "training.optimizer_argument_differs",
            kind_name=kind.name,
            name=name,
            old=old,
            remarks=remarks,
            rule=optimizers.rule_of(rule.optimizer),
            new=new,
        ) + say("training.skips_gamma_beta") * (is_by_name and not found)
        suspect.values = [Values(name=name, baseline=new, target=old, is_default=is_default)]
        return suspect

    def other_class(self, context: str) -> Iterator[Hypothesis]:
        """The baseline's class in the target's framework. Its defaults come with it."""
        fault, baseline = self._fault, self._theirs[self._paths[0]]
        framework = fault.target.structure.framework
        theirs, ours = baseline.optimizer, self._ours[self._paths[0]].optimizer
        rule, own_rule = optimizers.rule_of(theirs), optimizers.rule_of(ours)
        name = f"{optimizers.LIKE_TORCH.get(framework)}.{rule}"
        if optimizers.entry(name).quirk and not baseline.settings.get("weight_decay"):
            name += "W"  # Without decay, AdamW is Adam.
        if (twin := fault.target.find(name)) in (None, self._kind):
            return
        words = optimizers.entry(ours).quirk if own_rule == rule else None
        words = DECAYS[own_rule] if {own_rule, rule} == DECAYS.keys() else words
        values = self._defaults | self._lacking
        also = "".join(f", {n}={spelled(next(iter(each.values())))}" for n, each in values.items())
        yield Hypothesis(
            kind="optimizer_rule",
            mistake=(ours, theirs),
            domain="api_parameters" if own_rule == rule else "config",
            stage="update",
            summary=say(
                "training.other_optimizer",
                target=ours,
                words=words or say("training.other_rule"),
                rule=rule,
                also=also,
                context=context,
            ),
            hint=say("training.use_optimizer", framework=framework, name=name, also=also),
            changes=[
                rebuilt(fault, self._kind, other_class=twin, values=values, label=f"{name}{also}"),
                # The new class may not understand the schedule.
                SetRates([rates_of(target) for _, target in fault.inquiry.history]),
            ],
            places=self._places[:1],
            operator=own_rule.lower(),
            values=[Values(name="optimizer", baseline=theirs, target=ours)],
        )

    def unused(self) -> Iterator[Hypothesis]:
        fault = self._fault
        if paths := [
            p for p in self._paths if p in fault.paths and p not in fault.theirs.gradients
        ]:
            yield Hypothesis(
                kind="unused_parameters",
                mistake=(),
                domain="framework",
                stage="update",
                summary=say("training.unused_parameters", weights=name_weights(paths)),
                hint=say("training.leave_unused_out"),
                changes=[
                    rebuilt(
                        fault,
                        self._kind,
                        members=dict.fromkeys(paths, False),
                        label=say("training.unused_left_out"),
                    )
                ],
                places=self._places[:1],
                **fault.about(paths),
            )


def rates_of(rules: Mapping[str, Rule]) -> dict[str, float]:
    return {path: rule.settings["lr"] for path, rule in rules.items() if "lr" in rule.settings}
