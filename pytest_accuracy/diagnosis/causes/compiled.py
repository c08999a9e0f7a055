"""A target that is right when it runs eagerly and wrong when it runs compiled."""

from __future__ import annotations

import inspect
import math

from pytest_accuracy.diagnosis.causes.findings import Findings, baseline_paths, forward_cause
from pytest_accuracy.measuring.compiled import Compiled, Trial
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.results.causes import Experiment, Fix, RootCause
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.frames import Place

ACCEPT = "compiled"
LARGEST_ACCEPTABLE = 0.01


def findings(measurement: Measurement) -> Findings:
    if not measurement.sides.target.runtime.has_met_compiled_code:
        return Findings()
    compiled = Compiled(measurement)
    if (whole := compiled.whole()) is None:
        return Findings()
    error, name = whole.gap.error, whole.compiler.name
    told = f"Under {name}, the {_name(whole)} {_distance(whole)}."
    if not whole.limit.is_trusted:
        return Findings(notes=[f"The run under {name} was not judged: the target is random."])
    if not whole.differs:
        return Findings(notes=[f"Layers were compared eagerly. {told}"])
    culprits = compiled.narrow(whole)
    allowed = measurement.sides.settings.accept.get(ACCEPT, 0)
    if error <= allowed:
        paths = baseline_paths(measurement, [each.call.module for each in culprits])
        gap = AcceptedGap(pattern=ACCEPT, modules=paths, error=error, allowed=allowed)
        return Findings(accepted=[gap])
    causes = [_cause(measurement, compiled, each, whole) for each in culprits]
    return Findings(causes, [Symptom(kind="wrong_output", evidence=[told])])


def _name(trial: Trial) -> str:
    return f"output {trial.output}".rstrip()


def _distance(trial: Trial) -> str:
    found = trial.gap.difference
    if found.problem == "shape":
        return "is missing or has another shape than its eager result"
    if found.problem:
        return f"has {found.actual:.6g} where its eager result has {found.expected:.6g}"
    return f"is {figure(found.error)} from its eager result (limit {figure(trial.limit.value)})"


def _cause(measurement: Measurement, compiled: Compiled, trial: Trial, whole: Trial) -> RootCause:
    call, name = trial.call, trial.compiler.name
    entered_at = compiled.survey.entered.get(call, (None, None))[1]
    inner = [child for child in call.children if compiled.survey.compiler_of(child)]
    tried = sum(child in compiled.tried for child in inner)
    evidence = [f"The model's {_name(whole)} {_distance(whole)}."]
    if inner:
        evidence.append(f"Of its {len(inner)} calls, {tried} were compiled alone; none showed it.")
    hint = (
        "Keep this part out of the graph, or rewrite what a graph treats differently: Python "
        "state, in-place changes, mixed types."
    )
    if whole.gap.error < LARGEST_ACCEPTABLE:
        hint += f' To allow it, add accept={{"{ACCEPT}": {figure(1.5 * whole.gap.error)}}}.'
    return forward_cause(
        measurement,
        [call.module],
        entered_at or _definition(measurement, trial),
        True,
        f"Compiled by {name}, {call.module.type} {_distance(trial)}.",
        kind="compiled",
        domain="framework",
        evidence=evidence,
        checks=[
            f"{call.module.path or 'The model'} was run alone on the same inputs, eagerly and "
            "compiled; compiling is all that differs."
        ],
        experiments=[
            Experiment(
                change="eager mode", before=trial.gap.error, after=0, limit=trial.limit.value
            )
        ],
        output_gap=whole.gap.error if math.isfinite(whole.gap.error) else None,
        fix=Fix(hint=hint),
    )


def _definition(measurement: Measurement, trial: Trial) -> Place | None:
    module = trial.call.module
    method = getattr(type(module.native), measurement.sides.target.runtime.forward_method)
    code = getattr(inspect.unwrap(method), "__code__", None)
    if code and not module.builtin:
        return Place(code.co_filename, code.co_firstlineno)
    return next(iter(module.built_at), trial.call.site)
