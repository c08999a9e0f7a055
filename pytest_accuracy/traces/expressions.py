"""One run of the user's Python code, as the expressions that it evaluated and their values.

Operations say what a framework did. Expressions say what the user wrote, in their own names, and
they are traced in the same way for any framework, for NumPy and for plain numbers.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.structure import Module

UNKNOWN: Any = ...
Role = Literal["", "layer", "library", "own", "namespace", "dtype"]
"""What an object that is not data stands for. A "library" function is a framework's or NumPy's."""
ASSIGN = "assign"
"""The function that `x[i] = y` is shown as a call of."""


@dataclass(frozen=True, eq=False)
class Site:
    """One expression of a function."""

    function: Definition
    number: int
    node: ast.expr
    statement: ast.stmt
    is_outermost: bool = False
    """No other expression takes its value."""
    is_write: bool = False
    """It stands for a statement such as `x += y`, so its node is not in the file."""
    call: ast.Call | None = None
    """The call whose function it names."""


@dataclass(eq=False)
class Step:
    """One evaluation of an expression."""

    node: ast.expr
    position: int
    site: Site | None = None
    """None for an item of a tuple, and for a framework's operation."""
    place: Place | None = None
    frame: int = 0
    """Equal for the steps of one call of a function."""
    occurrence: int = 0
    """How often its site was evaluated before."""
    value: Value | None = None
    """A tensor, an array, or a number that was computed from one."""
    plain: Any = UNKNOWN
    role: Role = ""
    layer: Module | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """For a layer or a function of the user's, each parameter in order, with its plain default."""
    owner: Module | None = None
    """The module whose code is running."""
    caller: Step | None = None
    """The step that named the function in which this one runs."""
    operands: dict[ast.AST, Step] = field(default_factory=dict)
    """By their nodes. A string and None have no step."""
    origin: Step | None = None
    """If it only hands a value on, as a variable or a call of a helper does, the step before."""
    items: list[Step] = field(default_factory=list)
    """For a tuple or a list of tensors."""
    overwritten: list[Step] = field(default_factory=list)
    """For a variable whose tensor was changed in place since it was last seen: the step that saw
    it then, and the writes since."""

    def __repr__(self) -> str:
        return f"Step({self.position} {ast.unparse(self.node)[:60]})"

    @property
    def maker(self) -> Step:
        return self.origin.maker if self.origin else self

    @property
    def is_editable(self) -> bool:
        return self.site is not None and not self.site.is_write

    @property
    def callee(self) -> Step | None:
        return self.operands.get(self.node.func) if isinstance(self.node, ast.Call) else None

    def inputs(self) -> list[Step]:
        """The steps with the tensors that this one was computed from."""
        return [self.origin] if self.origin else self.overwritten or list(self.arguments())

    def arguments(self) -> Iterator[Step]:
        """The tensors among its operands, also in a list or as the owner of a method."""
        for operand in self.operands.values():
            if operand.value:
                yield operand
            elif operand.items and self not in operand.items:
                yield from operand.items
            elif operand.plain is UNKNOWN:
                yield from operand.arguments()

    def parts(self) -> Iterator[Step]:
        """Itself and the steps of all the expressions inside it."""
        yield self
        for operand in self.operands.values():
            yield from operand.parts()


class Computation(Protocol):
    """The steps of a run. Names in the answers are those of the statement that holds `step`."""

    steps: Sequence[Step]

    def variables(self, step: Step) -> Mapping[str, Any]:
        """Source text for each tensor (a Value) and each plain value that is within reach."""

    def callables(self, step: Step) -> Mapping[str, Module | None]:
        """Source text for each layer within reach, and for each of the user's functions."""

    def functions_named(self, step: Step, name: str) -> list[str]:
        """Source text for the libraries' functions of this name, the most usual first."""

    def evaluate(self, step: Step, node: ast.expr, known: Iterable[Step] = ()) -> Any:
        """What another expression would give there: a Value, a plain value, or UNKNOWN.

        Parts that it shares with the statement, or with `known` steps, keep their values.
        """
