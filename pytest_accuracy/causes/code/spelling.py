"""Spells what the baseline computes in the target's framework, over the target's own variables.

No table says how one framework's call is written in another. Each likely spelling is evaluated, and
the one that gives the baseline's value is kept.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice, product
from typing import Any

from pytest_accuracy.catalogue.spellings import function_names, keyword_names, only_arranges
from pytest_accuracy.causes.code.reach import Reach, call, method, without_views
from pytest_accuracy.source.syntax import callee_name, is_literal, replaced, size_of
from pytest_accuracy.traces.expressions import UNKNOWN, Step

MOST_STEPS = 240
MOST_FORMS = 40
MOST_LAYERS = 10
AXES, LARGEST_AXIS = ("dim", "dims"), 4
BUILT_IN = ("len", "int", "float", "min", "max", "abs", "round")
WHERE_AND_HOW = ("device", "dtype", "inplace", "requires_grad")
"""Keywords that seldom change a value."""


class Speller:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._spelled: dict[Step, ast.expr | None] = {}
        self._turns: Counter[object] = Counter()
        self._has_met_a_loop = False

    def expression(self, step: Step, wanted: Any) -> ast.expr | None:
        """`wanted` is the value of the baseline's step, in the layout that the target needs."""
        reach, node = self._reach, self._spell(step)
        # A loop that is written out turn by turn would be right only for this input's size.
        if node is None or step.value is None or self._has_met_a_loop:
            return None
        arranged = reach.arranged(node, step.value, wanted)
        # The steps may work as well in the target's layout as in the baseline's.
        plain = without_views(arranged or node)
        if reach.gives(plain, wanted):
            return plain
        # The target may rely on broadcasting where the baseline has a row for each sample.
        is_repeated = (
            len(step.value.shape) <= len(wanted.shape) + 1 and step.value.shape != wanted.shape
        )
        return arranged or (node if is_repeated else None)

    def _spell(self, step: Step) -> ast.expr | None:
        if step not in self._spelled:
            self._spelled[step] = None
            if len(self._spelled) <= MOST_STEPS:
                self._spelled[step] = self._tensor(step) if step.value else self._other(step)
        return self._spelled[step]

    def _tensor(self, step: Step) -> ast.expr | None:
        reach, value = self._reach, step.value
        assert value is not None
        if found := reach.holding(value):
            return found
        if not step.origin and step.operands:
            self._turns[key := (step.site or ast.unparse(step.node), step.place, step.frame)] += 1
            # One line may well run an operation twice, but an expression only in a loop.
            is_repeated = self._turns[key] > (1 if step.site else 2)
            self._has_met_a_loop |= is_repeated or (step.frame < 0 and "unbind(" in str(key[0]))
        is_call = isinstance(step.node, ast.Call)
        for each in () if step.origin and not is_call else step.arguments():
            is_same = each.value and reach.agreement.is_equal(value, each.value)
            if is_same and each.value and _is_same_kind(each.value.dtype, value.dtype):
                return self._spell(each)  # A cast, a copy, or a dropout that is off.
        options: list[ast.expr] = []
        if step.origin is None or is_call or isinstance(step.node, ast.Subscript):
            forms = islice(self._forms(step), MOST_FORMS)
            options += islice((each for each in forms if reach.gives(each, value)), 1)
        if step.origin and not options:
            options += filter(None, [self._spell(step.origin)])
        options += filter(None, [reach.holding_rearranged(value)])
        if reach.agreement.is_mask(value):  # The target's may have the other polarity.
            options += islice((each for each in reach.masks() if reach.gives(each, value)), 1)
        if not options and only_arranges(callee_name(step.node)):
            for each in islice(step.arguments(), 1):
                if each.value and (inner := self._spell(each)):
                    options += filter(None, [reach.arranged(inner, each.value, value)])
        return min(options, key=size_of, default=None)

    def _other(self, step: Step) -> ast.expr | None:
        if step.role == "dtype":
            return self._reach.dtype(step.plain)
        if step.plain is not UNKNOWN:
            return self._plain(step)
        if isinstance(step.node, ast.Tuple):  # As an index, a list would mean something else.
            return self._rebuilt(step.node, step)
        if step.items and not isinstance(step.node, ast.Call):
            items = [self._spell(each) for each in step.items]
            return ast.List(items, ast.Load()) if all(items) else None  # type: ignore[arg-type]
        if step.items and (first := step.items[0]).value:
            forms = islice(self._forms(step), MOST_FORMS)
            index = first.node.slice  # type: ignore[attr-defined]
            gives = self._reach.gives
            return next((f for f in forms if gives(ast.Subscript(f, index), first.value)), None)
        return None if step.role else self._rebuilt(step.node, step)

    def _plain(self, step: Step) -> ast.expr:
        """A size or a setting is named, so that the edit is right for other inputs too."""
        reach, name = self._reach, ast.unparse(step.node).rpartition(".")[2]
        if is_literal(step.node):
            return step.node
        if named := reach.named(step.plain, name):
            return named
        has_names = any(each.role != "namespace" for each in step.operands.values())
        if step.origin:
            found = self._spell(step.origin)
        elif isinstance(step.node, ast.Call):
            found = next(
                (f for f in islice(self._forms(step), 6) if reach.gives(f, step.plain)), None
            )
        else:
            is_lookup = isinstance(step.node, ast.Name) or not has_names
            found = None if is_lookup else self._rebuilt(step.node, step)
        if found and size_of(found) <= 12 and reach.gives(found, step.plain):
            return found
        is_measured = type(step.plain) is int and any(step.arguments())  # As `x.size(1)` is.
        return reach.size(step.plain) if is_measured else reach.number(step.plain, name)

    def _rebuilt(self, node: Any, step: Step) -> Any:
        """A part of the step's expression, with each operand spelled; None if one cannot be."""
        operands = (each for each in ast.walk(node) if each in step.operands)
        new = {each: self._spell(step.operands[each]) for each in operands}
        if not all(new.values()):
            return None
        result = replaced(node, new)  # type: ignore[arg-type]
        spelled = {id(inner) for each in new.values() for inner in ast.walk(each)}  # type: ignore[arg-type]
        names = (each for each in ast.walk(result) if isinstance(each, ast.Name))
        return result if all(id(each) in spelled or each.id == "float" for each in names) else None

    def _forms(self, step: Step) -> Iterator[ast.expr]:
        node = step.node
        if not isinstance(node, ast.Call):
            if (
                step.frame < 0
                and isinstance(node, ast.Subscript)
                and isinstance(node.value, ast.Call)
            ):
                yield from (ast.Subscript(f, node.slice) for f in self._calls(node.value, step))
            else:
                yield from filter(None, [self._rebuilt(node, step)])
        else:
            yield from self._calls(node, step)

    def _calls(self, node: ast.Call, step: Step) -> Iterator[ast.expr]:
        callee, name = step.callee, callee_name(node)
        owner = callee and next((e for e in callee.operands.values() if e.value), None)
        arguments = [self._spell(owner)] if owner else []
        arguments += [self._rebuilt(each, step) for each in node.args]
        keywords = {each.arg: self._rebuilt(each.value, step) for each in node.keywords if each.arg}
        keywords = {n: v for n, v in keywords.items() if v or n not in WHERE_AND_HOW}
        if None in arguments or None in keywords.values():
            return
        given: list[Any] = arguments
        if step.frame < 0:  # An operation has only numbers, where the source had names.
            given = list(map(self._with_names, given))
            keywords = {n: v if n in AXES else self._with_names(v) for n, v in keywords.items()}
        if callee and callee.role in ("layer", "own"):
            yield from (call(each, given, keywords) for each in self._callables(callee, name))
            return
        if isinstance(node.func, ast.Name) and name in BUILT_IN and step.frame >= 0:
            yield call(name, given, keywords)
        name = name.removesuffix("_")  # In place, it would change a variable or a weight too.
        is_method = bool(given) and bool(owner or (node.args and _is_tensor(step, node.args[0])))
        for (args, named), each in product(_argument_forms(given, keywords), function_names(name)):
            functions = [call(f, args, named) for f in self._reach.functions(each)[:2]]
            methods = [method(args[0], each, args[1:], named)] if is_method else []
            yield from (methods + functions) if owner or step.frame < 0 else (functions + methods)

    def _with_names(self, node: Any) -> ast.expr:
        value = ast.literal_eval(node) if is_literal(node) else None
        is_size = isinstance(value, list) or (type(value) is int and value > LARGEST_AXIS)
        if is_size or type(value) is float:
            return self._reach.number(tuple(value) if isinstance(value, list) else value)
        return node

    def _callables(self, callee: Step, name: str) -> Iterable[str]:
        """The target's layers, or its own functions, with the likeliest first."""
        matches, own = self._reach.matches, self._reach.callables

        def unlike(text: str) -> tuple[bool, float]:
            layer = own[text]
            is_match = layer is not None and matches.get(layer) is callee.layer
            return not is_match, -SequenceMatcher(None, name, text.rpartition(".")[2]).ratio()

        alike = (text for text, layer in own.items() if bool(layer) == bool(callee.layer))
        ranked = sorted((each for each in alike if each != "self"), key=unlike)
        # A helper may do anything, so only one of much the same name is called.
        return ranked[:MOST_LAYERS] if callee.layer else [t for t in ranked if unlike(t)[1] < -0.7]


def _argument_forms(
    args: list[ast.expr], keywords: dict[str, ast.expr]
) -> Iterator[tuple[list[ast.expr], dict[str, ast.expr]]]:
    needed = {name: value for name, value in keywords.items() if name not in WHERE_AND_HOW}
    for given in (needed, keywords) if needed != keywords else (needed,):
        for names in product(*map(keyword_names, given)):
            yield args, dict(zip(names, given.values(), strict=True))
    if needed:
        yield [*args, *needed.values()], {}
    if len(args) > 2:  # One framework takes sizes one by one, and another as a tuple.
        yield [args[0], ast.Tuple(args[1:], ast.Load())], needed
    if len(args) > 1:
        yield [ast.Tuple(args, ast.Load())], needed


def _is_tensor(step: Step, node: ast.expr) -> bool:
    return node in step.operands and step.operands[node].value is not None


def _is_same_kind(one: str, other: str) -> bool:
    return ("float" in one, "bool" in one) == ("float" in other, "bool" in other)
