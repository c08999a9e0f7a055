"""Edits that could close the gap in a run, and still be wrong advice."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable
from functools import cache, cached_property

from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.causes.code.rearranging import Edits
from pytest_accuracy.source.bindings import may_be_unbound
from pytest_accuracy.source.files import Span, span_of
from pytest_accuracy.source.mutations import Mutation
from pytest_accuracy.source.syntax import is_literal
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.expressions import Step

Arithmetic = dict[tuple[str, tuple[float, ...]], set[ast.BinOp]]
"""The places where an operator is applied, by the text and by the numbers that went in."""


class Soundness:
    def __init__(self, difference: Difference) -> None:
        self._difference = difference
        self._run_by_baseline = cache(self._find_run_by_baseline)

    def allows(self, edits: Edits) -> bool:
        flaws = (
            self._edits_baseline,
            self._reads_unbound,
            self._alters_shared_number,
            self._freezes_state,
            self._disables_a_test,
        )
        return not any(has_flaw(*edit) for edit in edits for has_flaw in flaws)

    def _edits_baseline(self, step: Step, mutation: Mutation) -> bool:
        """The two sides may share a helper or a base class. A branch of its own is the target's."""
        assert step.site is not None
        old = mutation.old
        is_reported = not isinstance(old, ast.Constant | ast.Slice | ast.Tuple)
        return span_of(old if is_reported else step.node) in self._run_by_baseline(
            step.site.function
        )

    def _find_run_by_baseline(self, function: Definition) -> set[Span]:
        sites = {each.site for each in self._difference.baseline_steps}
        sites |= self._difference.fault.baseline.sites_run(function)
        own = (each for each in sites if each and each.function == function)
        return {span_of(each.node) for each in own if not each.is_write}

    def _reads_unbound(self, step: Step, mutation: Mutation) -> bool:
        """A variable that this run has, and a run through another branch would not."""
        assert step.site is not None
        file = self._difference.fault.sources.file(step.site.function.file)
        around = file.lineage(step.site.statement) if file else []
        names = (each.id for each in ast.walk(mutation.new) if isinstance(each, ast.Name))
        return any(may_be_unbound(name, around) for name in set(names))

    def _alters_shared_number(self, _step: Step, mutation: Mutation) -> bool:
        """The baseline has this very arithmetic, so another number in it can only fit by chance."""
        if not (old := _replaced_by_number(mutation.old, mutation.new)):
            return False
        own, theirs = self._arithmetic
        edited = (key for key, nodes in own.items() for n in nodes if old in (n, n.left, n.right))
        return any(len(own[key]) <= len(theirs.get(key, ())) for key in edited)

    def _disables_a_test(self, step: Step, mutation: Mutation) -> bool:
        """Where the baseline compares nothing, another function in a comparison can help only by
        making it always false, as `x.tanh() > 20` is.
        """
        assert step.site is not None
        tests = (each for each in ast.walk(step.site.statement) if isinstance(each, ast.Compare))
        if mutation.kind != "function" or not any(mutation.old in ast.walk(t) for t in tests):
            return False
        steps = self._difference.baseline_steps
        return not any(each.value and each.value.dtype == "bool" for each in steps)

    def _freezes_state(self, _step: Step, mutation: Mutation) -> bool:
        """A number that the baseline keeps as state may be another one in the next call."""
        written = _literals(mutation.new) - _literals(mutation.old)
        return bool(written) and not written.isdisjoint(self._baseline_state)

    @cached_property
    def _baseline_state(self) -> set[float]:
        """The numbers that it reads from attributes which the same function sets."""
        numbers = set()
        for step in self._difference.baseline_steps:
            if (
                step.site
                and isinstance(step.node, ast.Attribute)
                and type(step.plain) in (int, float)
            ):
                file = self._difference.fault.sources.file(step.site.function.file)
                around = file.lineage(step.site.statement) if file else []
                nodes = (n for f in around if isinstance(f, ast.FunctionDef) for n in ast.walk(f))
                stored = {
                    n.attr
                    for n in nodes
                    if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
                }
                if step.node.attr in stored:
                    numbers.add(step.plain)
        return numbers

    @cached_property
    def _arithmetic(self) -> tuple[Arithmetic, Arithmetic]:
        difference = self._difference
        return _arithmetic(difference.computation.steps), _arithmetic(difference.baseline_steps)

    def freezes_a_size(self, edits: Edits) -> bool:
        """Whether it writes a bare number that may be right only for this input's shape."""
        for _, mutation in edits:
            number = ast.literal_eval(mutation.new) if is_literal(mutation.new) else None
            if mutation.kind == "constant" and number and abs(number) not in (1, 2):
                settings, sizes = self._baseline_numbers
                if _is_among(number, sizes) and not _is_among(number, settings):
                    return True
        return False

    @cached_property
    def _baseline_numbers(self) -> tuple[set[float], set[float]]:
        """Those that are written or set, and those that come from a tensor's shape."""
        settings: set[float] = set()
        sizes: set[float] = set()
        measured: set[Step] = set()
        for step in self._difference.baseline_steps:
            if step.value:
                sizes.update(step.value.shape)
                continue
            if any(e.value or e in measured for e in (*step.operands.values(), step.origin) if e):
                measured.add(step)
            if type(step.plain) in (int, float):
                (sizes if step in measured else settings).add(step.plain)
        return settings, sizes


def _literals(node: ast.expr) -> set[object]:
    return {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}


def _replaced_by_number(old: ast.expr, new: ast.expr) -> ast.expr | None:
    """The part of `old` that `new` has a number for, if nothing else differs."""
    if is_literal(new):
        return old
    if isinstance(old, ast.BinOp) and isinstance(new, ast.BinOp) and type(old.op) is type(new.op):
        pairs = (old.left, new.left), (old.right, new.right)
        changed = [(a, b) for a, b in pairs if ast.dump(a) != ast.dump(b)]
        return _replaced_by_number(*changed[0]) if len(changed) == 1 else None
    return None


def _arithmetic(steps: Iterable[Step]) -> Arithmetic:
    found: Arithmetic = {}
    for step in steps:
        if step.site and isinstance(step.node, ast.BinOp):
            numbers = tuple(e.plain for e in step.parts() if type(e.plain) in (int, float))
            found.setdefault((ast.unparse(step.node), numbers), set()).add(step.node)
    return found


def _is_among(number: float, others: set[float]) -> bool:
    forms = abs(number), 1 / abs(number)
    return any(math.isclose(form, abs(each), rel_tol=1e-4) for form in forms for each in others)
