"""The code that converts and loads a checkpoint, where the target's factory runs it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from pytest_accuracy.causes.built import candidates
from pytest_accuracy.causes.built.candidates import Candidate
from pytest_accuracy.causes.built.search import Repair, Search, effects_of, if_affordable
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.free_run import FreeRun
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link, loading
from pytest_accuracy.engine.prove import closes, prove
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.permutations import row_order
from pytest_accuracy.results.text import LAYER_NUMBER, name_modules
from pytest_accuracy.source.slices import Slicer, Step
from pytest_accuracy.traces.building import Build
from pytest_accuracy.traces.changes import Change, EditConstruction, LoadWeights
from pytest_accuracy.traces.structure import Weight

MOST_FOLLOWED = 3
MOST_EDITS = 40


def history_of(fault: Fault, weight: Weight) -> Build | None:
    """Each takes a run of the factory, so one weight stands for those of all repeats of a block."""
    known: dict[str, Build | None] = fault.lab.remembered.setdefault(history_of, {})
    key = LAYER_NUMBER.sub("*", weight.path)
    if key not in known and len(known) < MOST_FOLLOWED and isinstance(fault, LayerFault):
        with if_affordable():
            known[key] = fault.lab.experiment(
                fault.subject, lambda: fault.target.history_of(weight)
            )
    return known.get(key)


@dataclass(eq=False, kw_only=True)
class WrongOutput(Fault):
    """The model's own output, in a free run."""

    measurement: Measurement

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        found = self.measurement
        run = FreeRun(found.boundaries.values(), found.limits, only_final=True)
        with self.target.changed(changes):
            run.of(found.sides.target)
        return worst(found.free_gap(b, run) for b in found.finals if b.state != "ignored")


def findings(fault: LayerFault) -> list[Finding]:
    """A port may change weights on purpose, as in folding a norm, and then loading the baseline's
    mends nothing. If one edit of the converter mends the whole model, it explains every fault.
    """
    remembered = fault.lab.remembered
    if findings not in remembered:
        remembered[findings] = []
        with fault.lab.contained(), if_affordable():
            remembered[findings] = _search(fault)
    return list(remembered[findings])


def _search(fault: LayerFault) -> list[Finding]:
    saved = [link for link in fault.sides.differing_weights if link.target.kind != "constant"]
    if not (saved and fault.can_experiment and fault.sides.isolates):
        return []
    output = WrongOutput(
        lab=fault.lab,
        stage="weights",
        subject=say("common.the_output"),
        baseline=fault.baseline,
        target=fault.target,
        seconds=fault.seconds,
        measurement=fault.measurement,
    )
    gap = output.attempt([])
    if gap is None or closes(gap) or closes(output.attempt([loading(saved)])):
        return []
    output.gap = gap
    return prove(output, guesses=_guesses(fault, output, [link.target for link in saved]))


def _guesses(fault: LayerFault, output: WrongOutput, weights: list[Weight]) -> Iterator[Hypothesis]:
    def mends(change: EditConstruction) -> bool:
        return any(effects_of(change, LoadWeights)) and closes(output.attempt([change]))

    steps: dict[ast.expr, Step] = {}
    for weight in weights:
        if (history := history_of(fault, weight)) and history.made_at:
            found = Slicer(fault.sources, history).of_line(history.made_at)
            steps = {each.written.node: each for each in found} | steps
    if not steps:
        return
    search, near = Search(fault, fault.target.structure.root), list(steps.values())
    near.sort(key=lambda each: len(list(each.chain())))
    edits = chain(
        _of_counts(near),
        _with_scaled_terms(near),
        candidates.other_variables(near, "", None, related=False),
        candidates.small_edits(fault, near, search.run_as_far_as, ("operator", "swap", "variable")),
    )
    if repair := search.repair("converter", islice(edits, MOST_EDITS), mends):
        yield _hypothesis(fault, repair)


def _of_counts(steps: Sequence[Step]) -> Iterator[Candidate]:
    """One operand alone, for a count that is computed from two others."""
    found = candidates.one_operand(steps)
    return (each for each in found if each.step.run and each.new in each.step.run.numbers)


def _with_scaled_terms(steps: Sequence[Step]) -> Iterator[Candidate]:
    """A term of a sum, times a variable that went into the sum's other term."""
    for step in (each for each in steps if isinstance(each.written.node, ast.BinOp)):
        node = step.written.node
        assert isinstance(node, ast.BinOp)
        behind = (each for each in steps if each.run is step.run and each.written.node is not node)
        factors = [
            operand.id
            for each in behind
            for product in ast.walk(each.written.node)
            if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult)
            for operand in (product.left, product.right)
            if isinstance(operand, ast.Name)
        ]
        for term in (node.left, node.right) if isinstance(node.op, ast.Add | ast.Sub) else ():
            if not isinstance(term, ast.BinOp):
                yield from (Candidate(step, term, f"{ast.unparse(term)} * {f}") for f in factors)


def _hypothesis(fault: LayerFault, repair: Repair) -> Hypothesis:
    changed = [w for each in effects_of(repair.change, LoadWeights) for w in each.values]
    links = [link for each in changed if (link := fault.sides.links.by_target.get(each))]
    paths = name_modules(each.path for each in changed)
    return Hypothesis(
        kind="weight_converted",
        mistake=repair.key,
        domain="checkpoint",
        summary=say("causes.converted_wrongly", weights=paths, words=repair.words),
        hint=repair.hint,
        changes=[repair.change],
        modules=list(dict.fromkeys(w.owner.path for link in links for w in link.sources)),
        target_modules=list(dict.fromkeys(each.owner.path for each in changed)),
        places=repair.places,
        evidence=[line for link in links[:1] if (line := _permutation(link))],
    )


def _permutation(link: Link) -> str | None:
    found = row_order(link.expected(), link.target.value.read())
    return say("causes.weight_is", path=link.target.path, words=found.words) if found else None
