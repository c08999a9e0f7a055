"""Sets or adds arguments of a call, in the layout that the call has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import libcst as cst

from pytest_accuracy.fix.refusal import NoSafeEdit

TIGHT = cst.SimpleWhitespace("")


def with_arguments(text: str, arguments: Mapping[str, str], parameters: Sequence[str]) -> str:
    try:
        # In brackets, since the call may be part of a chain that is broken over several lines.
        module = cst.parse_module(f"({text})")
        values = {name: cst.parse_expression(value) for name, value in arguments.items()}
    except cst.ParserSyntaxError as error:
        raise SyntaxError(error.message) from None
    line = cst.ensure_type(module.body[0], cst.SimpleStatementLine)
    call = cst.ensure_type(cst.ensure_type(line.body[0], cst.Expr).value, cst.Call)
    for name, value in values.items():
        call = _set(call, name, value, parameters)
    return module.code_for_node(call)[1:-1]


def _set(
    call: cst.Call, name: str, value: cst.BaseExpression, parameters: Sequence[str]
) -> cst.Call:
    given = next((each for each in call.args if each.keyword and each.keyword.value == name), None)
    if given is None:
        if any(each.star for each in call.args):
            raise NoSafeEdit(f"The call unpacks its arguments, and `{name}` may be among them.")
        positional = (each for each in call.args if not each.keyword)
        given = dict(zip(parameters, positional, strict=False)).get(name)
    if given is not None:
        return call.with_deep_changes(given, value=value)
    equal = next((each.equal for each in call.args if each.keyword), cst.AssignEqual(TIGHT, TIGHT))
    return _append(call, cst.Arg(value, keyword=cst.Name(name), equal=equal))


def _append(call: cst.Call, new: cst.Arg) -> cst.Call:
    if not call.args:
        return call.with_changes(args=[new])
    *others, last = call.args
    before_last = _space_after(others[-1]) if others else call.whitespace_before_args
    between: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace(" ")
    closing = _space_after(last)
    if isinstance(before_last, cst.ParenthesizedWhitespace):
        # One argument a line. A comment after the last one stays on that one's line.
        plain = cst.TrailingWhitespace(newline=before_last.first_line.newline)
        between = before_last.with_changes(first_line=plain, empty_lines=())
        if isinstance(closing, cst.ParenthesizedWhitespace):
            between = between.with_changes(first_line=closing.first_line)
            closing = closing.with_changes(first_line=plain)
    comma = cst.Comma(whitespace_after=between)
    if isinstance(last.comma, cst.Comma):
        comma = last.comma.with_changes(whitespace_after=between)
        new = new.with_changes(comma=cst.Comma(whitespace_after=closing))
    else:
        new = new.with_changes(whitespace_after_arg=closing)
    last = last.with_changes(comma=comma, whitespace_after_arg=TIGHT)
    return call.with_changes(args=[*others, last, new])


def _space_after(argument: cst.Arg) -> cst.BaseParenthesizableWhitespace:
    comma = argument.comma
    return comma.whitespace_after if isinstance(comma, cst.Comma) else argument.whitespace_after_arg
