"""A fix closes one stage of one step. It is validated only if the whole run then bears it out."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from pytest_accuracy.checks.training.fault import Diagnosis
from pytest_accuracy.checks.training.result import describe_stage
from pytest_accuracy.checks.training.run import RunMeasurement, run_freely
from pytest_accuracy.checks.validation import only_located, with_evidence
from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import count
from pytest_accuracy.results.training import RungName


@dataclass
class Confirmation:
    before: RunMeasurement
    is_forward_right: bool
    _found: list[tuple[RungName, Finding]] = field(default_factory=list)
    _after: RunMeasurement | None = None

    def add(self, stage: RungName, findings: list[Finding]) -> None:
        self._found += [(stage, each) for each in findings]

    def run(self, diagnosis: Diagnosis) -> None:
        """While every proven change is applied."""
        fixed = {stage for stage, each in self._found if each.proof == "fix"}
        if not fixed:
            return
        after = RunMeasurement()
        after.loss.baseline = self.before.loss.baseline
        stages = [*diagnosis.stages, *sorted(fixed.difference(diagnosis.stages))]
        for stage, (pair, gaps) in diagnosis.survey(stages).failures.items():
            after.add(pair.target.number, {stage: gaps})
        # Beside a fault that has no fix, the free run goes wrong whatever is done about this one.
        is_all_fixed = self.is_forward_right and self.before.faults.keys() <= {*stages, "run"}
        if is_all_fixed and not after.faults and all(f.proof != "place" for _, f in self._found):
            seconds = diagnosis.seconds_a_step * len(after.loss.baseline)
            free = partial(run_freely, diagnosis.sides, after)
            diagnosis.lab.experiment(say("training.the_free_loss"), free, seconds, cost=0)
            if "run" not in after.worst:
                return
        self._after = after

    def findings(self) -> list[Finding]:
        return [self._judged(s, each) if each.proof == "fix" else each for s, each in self._found]

    def _judged(self, stage: RungName, finding: Finding) -> Finding:
        if (after := self._after) is None:
            return only_located(finding, say("checks.whole_run_not_made"))
        for rung in (each for each in after.rungs() if not each.holds):
            if rung.name in (stage, "run") or rung.name not in self.before.faults:
                return only_located(finding, describe_stage(rung))
        if finding.hypothesis.domain == "model" and not finding.hypothesis.edits:
            return only_located(finding)
        if "run" not in after.worst:
            return finding
        steps = count(len(after.loss.target), "step")
        return with_evidence(finding, say("training.free_run_agrees", steps=steps))
