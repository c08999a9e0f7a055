"""Follows a wrong or a missing argument of the user's own function to the call that passes it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.causes.code.reach import Reach
from pytest_accuracy.causes.code.rearranging import Edits
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.source.syntax import argument, is_literal
from pytest_accuracy.traces.expressions import Step

MOST_CALLERS = 3


def passing(caller: Step, name: str, new: ast.expr, old: object) -> Edits:
    """The call with another value for one parameter."""
    assert caller.site and caller.site.call
    call, parameters = caller.site.call, list(caller.defaults)
    given = argument(call, parameters, name)
    changed = ast.Call(call.func, call.args, [*call.keywords, ast.keyword(name, new)])
    if not is_literal(new):
        return [(caller, Mutation(given or call, new if given else changed, "omitted"))]
    texts = source_text(old), ast.unparse(new)
    details = "argument", call, name, texts, parameters, given is None
    return [(caller, Mutation(given or call, new if given else changed, *details))]


def other_arguments(difference: Difference, steps: Iterable[Step]) -> Iterator[Edits]:
    """In the calls that lead to these steps: a flag the other way, or a tensor in place of None."""
    callers = list(dict.fromkeys(step.caller for step in steps if step.caller))
    for caller in callers:
        callers += [caller.caller] if caller.caller and caller.caller not in callers else []
    for caller in callers[:MOST_CALLERS]:
        assert caller.site and caller.site.call
        reach = Reach(difference, caller)
        for name, default in caller.defaults.items():
            given = argument(caller.site.call, list(caller.defaults), name)
            old = (
                default
                if given is None
                else given.value
                if isinstance(given, ast.Constant)
                else ...
            )
            if isinstance(old, bool):
                yield passing(caller, name, literal(not old), old)
            elif old is None:
                yield from (passing(caller, name, each, None) for each in reach.spare_tensors(name))
