"""What differs between two optimizers: a setting, or the rule itself."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from typing import Any, cast

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.checks.training.causes.call_arguments import find_call, where_written
from pytest_accuracy.checks.training.fault import (
    TrainingFault,
    as_written,
    differs,
    name_weights,
    spelled,
)
from pytest_accuracy.checks.training.lockstep import SetRates
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import remarked, say, sentences
from pytest_accuracy.results.causes import Edit, Values
from pytest_accuracy.source.frames import is_foreign
from pytest_accuracy.source.syntax import has_unpacking
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Callee, Place
from pytest_accuracy.traces.steps import Rule
from pytest_accuracy.traces.training import RebuildOptimizer

SETTING_NAMES = {
    "weight_decay": say("training.weight_decay"),
    "beta1": "betas",
    "beta2": "betas",
    "eps": "epsilon",
}
DECAYS = {"Adam": say("training.coupled_decay"), "AdamW": say("training.decoupled_decay")}
Wanted = dict[str, Any]
"""The baseline's value of one setting, for each parameter whose value is another."""


def built_at(fault: TrainingFault, kind: Callee) -> list[Place]:
    noted = next(rule.built_at for rule in fault.target_step.rules.values() if rule.callee == kind)
    return list(noted) or [use.place for use in fault.target_step.uses if use.callee == kind][:1]


def given_to(fault: TrainingFault, kind: Callee) -> list[dict[str, Any]]:
    """The plain arguments of each optimizer of this class."""
    return [use.settings for use in fault.target_step.uses if use.callee == kind]


def given_rate(fault: TrainingFault, kind: Callee) -> tuple[str, float | None]:
    """The name of its argument for the learning rate, and the value if that is a number."""
    name = next(iter(optimizers.spell(kind, {"lr": 1.0}, {})), "lr")
    value = next((each.get(name) for each in given_to(fault, kind)), None)
    return name, value if isinstance(value, float) else None


def rebuilt(fault: TrainingFault, kind: Callee, **fields: Any) -> RebuildOptimizer:
    rules = fault.baseline_step.rules | fault.target_step.rules
    return RebuildOptimizer(kind, {path: rule.settings for path, rule in rules.items()}, **fields)


