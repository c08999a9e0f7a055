"""Edits that keep the target's own steps, and change only how they are put together."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product

from pytest_accuracy.catalogue.spellings import keyword_names
from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.causes.code.reach import method, transposed
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.source.syntax import callee_name, replaced
from pytest_accuracy.traces.expressions import Step

Edits = list[tuple[Step, Mutation]]
"""They are made together. Each step is one in the statement that its mutation changes."""
FARTHEST = 3
REDUCTIONS = ("max", "min", "amax", "amin", "mean", "sum", "std", "var", "norm")
KEEPS_AXES = keyword_names("keepdim")


def unnested(edits: Edits) -> Edits:
    """An edit inside another becomes a part of that one, so that each can be typed in alone."""
    inside = {
        outer.old: {
            m.old: m.new for _, m in edits if m is not outer and m.old in ast.walk(outer.old)
        }
        for _, outer in edits
    }
    return [
        (step, replace(each, new=replaced(each.new, inside[each.old])))
        for step, each in edits
        if not any(each.old in inner for old, inner in inside.items() if old is not each.old)
    ]


def reordered(step: Step) -> Iterator[Edits]:
    """Exchanges the step with each of the few that lead to it, also on earlier lines."""
    for subject in _subjects(step):
        earlier: Step | None = subject
        for _ in range(FARTHEST):
            earlier = earlier and _written(earlier)
            if earlier is None or earlier.frame != step.frame or not _subjects(earlier):
                break
            for source in _subjects(earlier):
                first = replaced(step.node, {subject.node: source.node})
                between = replaced(subject.node, {earlier.node: first})
                second = Mutation(
                    step.node, replaced(earlier.node, {source.node: between}), "reordered"
                )
                apart = [(earlier, Mutation(earlier.node, first, "reordered"))]
                yield [*(apart if between is subject.node else ()), (step, second)]
            earlier = _subjects(earlier)[0]


def moved_layers(step: Step) -> Iterator[Edits]:
    """A layer such as a norm goes from before a residual branch to after it, or the other way."""
    step = step.maker if step.maker.frame == step.frame else step
    earlier = [step]
    for each in earlier:
        earlier += [e for e in each.inputs() if e.frame == step.frame and e not in earlier]
    calls = [each for each in earlier[1:] if _is_layer_call(each)][:FARTHEST]
    for call in calls if step.is_editable else ():
        source = _subjects(call)[0].node
        if _is_layer_call(step):
            subject = _subjects(step)[0].node
            inward = Mutation(source, replaced(step.node, {subject: source}), "reordered")
            yield [(call, inward), (step, Mutation(step.node, subject, "reordered"))]
        outward = Mutation(step.node, replaced(call.node, {source: step.node}), "reordered")
        yield [(call, Mutation(call.node, source, "reordered")), (step, outward)]


def _is_layer_call(step: Step) -> bool:
    return bool(step.callee and step.callee.layer and _subjects(step))


def exchanged_lines(difference: Difference, step: Step) -> Iterator[Edits]:
    """For `x = f(x)` beside `x = g(x)`, however many steps each line has."""
    steps = (s for s in difference.computation.steps if s.frame == step.frame and s.is_editable)
    lines = [each for each in steps if each.site and each.site.is_outermost]
    for first, second in pairwise(lines):
        targets = {_assigned(first), _assigned(second)}
        if len(targets - {None}) == len(targets) == 1 and step in (*first.parts(), *second.parts()):
            pairs = (first, second), (second, first)
            yield [(own, Mutation(own.node, other.node, "reordered")) for own, other in pairs]


def _assigned(step: Step) -> str | None:
    statement = step.site and step.site.statement
    return ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else None


def _subjects(step: Step) -> list[Step]:
    """The tensors that it acts on: a call's first one, and either of an operator's."""
    if not step.is_editable or not isinstance(step.node, ast.Call | ast.BinOp | ast.Subscript):
        return []
    found = [each for each in step.arguments() if each.is_editable]
    return found if isinstance(step.node, ast.BinOp) else found[:1]


def _written(step: Step) -> Step | None:
    """For a variable, the expression that gave it its value."""
    return step.origin if isinstance(step.node, ast.Name) else step


def slips(difference: Difference, steps: list[Step]) -> Iterator[Edits]:
    """A reshape for a transpose, names unpacked in another order, a lost copy or result."""
    everything, frames = difference.computation.steps, {each.frame for each in steps}
    wrong = difference.target.before([difference.target.end])
    transposes = {step.node: (step, found) for step in wrong if (found := _as_transpose(step))}
    if transposes:  # One may undo the other, so all are mended at once.
        yield list(transposes.values())
    for step in steps:
        yield from _exchanged_names(step)
        yield from _for_each_sample(step.maker)
        if step.value and isinstance(step.node, ast.Name):
            yield from _copied(step, everything)
    for step in everything:
        if step.frame in frames and step.site and step.site.is_outermost and not step.origin:
            yield from _kept(step)


def _as_transpose(step: Step) -> Mutation | None:
    """For a reshape to the same sizes in another order."""
    if callee_name(step.node) not in ("reshape", "view") or not _subjects(step):
        return None
    subject = _subjects(step)[0]
    have, want = (each.value.shape if each.value else () for each in (subject, step))
    if sorted(have) != sorted(want) or regroups(have, want):
        return None
    left: list[int | None] = list(have)
    axes = []
    for at, size in enumerate(want):
        axes.append(at if left[at] == size else left.index(size))
        left[axes[-1]] = None
    return Mutation(step.node, transposed(subject.node, tuple(axes))[0], "scrambled")


def _for_each_sample(step: Step) -> Iterator[Edits]:
    """A reduction over the whole tensor mixes the samples of a batch."""
    name = callee_name(step.node)
    if name in REDUCTIONS and step.value and step.value.shape == ():
        for subject in _subjects(step):
            rank = len(subject.value.shape) if subject.value else 0
            for axes, keyword in product(dict.fromkeys([(*range(1, rank),), (-1,)]), KEEPS_AXES):
                function = f"a{name}" if name in ("max", "min") else name
                new = method(subject.node, function, [axes], {keyword: literal(True)})
                yield [(step, Mutation(step.node, new, "reduction"))]


def _exchanged_names(step: Step) -> Iterator[Edits]:
    item = step.origin
    for whole in item.operands.values() if item and not item.site else ():
        for target in getattr(whole.site and whole.site.statement, "targets", ()):
            for one, other in combinations(getattr(target, "elts", ())[:4], 2):
                yield [
                    (whole, Mutation(target, replaced(target, {one: other, other: one}), "swap"))
                ]


def _copied(step: Step, everything: Sequence[Step]) -> Iterator[Edits]:
    """For a variable whose tensor is no longer what it was when it was assigned."""
    name = ast.unparse(step.node)
    for each in reversed(everything[: step.position]):
        targets = getattr(each.site and each.site.statement, "targets", ())
        is_bound = each.frame == step.frame and name in map(ast.unparse, targets)
        if is_bound and each.value and isinstance(each.node, ast.Name | ast.Attribute):
            for copy in ("clone", "copy") if _is_changed(each, step) else ():
                yield [(each, Mutation(each.node, method(each.node, copy), "shared"))]
            return


def _is_changed(assigned: Step, used: Step) -> bool:
    assert assigned.site is not None
    written = getattr(assigned.site.statement, "value", None)
    branches = (written.body, written.orelse) if isinstance(written, ast.IfExp) else (written,)
    return assigned.node in branches and assigned.value is not used.value


def _kept(step: Step) -> Iterator[Edits]:
    assert step.site is not None
    if step.value and isinstance(step.site.statement, ast.Expr) and isinstance(step.node, ast.Call):
        for subject in _subjects(step):
            if isinstance(subject.node, ast.Name):
                target = ast.Name(subject.node.id, ast.Store())
                yield [(step, Mutation(step.node, ast.NamedExpr(target, step.node), "dropped"))]


def other_loops(difference: Difference) -> Iterator[Edits]:
    """A loop over the layers that runs backwards, or over only a part of them."""
    end = difference.target.end
    steps = (s for s in difference.computation.steps if s.site and s.frame == end.frame)
    for step in steps:
        if isinstance(loop := step.site and step.site.statement, ast.For):
            node = step.node
            if isinstance(node, ast.Subscript) and node in ast.walk(loop.iter) and not step.value:
                yield [(step, Mutation(node, node.value, "loop"))]
            elif isinstance(node, ast.Call) and callee_name(node) == "reversed":
                yield [(step, Mutation(node, node.args[0], "loop"))]
