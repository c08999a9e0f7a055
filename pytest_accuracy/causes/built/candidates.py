"""Edits of the expressions behind a wrong value. Those that keep the formula come first."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from pytest_accuracy.causes.code.edits import statement_in
from pytest_accuracy.engine.hypothesis import Fault
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.mutations import LARGEST_AXIS, Clues, Mutator
from pytest_accuracy.source.slices import Step
from pytest_accuracy.source.syntax import is_literal, unused_parameters
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Module

JOINS = ["stack", "concatenate", "cat"]
"""Functions that are mixed up where a table is put together."""
MOST_OF_A_KIND = 24
SIZES_DIFFER_BY = 16
VARIABLE = ast.Name | ast.Attribute | ast.Subscript
SMALL_WORDS = {"self", "config", "cfg", "args", "num", "n"}


class Candidate(NamedTuple):
    step: Step
    old: ast.expr
    new: str

    @property
    def written(self) -> Written:
        return Written(self.step.written.file, self.old)


def words_of(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.lower())) - SMALL_WORDS


def baseline_numbers(fault: Fault, modules: Iterable[Module]) -> dict[str, Any]:
    """All that these modules of the baseline are built with. A literal is named by its text."""
    found: dict[str, Any] = {}
    for module in modules:
        code, build = fault.baseline.code_of(module), None
        if not module.builtin:
            build = fault.lab.experiment(
                fault.subject, partial(fault.baseline.build_of, module, True)
            )
        named: list[Mapping[str, Any]] = [module.settings]
        named += [run.numbers for run in (build.runs if build else ())]
        named += [config.values for config in code.configs]
        for place in [Place(c.file, c.line) for c in code.constructors] + module.built_at[:1]:
            file = fault.sources.file(place.file)
            around = file.enclosing(place.line)[-1:] if file else []
            nodes = (node for each in around for node in ast.walk(each))
            named.append({repr(n.value): n.value for n in nodes if isinstance(n, ast.Constant)})
        for name, value in (item for each in named for item in each.items()):
            if type(value) in (int, float):
                found.setdefault(name, value)
    return found


def _numbers_in(step: Step) -> Iterator[tuple[ast.expr, Any]]:
    known = step.run.numbers if step.run else {}
    for node in ast.walk(step.written.node):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield node, node.value
        elif isinstance(node, VARIABLE) and (value := known.get(ast.unparse(node))) is not None:
            yield node, value


def numbers_used(steps: Sequence[Step]) -> set[Any]:
    return {value for step in steps for _, value in _numbers_in(step)}


def _is_setting(value: Any) -> bool:
    """Not an axis or the 2 of a formula."""
    return abs(value) not in (0, 1, 2) if type(value) is float else abs(value) > LARGEST_AXIS


def _could_be(old: Any, new: Any) -> bool:
    """A base in the place of a size could ask for all the memory."""
    is_huge = type(old) is type(new) is int and old < 1000 and new > SIZES_DIFFER_BY * max(old, 4)
    return old != new and not is_huge and (_is_setting(old) or not _is_setting(new) or new < 1000)


def _unused(step: Step) -> list[str]:
    around = step.written.file.function_at(step.written.node.lineno)
    return unused_parameters(around) if around else []


def other_variables(
    steps: Sequence[Step], name: str, baseline: Mapping[str, Any] | None, related: bool
) -> Iterator[Candidate]:
    """Another variable in a number's place, if the baseline computes with its value.

    A `related` one is an argument that is never used, or shares a word with the wrong value's name
    or with the baseline's name for that number. Any other may fit by chance.
    """

    def of_step(step: Step) -> Iterator[Candidate]:
        unused = _unused(step)
        for other, value in step.run.numbers.items() if step.run else ():
            namesakes = [each for each, number in (baseline or {}).items() if number == value]
            is_related = other in unused or bool(words_of(other) & words_of(f"{name} {namesakes}"))
            if is_related == related and (namesakes or baseline is None):
                for node, old in _numbers_in(step):
                    is_worth_it = not is_literal(node) or (related and _is_setting(old))
                    is_count = type(old) is int and old < 100 and type(value) is float
                    if is_worth_it and not is_count and _could_be(old, value):
                        yield Candidate(step, node, other)

    def rank(candidate: Candidate) -> tuple[bool, int]:
        shared = words_of(candidate.new) & words_of(ast.unparse(candidate.old))
        return candidate.new not in _unused(candidate.step), -len(shared)

    found = sorted((each for step in steps for each in of_step(step)), key=rank)
    return islice(found, MOST_OF_A_KIND)


def other_literals(steps: Sequence[Step], baseline: Mapping[str, Any]) -> Iterator[Candidate]:
    """One of the baseline's numbers for a literal. Those that only one side has come first."""
    used, found = numbers_used(steps), []
    for step in steps:
        near = " ".join(step.written.file.lines(*[step.written.node.lineno] * 2))
        for node, old in _numbers_in(step):
            for name, new in baseline.items() if is_literal(node) and _is_setting(old) else ():
                if _is_setting(new) and _could_be(old, new) and old * new > 0:
                    is_named = bool(words_of(name) & words_of(near))
                    is_likely = old not in baseline.values(), new not in used, is_named
                    rank = -sum(is_likely), abs(math.log(new / old))
                    found.append((rank, Candidate(step, node, source_text(new))))
    ranked = (each for _, each in sorted(found, key=lambda pair: pair[0]))
    return islice(dict.fromkeys(ranked), MOST_OF_A_KIND)