class Differences:
    """Hypotheses about one class of optimizer in the target, and the parameters that it updates."""

    def __init__(self, fault: TrainingFault, kind: Callee, paths: list[str]) -> None:
        self._fault, self._kind, self._paths = fault, kind, paths
        self._baseline, self._target = fault.baseline_step.rules, fault.target_step.rules
        self._places = built_at(fault, kind)
        self._defaults: dict[str, Wanted] = {}
        """The settings that differ because the class has other defaults."""
        self.settings = list(self._settings())
        names = [rules[paths[0]].optimizer for rules in (self._baseline, self._target)]
        rules = {(optimizers.rule_of(name), optimizers.entry(name).quirk) for name in names}
        target = self._target[paths[0]].settings
        self._lacking = {
            name: dict.fromkeys(paths, value)
            for name, value in self._baseline[paths[0]].settings.items()
            if value and name not in target
        }
        self.is_other_rule = is_foreign(kind.module) and (len(rules) > 1 or bool(self._lacking))
        """The catalogue or the settings show that the two classes compute different updates."""

    def _settings(self) -> Iterator[Hypothesis]:
        names = dict.fromkeys(name for p in self._paths for name in self._baseline[p].settings)
        for name in (each for each in names if each != "lr"):
            values = {p: self._baseline[p].settings.get(name) for p in self._paths}
            wanted = {
                path: value
                for path, value in values.items()
                if value is not None
                and differs(value, self._target[path].settings.get(name, value))
            }
            if wanted:
                yield self._setting(name, wanted)

    def _setting(self, name: str, wanted: Wanted) -> Hypothesis:
        fault, kind, path = self._fault, self._kind, next(iter(wanted))
        rule, found = self._baseline[path], self._target[path].settings[name]
        old, new = spelled(found), spelled(wanted[path])
        pairs = {(wanted.get(each), self._target[each].settings.get(name)) for each in self._paths}
        is_all = len(pairs) == 1
        changes = optimizers.spell(kind, {name: wanted[path]}, rule.settings)
        passed = ", ".join(f"{each}={spelled(value)}" for each, value in changes.items())
        written = where_written(fault.sources, self._places, kind, changes)
        is_set_in_group = any(
            differs(each.get(name, found), found) for each in given_to(fault, kind)
        )
        # Outside a group, MindSpore's `nn` optimizers skip these names when they decay.
        is_skipped = name == "weight_decay" and optimizers.name_of(kind).startswith("nn.")
        skipped = [p for p in wanted if is_skipped and ("gamma" in p or "beta" in p)]
        is_argument = is_all and not is_set_in_group and not (skipped and wanted[path])
        hint = say("training.use_group", name=name, new=new)
        if is_argument and passed:
            hint = say("training.pass_setting", arguments=passed, function=kind.name)
        edits = written.edits if is_argument else []
        is_default = is_argument and not written.is_written
        usual = optimizers.in_torch_terms(optimizers.name_of(kind), kind.defaults)
        if is_all and not differs(usual.get(name), found):
            self._defaults[name] = wanted
        remarks = remarked("", SETTING_NAMES.get(name, ""))
        remarks += say("common.by_default") if is_default else ""
        remarks += "" if is_all else say("training.for_parameters", weights=name_weights(wanted))
        summary = say(
            "training.optimizer_argument_differs",
            optimizer=kind.name,
            name=name,
            old=old,
            remarks=remarks,
            rule=optimizers.rule_of(rule.optimizer),
            new=new,
        )
        if not found and len(skipped) == len(wanted):
            summary = sentences(summary, say("training.skips_gamma_beta"))
        values = {name: {path: as_written(value) for path, value in wanted.items()}}
        return Hypothesis(
            kind="optimizer_argument",
            mistake=(kind.name, name, old, new),
            domain="api_parameters" if is_all else "config",
            summary=summary,
            hint=hint,
            changes=[rebuilt(fault, kind, values=values, label=f"{name}={new}", edits=edits)],
            places=written.places,
            values=[Values(name=name, baseline=new, target=old, is_default=is_default)],
            **fault.about(wanted),
        )

    def other_class(self, context: str) -> Iterator[Hypothesis]:
        """The baseline's class in the target's framework. Its defaults come with it."""
        fault, path = self._fault, self._paths[0]
        framework = fault.target.structure.framework
        baseline, target = self._baseline[path].optimizer, self._target[path].optimizer
        rule, own_rule = optimizers.rule_of(baseline), optimizers.rule_of(target)
        name = f"{optimizers.LIKE_TORCH.get(framework)}.{rule}"
        if optimizers.entry(name).quirk and not self._baseline[path].settings.get("weight_decay"):
            name += "W"  # Without decay, AdamW is Adam.
        if (match := fault.target.find(name)) in (None, self._kind):
            return
        known = optimizers.entry(target).quirk if own_rule == rule else None
        quirk = say(known or "training.other_rule")
        quirk = DECAYS[own_rule] if {own_rule, rule} == DECAYS.keys() else quirk
        values = self._defaults | self._lacking
        also = "".join(f", {n}={spelled(next(iter(each.values())))}" for n, each in values.items())
        summary = say("training.other_optimizer", name=target, quirk=quirk, rule=rule, also=also)
        hint, edits = say("training.use_optimizer", framework=framework, name=name, also=also), []
        if edit := self._as_edit(match, name, values):
            hint, edits = say("training.write_call", call=edit.new), [edit]
        label = f"{name}{also}"
        changes: list[Change] = [
            rebuilt(fault, self._kind, other_class=match, values=values, label=label, edits=edits)
        ]
        rates = [rates_of(rules) for _, rules in fault.diagnosis.history]
        is_scheduled = any(each != rates_of(self._target) for each in rates if each)
        if is_scheduled and given_rate(fault, self._kind)[1] is None:
            changes.append(SetRates(rates))  # The new class does not understand the schedule.
        yield Hypothesis(
            kind="optimizer_rule",
            mistake=(target, baseline),
            domain="api_parameters" if own_rule == rule else "config",
            summary=sentences(summary, context),
            hint=hint,
            changes=changes,
            places=self._places[:1],
            operator=own_rule.lower(),
            values=[Values(name=say("training.optimizer_name"), baseline=baseline, target=target)],
            **fault.about(fault.paths),
        )

    def _as_edit(self, match: Callee, name: str, values: dict[str, Wanted]) -> Edit | None:
        """The call that builds the other class, where one call can say all that is run."""
        fault, kind, settings = self._fault, self._kind, self._target[self._paths[0]].settings
        found = find_call(fault.sources, self._places[0], kind.name) if self._places else None
        rate, given = given_rate(fault, kind)[1], given_to(fault, kind)
        is_uniform = all(self._target[path].settings == settings for path in self._paths)
        is_in_group = any(
            differs(g.get(n, v), v) for g in given for n, v in settings.items() if n != "lr"
        )
        has_other_edits = len(self.settings) > len(self._defaults)
        if not (found and rate and is_uniform) or is_in_group or has_other_edits:
            return None
        call = cast(ast.Call, found.node)
        if not call.args or has_unpacking(call):
            return None
        wanted = settings | {n: next(iter(each.values())) for n, each in values.items()}
        wanted = {n: as_written(value) for n, value in (wanted | {"lr": rate}).items()}
        arguments = [found.file.quote(call.args[0])] + [
            f"{n}={spelled(value)}"
            for n, value in optimizers.spell(match, wanted, wanted).items()
            if n == "lr" or differs(value, match.defaults[n])
        ]
        home, _, _ = f"{fault.target.structure.framework}.{name}".rpartition(".")
        owner, imports = "optim", [f"from {home.removesuffix('.optim')} import optim"]
        if isinstance(call.func, ast.Attribute) and kind.module.startswith(home):
            owner, imports = found.file.quote(call.func.value), []
        text = f"{owner}.{match.name}({', '.join(arguments)})"
        return fault.sources.replacement(found, text, imports)

    def unused(self) -> Iterator[Hypothesis]:
        fault = self._fault
        used, label = fault.baseline_step.gradients, say("training.unused_left_out")
        if paths := [path for path in self._paths if path in fault.paths and path not in used]:
            members = dict.fromkeys(paths, False)
            yield Hypothesis(
                kind="unused_parameters",
                mistake=(),
                domain="framework",
                summary=say("training.unused_parameters", weights=name_weights(paths)),
                hint=say("training.leave_unused_out"),
                changes=[rebuilt(fault, self._kind, members=members, label=label)],
                places=self._places[:1],
                **fault.about(paths),
            )


def rates_of(rules: Mapping[str, Rule]) -> dict[str, float]:
    return {path: rule.settings["lr"] for path, rule in rules.items() if "lr" in rule.settings}
