"""`pytest-accuracy compare` on two checkpoints."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from pytest_accuracy.diagnosis.causes.weights import differs
from pytest_accuracy.diagnosis.stored.weights import weight_causes
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float, widen
from pytest_accuracy.numerics.values import digest
from pytest_accuracy.pairing.links import Link
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.recordings.foreign.checkpoints import is_checkpoint, read_checkpoint
from pytest_accuracy.results.causes import Fix, RootCause, shorten
from pytest_accuracy.results.check import Divergence, Environment, Symptom
from pytest_accuracy.results.comparison import Comparison, Layer
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.runtimes.structure import Structure, Weight
from pytest_accuracy.settings import Settings, Tolerance

recognises = is_checkpoint


def compare(baseline: Path, target: Path, settings: Settings) -> Comparison:
    theirs, ours = read_checkpoint(baseline), read_checkpoint(target)
    links, _ = pair_weights(theirs, [], ours, list, settings.mapping, True)
    ignored = _ignored([*theirs.weights, *ours.weights], settings)
    judged = [k for k in links.by_target.values() if ignored.isdisjoint([k.target, *k.sources])]
    if not judged:
        raise CannotCheck(
            f"No tensor was compared: {baseline} and {target} have none in common that is not "
            "ignored. Check that they are of one model, or give --mapping."
        )
    errors = {link: relative_error(link.expected(), link.target.value.read()) for link in judged}
    wrong = {link: errors[link] for link in judged if not _holds(link, settings.tolerance)}
    alone = [[w for w in s.weights if w not in links and w not in ignored] for s in (theirs, ours)]
    spare = {w for side in alone for w in side if _is_spare(w, judged)}
    missing, extra = ([w for w in side if w not in spare] for side in alone)
    causes = [*weight_causes(wrong.items(), theirs, ours, links, "suspected")]
    causes += _unpaired(missing, extra)
    result = Comparison(
        verdict="fail" if causes else "pass",
        layers=[*(_row(k, errors[k], k in wrong) for k in judged), *_lone_rows(*alone)],
        compared=len({source for link in judged for source in link.sources}),
        total=len(theirs.weights),
        root_causes=causes,
        notes=list(_notes(judged, spare)),
        baseline=_environment(baseline, theirs),
        target=_environment(target, ours),
    )
    result.headline = f"{result.compared} of {count(result.total, 'tensor')} compared"
    for rank, cause in enumerate(causes, 1):
        cause.rank = rank
    for first in causes[:1]:
        result.headline = f"{count(len(causes), 'cause')}, {result.headline}"
        result.first_divergence = Divergence(stage="weights", module=first.modules[0])
        result.symptoms = [Symptom(kind="wrong_output", evidence=first.evidence)]
        result.next_actions = [cause.fix.hint for cause in causes if cause.fix]
    return result


def _ignored(weights: list[Weight], settings: Settings) -> set[Weight]:
    found = set()
    for pattern in settings.ignore:
        patterns = pattern, f"{pattern}.*"
        matched = {w for w in weights if any(fnmatchcase(w.path, each) for each in patterns)}
        if not matched:
            raise CannotCheck(f"--ignore {pattern} matches no tensor. Correct it or leave it out.")
        found |= matched
    return found


def _holds(link: Link, tolerance: str | Tolerance) -> bool:
    if tolerance == "auto":
        return not differs(link)
    rtol = atol = 0.0
    if isinstance(tolerance, Tolerance):
        rtol, atol = tolerance.rtol or 0.0, tolerance.atol or 0.0
    actual, expected = widen(link.target.value.read()), widen(link.expected())
    return bool(np.allclose(actual, expected, rtol, atol, equal_nan=True))


def _is_spare(weight: Weight, judged: list[Link]) -> bool:
    """A counter such as num_batches_tracked or position_ids, or a tied matrix's second name."""
    shape, array = weight.value.shape, weight.value.read()
    if not is_float(weight.value.dtype):
        return not shape or np.array_equal(array.reshape(-1), np.arange(array.size))
    paired = (each.value for link in judged for each in (link.target, *link.sources))
    return len(shape) > 1 and any(v.shape == shape and (v.read() == array).all() for v in paired)


def _unpaired(missing: list[Weight], extra: list[Weight]) -> Iterator[RootCause]:
    theirs, ours = ({each.path: each for each in side} for side in (missing, extra))
    for kind, paths, words, hint in (
        (
            "shape",
            theirs.keys() & ours,
            "The shapes differ for",
            "Use one configuration",
        ),
        ("missing", theirs.keys() - ours, "The target lacks", "Convert them too"),
        ("extra", ours.keys() - theirs, "Only the target has", "Find what makes them"),
    ):
        if weights := [each for each in (*missing, *extra) if each.path in paths]:
            summary = f"{words} {name_modules(each.path for each in weights)}."
            yield RootCause(
                status="suspected",
                confidence=0.5,
                domain="checkpoint",
                stage="weights",
                kind=f"weight_{kind}",
                modules=list(dict.fromkeys(each.owner.path for each in weights)),
                summary=shorten(summary),
                evidence=[
                    f"The {'baseline' if each in missing else 'target'}'s {each.path} has the "
                    f"shape {each.value.shape}."
                    for each in sorted(weights, key=lambda weight: weight.path)[:6]
                ],
                checks=["No tensor on the other side has their name and shape, or their values."],
                fix=Fix(hint=f"{hint}, pair them with --mapping, or leave them out with --ignore."),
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


def _lone_rows(theirs: list[Weight], ours: list[Weight]) -> Iterator[Layer]:
    yield from (Layer(module=each.path, target_module=None, status="unpaired") for each in theirs)
    yield from (Layer(module=None, target_module=each.path, status="unpaired") for each in ours)


def _notes(judged: list[Link], spare: set[Weight]) -> Iterator[str]:
    if turned := [k.target.path for k in judged if k.turn_sources != k.turn_target]:
        yield f"Stored transposed, and compared so: {name_modules(turned)}."
    if cast := [k for k in judged if k.target.value.dtype != k.sources[0].value.dtype]:
        types = f"{cast[0].target.value.dtype} for the baseline's {cast[0].sources[0].value.dtype}"
        yield f"Of another type, such as {types}: {name_modules(k.target.path for k in cast)}."
    if spare:
        names = name_modules(sorted(each.path for each in spare))
        yield f"On one side only, but a counter or a copy of a compared tensor: {names}."


def _environment(path: Path, structure: Structure) -> Environment:
    values = [weight.value for weight in structure.weights]
    dtypes = sorted({value.dtype for value in values})
    return Environment(runtime="file", model=path.name, dtypes=dtypes, weights_hash=digest(values))
