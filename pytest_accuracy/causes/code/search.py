"""From a wrong value to its cause in the code: an edit that closes the gap, or else the line."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, takewhile
from math import prod

from pytest_accuracy.causes import repro
from pytest_accuracy.causes.code.attention import wrongly_attended
from pytest_accuracy.causes.code.callers import other_arguments
from pytest_accuracy.causes.code.conditions import Condition, deciding
from pytest_accuracy.causes.code.cuts import Cut, CutSearch
from pytest_accuracy.causes.code.difference import Difference, WrongValue
from pytest_accuracy.causes.code.edits import brief, edit_hypothesis, together
from pytest_accuracy.causes.code.proposals import Proposals
from pytest_accuracy.causes.code.rearranging import Edits, other_loops, unnested
from pytest_accuracy.causes.code.repairs import Repairs
from pytest_accuracy.causes.code.soundness import Soundness
from pytest_accuracy.causes.code.wording import Wording
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.causes import LONGEST_SUMMARY
from pytest_accuracy.results.text import figure
from pytest_accuracy.source import origins
from pytest_accuracy.source.mutations import Mutation
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.expressions import Step

# Each try is a run, so a large computation gets fewer. Counted, not timed, to be repeatable.
ELEMENTS_TO_SPEND, STEPS_TO_SPEND, OPERATIONS_TO_SPEND = 3e8, 2e5, 1.5e4
FEWEST_TRIES, MOST_TRIES = 24, 160
WORDED_BY_STEPS = ("derived", "reordered")


def explain(code: WrongValue) -> Iterator[Hypothesis]:
    """Guesses for `prove`: the edits, and last the place alone. There are none without source."""
    if search := Search.of(code):
        yield from search.edits()
        yield from search.places()


class Search:
    def __init__(self, difference: Difference) -> None:
        self.difference, self._fault = difference, difference.fault
        made = (step.value for step in difference.computation.steps if not step.origin)
        elements = sum(prod(value.shape) for value in made if value)
        steps = len(difference.computation.steps)
        affordable = min(ELEMENTS_TO_SPEND / (elements + 1), STEPS_TO_SPEND / steps, MOST_TRIES)
        self._cut_search = CutSearch(difference, int(max(affordable, FEWEST_TRIES)))
        operations = len(difference.code.target_operations) + 1
        self._most = int(max(min(affordable, OPERATIONS_TO_SPEND / operations), FEWEST_TRIES))
        self._soundness = Soundness(difference)

    @classmethod
    def of(cls, code: WrongValue) -> Search | None:
        difference = Difference.of(code)
        return cls(difference) if difference else None

    @cached_property
    def cuts(self) -> list[Cut]:
        return self._cut_search.cuts(wrongly_attended(self.difference, {}) is not None)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.difference, self.cuts[0])

    @cached_property
    def _repairs(self) -> Repairs:
        relation = self.wording.relation
        return Repairs(
            self.difference, relation.kind if relation else "", self.wording.baseline_steps
        )

    @cached_property
    def _proposals(self) -> Proposals:
        # With many faults in one model, each later one gets fewer.
        searched = {f.hypothesis.key for f in self._fault.lab.findings if is_in_code(f.hypothesis)}
        most = max(self._most // (len(searched) + 1), FEWEST_TRIES)
        return Proposals(self.difference, self.cuts, self._repairs, most)

    @cached_property
    def _condition(self) -> Condition | None:
        return deciding(self.difference, list(self.cuts[0]))

    @cached_property
    def _facts(self) -> list[str]:
        return self.wording.facts()

    def edits(self) -> Iterator[Hypothesis]:
        if not any(each.hypothesis.key == self.line.key for each in self._fault.lab.findings):
            yield from self._hypotheses(self._all_edits())  # Otherwise all have been tried.

    def reorderings(self) -> Iterator[Hypothesis]:
        return self._hypotheses(self._proposals.reorderings())

    def other_loops(self) -> Iterator[Hypothesis]:
        for ((step, mutation),) in filter(self._soundness.allows, other_loops(self.difference)):
            found = self._one_edit(step, mutation)
            summary = say("common.full_stop", text=found.summary)
            yield replace(found, summary=summary, seen_as=self._fault)

    def other_arguments(self) -> Iterator[Hypothesis]:
        found = other_arguments(self.difference, [self.difference.target.end.maker])
        return self._hypotheses(islice(found, self._most))

    def _all_edits(self) -> Iterator[Edits]:
        """A size is written as a number only if no edit that names it will do."""
        last_resorts = []
        for edits in self._proposed():
            if self._soundness.freezes_a_size(edits):
                last_resorts.append(edits)
            else:
                yield edits
        yield from last_resorts

    def _proposed(self) -> Iterator[Edits]:
        yield from self._proposals.small()
        if condition := self._condition:
            yield from ([(condition.step, each)] for each in condition.mutations())
        else:
            yield from self._proposals.large()

    def _hypotheses(self, proposals: Iterable[Edits]) -> Iterator[Hypothesis]:
        seen = set()
        for edits in takewhile(lambda _: self._fault.lab.has_time_to_search(), proposals):
            key = frozenset((each.old, ast.dump(each.new)) for _, each in edits)
            if key not in seen and all(ast.dump(m.old) != ast.dump(m.new) for _, m in edits):
                seen.add(key)
                if self._soundness.allows(edits):
                    yield self._edited(unnested(edits))

    def _edited(self, edits: Edits) -> Hypothesis:
        found, line = together([self._one_edit(*each) for each in edits]), self.line
        kind = edits[0][1].kind
        opening = say("common.full_stop", text=found.summary)
        if kind in WORDED_BY_STEPS:
            opening = say("causes.steps_reordered") if kind == "reordered" else self._opening
        elif kind == "if":
            opening = self._skipped
        return replace(
            found,
            summary=_as_many_as_fit(opening, self._facts if found.domain == "model" else []),
            places=[*found.places, *(self._made_at(edits[0][0]) if kind == "derived" else ())],
            computation=line.computation if self._is_shown(edits[0][1].old) else None,
            baseline_place=line.baseline_place,
            evidence=line.evidence,
            seen_as=self._fault,
        )

    def _made_at(self, step: Step) -> list[Place]:
        """A step that is missing where a value or a mask is used could go where it is made."""
        region, is_mask = self.difference.target, self.difference.agreement.is_mask
        used = [] if step in region else [step]
        if self.wording.attended:
            masks = [each for each in region.before([region.end]) if is_mask(each.value)]
            used = masks[-1:] or used
        made = (e for each in used for e in region.moves(each) if e.operands and not e.origin)
        return list(dict.fromkeys(each.place for each in made if each.site and each.place))[:3]

    def _is_shown(self, node: ast.expr) -> bool:
        """False for a tensor beside the two computations, which then say nothing of its edit."""
        steps = [each for each in self.difference.computation.steps if each.node is node]
        shown = {each.maker for each in self.difference.target.before(self.cuts[0])}
        makers = {part.maker for step in steps for part in step.parts() if part.value}
        return (
            not any(step.value for step in steps)
            or self.wording.step.maker in makers
            or (any(step.maker in shown for step in steps))
        )

    def _one_edit(self, step: Step, mutation: Mutation) -> Hypothesis:
        assert step.site is not None
        found = edit_hypothesis(self._fault.sources, step.site, mutation)
        return (
            replace(found, repro=partial(self._repro, step, mutation)) if found.operator else found
        )

    def _repro(self, step: Step, mutation: Mutation) -> str | None:
        scope = self._repairs.scope(step)
        if not (found := scope and mutation.call and scope.arguments(mutation.call)):
            return None
        callee, args, kwargs = found
        named = dict(zip(mutation.parameters, args, strict=False))
        new = {mutation.parameter: ast.literal_eval(mutation.values[1])}
        is_positional = mutation.parameter in named
        fixed = (tuple((named | new).values()), kwargs) if is_positional else (args, kwargs | new)
        return repro.of_call(self._fault.target, callee, [(args, kwargs), fixed])

    @cached_property
    def _opening(self) -> str:
        code = self.difference.code
        if code.wrong.shape != code.right.shape:
            shapes = say("causes.shapes_differ", target=code.wrong.shape, baseline=code.right.shape)
            return sentences(self.wording.steps(), shapes)
        if self.wording.attended:
            return self.wording.attended
        where = brief(ast.unparse(self.wording.step.node))
        error = figure(self._fault.gap.error)
        return self.wording.steps() or say("causes.values_diverge", error=error, code=where)

    @property
    def _skipped(self) -> str:
        assert self._condition is not None
        kind = "causes.branch_taken" if self._condition.held else "causes.branch_skipped"
        return say(kind, condition=brief(ast.unparse(self._condition.step.node), 80))

    @cached_property
    def _blamed(self) -> list[Step]:
        """The cut's steps, and those before them that are wrong too and on other lines."""
        region, cut = self.difference.target, sorted(self.cuts[0], key=lambda each: each.position)
        earlier = [each for each in region.before(cut) if each in region and not each.origin]
        # With two faults, or one that nothing in the baseline matches, only the end closes the gap.
        is_at_the_end = self.cuts[0] == self._cut_search.last
        steps = [*earlier, *cut] if is_at_the_end else [*cut, *earlier[::-1]]
        return list({each.place: each for each in steps if each.place}.values())

    @cached_property
    def line(self) -> Hypothesis:
        """What is known without an edit."""
        places, theirs = [s.place for s in self._blamed if s.place][:4], self.wording.baseline_place
        places += self._made_at(self.wording.step)
        at = say("common.at_place", places=self._fault.sources.name(theirs)) if theirs else ""
        computation = self.wording.computation
        tables = list(self._tables())
        places += [place for _, made_at in tables for place in made_at]
        facts = [*self._facts, *(say("causes.table_unmatched", name=name) for name, _ in tables)]
        return Hypothesis(
            kind="code",
            mistake=tuple(places[:1]),
            domain="model",
            summary=_as_many_as_fit(self._opening, facts),
            hint=say("causes.compute_as_baseline" if computation else "causes.compare_line", at=at),
            places=places,
            baseline_place=theirs,
            computation=computation,
            evidence=facts,
            seen_as=self._fault,
        )

    def _tables(self) -> Iterator[tuple[str, list[Place]]]:
        """The wrong steps' tensors that a constructor computed, each with the lines that do so."""
        region, fault = self.difference.target, self._fault
        leaves = (s for s in region.before(self.cuts[0]) if s in region and not s.inputs())
        for name, step in {ast.unparse(each.node): each for each in leaves}.items():
            if name.startswith("self.") and step.owner:
                code = fault.target.code_of(step.owner)
                if chain := origins.formula(fault.sources, code, name.removeprefix("self.")):
                    yield name, [each.place for each in chain[::-1]]

    def places(self) -> Iterator[Hypothesis]:
        """No edit closes the gap. The baseline's values, or another branch, can still locate it."""
        line = self.line
        if (condition := self._condition) and (place := condition.step.place):
            yield replace(
                line,
                kind="condition",
                mistake=(place,),
                summary=_as_many_as_fit(self._skipped, [self._opening, *self._facts]),
                hint=say("causes.fix_condition"),
                changes=[condition.change],
                places=[place],
            )
        # Replacing the wrong value itself proves a place only if its line's inputs agree.
        code = self.difference.code  # And another shape may be the port's own choice.
        is_on_one_line = len(self._blamed) == 1 and code.wrong.shape == code.right.shape
        if self.cuts[0] != self._cut_search.last or is_on_one_line:
            yield replace(line, changes=[self._cut_search.change(self.cuts[0])])
        yield replace(line, evidence=[*line.evidence, say("causes.only_wrong_tensor_replaced")])


def is_in_code(hypothesis: Hypothesis) -> bool:
    return hypothesis.kind == "code" or any(isinstance(c, EditSource) for c in hypothesis.changes)


def _as_many_as_fit(opening: str, more: Iterable[str]) -> str:
    for sentence in more:
        if sentence not in opening and len(opening) + len(sentence) < LONGEST_SUMMARY:
            opening = sentences(opening, sentence)
    return opening
