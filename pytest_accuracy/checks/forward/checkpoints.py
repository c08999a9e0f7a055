"""`pytest-accuracy compare` on two checkpoints."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from pytest_accuracy.causes.weights import of_links
from pytest_accuracy.engine.conclude import add_causes, conclude, suspected, with_count
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored, require_matches
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.pairing.links import Link, Links
from pytest_accuracy.engine.pairing.weights import pair_weights
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.values import digest
from pytest_accuracy.recordings.foreign.checkpoints import is_checkpoint, read_checkpoint
from pytest_accuracy.results.check import Divergence, Environment, Symptom
from pytest_accuracy.results.comparison import Comparison, Layer
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.runner import Runner
from pytest_accuracy.traces.structure import Structure, Weight

recognises = is_checkpoint


def compare(baseline: Path, target: Path, settings: Settings) -> Comparison:
    state: set[str] = set()
    expected, actual = both = read_checkpoint(baseline, state), read_checkpoint(target, state)
    links, _ = pair_weights(expected, [], actual, list, settings.mapping, is_loaded=True)
    ignored = _ignored([*expected.weights, *actual.weights], settings)
    judged = [k for k in links.by_target.values() if ignored.isdisjoint([k.target, *k.sources])]
    if not judged:
        raise CannotCheck(say("forward.no_common_tensor", baseline=baseline, target=target))
    errors = {link: relative_error(link.expected(), link.target.value.read()) for link in judged}
    wrong = {link for link in judged if weight_error(link, settings.tolerance)}
    alone = [[w for w in s.weights if w not in links and w not in ignored] for s in both]
    spare = {w for side in alone for w in side if _is_spare(w, judged)}
    missing, extra = ([w for w in side if w not in spare] for side in alone)
    findings = _wrong_weights(*both, links, [k for k in judged if k in wrong], settings)
    causes = conclude(findings) + suspected("weights", _unpaired(missing, extra))
    result = Comparison(
        verdict="fail" if causes else "pass",
        layers=[*(_row(k, errors[k], k in wrong) for k in judged), *_lone_rows(*alone)],
        compared=len({source for link in judged for source in link.sources}),
        total=len(expected.weights),
        notes=list(_notes(judged, spare)),
        baseline=_environment(baseline, expected),
        target=_environment(target, actual),
    )
    if state:
        heads = sorted({name.partition(".")[0] for name in state})
        result.notes.append(say("recordings.training_state", names=", ".join(heads)))
    total = count(result.total, "tensor")
    result.headline = say("forward.compared", compared=result.compared, total=total)
    add_causes(result, causes)
    if causes:
        first = causes[0]
        result.headline = with_count(result, result.headline)
        result.first_divergence = Divergence(stage="weights", module=first.modules[0])
        result.symptoms = [Symptom(kind="wrong_output", evidence=first.evidence)]
    return result


def _ignored(weights: list[Weight], settings: Settings) -> set[Weight]:
    names = [name for each in weights for name in enclosing(each.path)]
    require_matches(settings, names, say("forward.tensor"))
    return {each for each in weights if is_ignored(settings, enclosing(each.path))}


def _wrong_weights(
    baseline: Structure, target: Structure, links: Links, wrong: list[Link], settings: Settings
) -> Iterator[Finding]:
    runners = Runner("baseline", baseline), Runner("target", target)
    pairs = [(source.owner, link.target.owner) for link in wrong for source in link.sources]
    fault = Fault(
        lab=Lab(settings), stage="weights", baseline=runners[0], target=runners[1], pairs=pairs
    )
    for _, of_module in groupby(wrong, lambda link: link.target.owner):
        for hypothesis in of_links(fault, links, of_module, settings.tolerance):
            hypothesis.checks = [say("forward.stored_values_compared")]
            yield Finding(hypothesis, fault)


def _is_spare(weight: Weight, judged: list[Link]) -> bool:
    """A counter such as num_batches_tracked or position_ids, or a tied matrix's second name."""
    shape, array = weight.value.shape, weight.value.read()
    if not is_float(weight.value.dtype):
        return not shape or np.array_equal(array.reshape(-1), np.arange(array.size))
    paired = (each.value for link in judged for each in (link.target, *link.sources))
    return len(shape) > 1 and any(v.shape == shape and (v.read() == array).all() for v in paired)


def _unpaired(missing: list[Weight], extra: list[Weight]) -> Iterator[Hypothesis]:
    baseline, target = ({each.path for each in side} for side in (missing, extra))
    for kind, paths, summary, advice in (
        ("shape", baseline & target, "forward.shapes_differ_for", "forward.use_one_configuration"),
        ("missing", baseline - target, "forward.target_lacks", "forward.convert_them"),
        ("extra", target - baseline, "forward.only_target_has", "forward.find_their_source"),
    ):
        if weights := [each for each in (*missing, *extra) if each.path in paths]:
            shown = sorted(weights, key=lambda weight: weight.path)[:6]
            sides = ((each, "baseline" if each in missing else "target") for each in shown)
            yield Hypothesis(
                domain="checkpoint",
                kind=f"weight_{kind}",
                modules=list(dict.fromkeys(each.owner.path for each in weights)),
                summary=say(summary, tensors=name_modules(each.path for each in weights)),
                evidence=[
                    say("forward.has_shape", side=side, path=each.path, shape=each.value.shape)
                    for each, side in sides
                ],
                checks=[say("forward.no_matching_tensor")],
                hint=say("forward.pair_or_ignore", advice=say(advice)),
            )


def _row(link: Link, error: float, is_wrong: bool) -> Layer:
    return Layer(
        module=link.sources[0].path,
        target_module=link.target.path,
        status="fault" if is_wrong else "ok",
        type=link.sources[0].value.dtype,
        target_type=link.target.value.dtype,
        paired_by=link.method,
        shape=list(link.target.value.shape),
        own_error=error,
    )


def _lone_rows(baseline: list[Weight], target: list[Weight]) -> Iterator[Layer]:
    yield from (Layer(module=each.path, target_module=None, status="unpaired") for each in baseline)
    yield from (Layer(module=None, target_module=each.path, status="unpaired") for each in target)


def _notes(judged: list[Link], spare: set[Weight]) -> Iterator[str]:
    if transposed := [k.target.path for k in judged if k.transpose_sources != k.transpose_target]:
        yield say("forward.stored_transposed", tensors=name_modules(transposed))
    if cast := [k for k in judged if k.target.value.dtype != k.sources[0].value.dtype]:
        target, baseline = cast[0].target.value.dtype, cast[0].sources[0].value.dtype
        names = name_modules(link.target.path for link in cast)
        yield say("forward.other_dtypes", target=target, baseline=baseline, tensors=names)
    if spare:
        names = name_modules(sorted(each.path for each in spare))
        yield say("forward.harmless_extras", names=names)


def _environment(path: Path, structure: Structure) -> Environment:
    values = [weight.value for weight in structure.weights]
    dtypes = sorted({value.dtype for value in values})
    return Environment(runtime="file", model=path.name, dtypes=dtypes, weights_hash=digest(values))
