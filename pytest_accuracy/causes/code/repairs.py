"""Small edits of one statement, as porters often need them. They are guesses, so they come last."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator

from pytest_accuracy.causes.attributes import with_inverses
from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.source.mutations import Clues, Mutation, Mutator
from pytest_accuracy.source.syntax import callee_name
from pytest_accuracy.traces.expressions import Step
from pytest_accuracy.traces.runner import Scope

SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr
Tier = Callable[[Mutator], Iterator[Mutation]]


class Repairs:
    def __init__(self, difference: Difference, relation: str, wanted: Iterable[Step]) -> None:
        """`wanted` are the baseline's steps that are likeliest to be missing."""
        self._difference = difference
        self._scopes: dict[ast.stmt, Scope | None] = {}
        steps = [*wanted, *(step for region in difference.baselines for step in region.steps)]
        parts = [part for step in steps for part in step.parts()]
        plain = [each.plain for each in parts]
        plain += [n.value for s in steps for n in ast.walk(s.node) if isinstance(n, ast.Constant)]
        small = {each for each in plain if type(each) is int and abs(each) < 5}
        names = (callee_name(each.node).replace("_", "") for each in steps)
        self.clues = Clues(
            numbers=list(dict.fromkeys([*with_inverses(plain)[:12], *difference.code.numbers])),
            integers=sorted(small | {-1}, key=lambda each: (each != -1, abs(each))),
            functions=list(dict.fromkeys(filter(None, names)))[:12],
            relation=relation,
        )

    def scope(self, step: Step) -> Scope | None:
        if not step.site or not isinstance(statement := step.site.statement, SIMPLE):
            return None
        if statement not in self._scopes:
            run, target = self._difference.code.run_target, self._difference.fault.target
            self._scopes[statement] = target.scope(step.site.function, statement, run)
        return self._scopes[statement]

    def of_expression(self, step: Step) -> Iterator[Mutation]:
        for tier in (Mutator.likely, Mutator.unlikely):
            yield from self._mutations(step, ast.Expr(step.node), tier)

    def of_statement(self, step: Step, tier: Tier) -> Iterator[Mutation]:
        assert step.site is not None
        return self._mutations(step, step.site.statement, tier)

    def _mutations(self, step: Step, root: ast.stmt, tier: Tier) -> Iterator[Mutation]:
        if scope := self.scope(step):
            found = tier(Mutator(root, scope, self.clues))
            yield from (each for each in found if ast.dump(each.new) != ast.dump(each.old))


def statements_of(difference: Difference, steps: list[Step]) -> list[Step]:
    """One step for each statement that made these values or their plain operands, latest first."""
    found = [each for step in reversed(steps) for each in difference.target.moves(step)]
    for step in found:
        origins = (part.origin for part in step.parts() if part.origin and not part.value)
        wholes = step.operands.values() if step.site is None else ()
        found += [each for each in (*origins, *wholes) if each not in found]
    return list({step.site.statement: step for step in found if step.site}.values())
