"""An edit changes what it must, and no other byte."""

import ast
import random

import pytest

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.source.rewriting import rewrite
from tests.fix.results import edit_in

MINT = ["from mindspore import mint"]


def edited(source, old, **fields):
    content = source.encode()
    return rewrite("port.py", content, [edit_in(content, old, **fields)]).decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f()", "f(eps=2)"),
        ("f(8)  # é", "f(8, eps=2)  # é"),
        ("f(8,1)", "f(8,2)"),
        ("f(8, eps = 1, bias=0)", "f(8, eps = 2, bias=0)"),
        ("f(8, bias = 0)", "f(8, bias = 0, eps = 2)"),
        ("f(8, eps=1, **more)", "f(8, eps=2, **more)"),
        ("f(\n\t8,  # wide\n)", "f(\n\t8,  # wide\n\teps=2,\n)"),
        ("f(\n  8  # wide\n  # end\n)", "f(\n  8,  # wide\n  eps=2\n  # end\n)"),
        ("f(\r\n  8, bias=0  # both\r\n)", "f(\r\n  8, bias=0, eps=2  # both\r\n)"),
        ("f(8,  # wide\n  bias=0)", "f(8,  # wide\n  bias=0,\n  eps=2)"),
        ("(g()\n  .f(8))", "(g()\n  .f(8, eps=2))"),
    ],
)
def test_an_argument_is_set_in_the_layout_of_the_call(before, after):
    fields = {"arguments": {"eps": "2"}, "parameters": ["width", "eps", "bias"]}
    line = "名 = '字'; x = {}\n"
    assert edited(line.format(before), before, **fields) == line.format(after)


@pytest.mark.parametrize("call", ["f(*sizes)", "f(8, **options)"])
def test_a_call_that_cannot_take_the_argument_safely_is_left_to_the_user(call):
    with pytest.raises(NoSafeEdit, match="unpacks"):
        edited(call, call, arguments={"eps": "2"}, parameters=["width", "eps"])


def test_a_generator_that_was_the_only_argument_gets_its_own_brackets():
    call = "f(n for n in sizes)"
    after = edited(call, call, arguments={"eps": "2"}, parameters=["width", "eps"])
    assert after == "f((n for n in sizes), eps=2)"


def test_a_call_inside_another_is_edited_too():
    content = b"y = f(f(x))\n"
    edits = [edit_in(content, old, arguments={"axis": "1"}) for old in ("f(f(x))", "f(x)", "f(x)")]
    assert rewrite("port.py", content, edits) == b"y = f(f(x, axis=1), axis=1)\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("EPS = 1e-6  # small", "1e-6", "1e-5", "EPS = 1e-5  # small"),
        ("y = a - b", "a - b", "(b - a)", "y = b - a"),
        ("y = f(a) * c", "f(a)", "(a + b)", "y = (a + b) * c"),
        ("y = 2 ** x", "2", "-2", "y = (-2) ** x"),
        ("y = f( 1e-5 ) - x", "f(1e-5) - x", "(f(1e-05) + x)", "y = f( 1e-5 ) + x"),
        ('y = f(\n a,  # c\n "z")', "f(a, 'z')", "f(b, 'z')", 'y = f(\n b,  # c\n "z")'),
        ("y = f(\n a +\n b\n)", "f(a + b)", "(a + b)", "y = (a +\n b)"),
    ],
)
def test_an_expression_is_replaced_with_the_least_change(before, old, new, after):
    assert edited(before, old, new=new) == after


def test_no_comment_is_lost():
    with pytest.raises(NoSafeEdit, match=r"port\.py:1 would lose a comment"):
        edited("y = (a  # why\n - b)", "a - b", new="(b + a)")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return Net()", "return Net().eval()"),
        ("return Net().to(device)", "return Net().eval().to(device)"),
        ("return lambda: Net()", "return lambda: Net().eval()"),
        ("return wrap(Net())", "return wrap(Net().eval())"),
        ("m = Net()\n m.head = Head()\n return m", "m = Net()\n m.head = Head()\n return m.eval()"),
        ("m: Net = Net()\n yield m, 1", "m: Net = Net()\n yield m.eval(), 1"),
        ("m = Net()\n return m.set_train(True)", "m = Net()\n return m.eval()"),
        ("m = Net().to(d).train()\n return m", "m = Net().to(d).eval()\n return m"),
        (
            "m = Net().eval()\n m.train()  # c\n return m",
            "m = Net().eval()\n m.eval()  # c\n return m",
        ),
    ],
)
def test_the_model_leaves_its_factory_in_eval_mode(before, after):
    factory = "def build():\n {}\ndef learn(m):\n m.train()\n return m\n"
    changed = edited(factory.format(before), "Net()", action="set_eval_mode", new="eval()")
    assert changed == factory.format(after)


@pytest.mark.parametrize(
    ("head", "new_head"),
    [
        ("import os\r\nimport mindspore\r\nimport z\r\n", "import mindspore\r\n{}\r\nimport z"),
        ("from mindspore import (\n  ops,\n)\n", ")\n{}\n"),
        ("from __future__ import annotations\nfrom .a import ops\n", "import ops\n{}\n"),
        ('"""Doc."""\n', '"""Doc."""\n{}\n'),
        ("from mindspore import mint, ops\n", "mint, ops\ny = "),
    ],
)
def test_the_mint_function_comes_with_its_import(head, new_head):
    changed = edited(head + "y = ops.tanh(x)\n", "ops.tanh", new="mint.tanh", imports=MINT)
    assert new_head.format(*MINT) in changed
    assert changed.endswith("y = mint.tanh(x)\n")


@pytest.mark.parametrize("head", ["mint = 1", "import herbs as mint", "def f(mint): ..."])
def test_an_import_hides_no_name(head):
    with pytest.raises(NoSafeEdit, match="`mint` of its own"):
        edited(f"{head}\ny = ops.tanh(x)\n", "ops.tanh", new="mint.tanh", imports=MINT)


@pytest.mark.parametrize("seed", range(60))
def test_any_layout_keeps_its_comments_its_line_ends_and_its_encoding(seed):
    rng = random.Random(seed)
    newline, encoding = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8", "utf-8-sig", "big5"])

    def space():
        return rng.choice(["", " ", newline + "\t", f"  # 註{rng.random()}{newline}    "])

    given = rng.choice([[], ["8"], ["8", "1"], ["'寬'", "bias=0"], ["8", "eps=1", "bias=(0)"]])
    inside = ",".join(space() + each + space() for each in given)
    call = f"f({inside}{rng.choice(['', ',']) * bool(given)}{space()})"
    head = f"# coding: big5{newline}" * (encoding == "big5") + f"if a:{newline}\f\t層 = "
    tail = f"  # end{newline}{newline}z = 1"
    content = (head + call + tail).encode(encoding)
    edit = edit_in(content, call, arguments={"eps": "2", "p": "3"}, parameters=["width", "eps"])

    changed = rewrite("port.py", content, [edit])

    text = changed.decode(encoding)
    assert changed.startswith(head.encode(encoding)) and text.endswith(tail)
    assert text.count("\n") == text.count(newline)
    assert comments(text) == comments(head + call + tail)
    node = ast.parse(changed).body[0].body[0].value
    bound = dict(zip(edit.parameters, node.args, strict=False))
    bound |= {keyword.arg: keyword.value for keyword in node.keywords}
    assert (bound["eps"].value, bound["p"].value) == (2, 3)
    assert len(bound) == len(node.args) + len(node.keywords)


def comments(text):
    return [line.partition("#")[2] for line in text.split("\n") if "#" in line]