def handed_down(steps: Sequence[Step], value: Any) -> list[Step]:
    """The steps that pass this very value on, from where it is first written."""
    same = steps[:1]
    for step in steps:
        is_passed = step.feeds in same and not isinstance(step.feeds.written.node, ast.BinOp)  # type: ignore[union-attr]
        node = step.written.node
        if is_passed and (not is_literal(node) or ast.literal_eval(node) == value):
            same = [*same, step]
    return [*same][::-1]


def one_operand(steps: Sequence[Step]) -> Iterator[Candidate]:
    """Without a factor or a term. A variable alone comes before a formula alone."""
    for step in steps:
        for node in (each for each in ast.walk(step.written.node) if isinstance(each, ast.BinOp)):
            for kept in sorted((node.right, node.left), key=lambda each: type(each) is ast.BinOp):
                if not is_literal(kept):
                    yield Candidate(step, node, ast.unparse(kept))


def with_factors(steps: Sequence[Step], ratio: float) -> Iterator[Candidate]:
    """The formula times or over a variable, where that is just what it is off by."""
    for step in steps:
        text = _bracketed(step.written.node)
        for name, value in step.run.numbers.items() if step.run else ():
            for sign, factor in (("*", ratio), ("/", 1 / ratio)):
                if math.isclose(value, factor):
                    yield Candidate(step, step.written.node, f"{text} {sign} {name}")


def with_other_signs(steps: Sequence[Step]) -> Iterator[Candidate]:
    """A frequency for a wavelength, and the like. `small_edits` only takes signs away."""
    for step in steps:
        for node in ast.walk(step.written.node):
            is_power = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)
            if is_power and not isinstance(power := node.right, ast.UnaryOp):  # type: ignore[attr-defined]
                yield Candidate(step, power, f"-{_bracketed(power)}")


def small_edits(
    fault: Fault,
    steps: Sequence[Step],
    run: Callable[[Step], object],
    kinds: Sequence[str] | None = None,
) -> Iterator[Candidate]:
    """Those that are tried on a line of `forward`. `run` builds as far as a step."""
    mutators = []
    for step in steps:
        written = step.written
        inner = next(reversed(written.file.enclosing(written.node.lineno)), None)
        if step.run and inner and getattr(inner, "value", None) and not is_literal(written.node):
            found = statement_in(fault, step.run.function, inner, partial(run, step))
            if found:
                mutators.append((step, Mutator(inner, found.scope, Clues([], [], JOINS))))
    for tier in (Mutator.likely, Mutator.unlikely):
        for step, mutator in mutators:
            inside = set(ast.walk(step.written.node))
            for each in tier(mutator):
                is_wanted = each.kind != "mint" if kinds is None else each.kind in kinds
                is_bare_number = is_literal(each.new) and not is_literal(each.old)
                if (
                    is_wanted
                    and each.old in inside
                    and not (is_bare_number and each.kind != "removal")
                ):
                    yield Candidate(step, each.old, ast.unparse(each.new))


def _bracketed(node: ast.expr) -> str:
    is_atom = isinstance(node, ast.Call | ast.Name | ast.Attribute | ast.Subscript | ast.Constant)
    return ast.unparse(node) if is_atom else f"({ast.unparse(node)})"
