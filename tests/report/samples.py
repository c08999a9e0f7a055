"""Results made by hand, for tests of what is drawn from them."""

import random

from pytest_accuracy.report import blocks as b
from pytest_accuracy.results.causes import Excerpt, Experiment, Fix, RootCause, TriageStep, Values
from pytest_accuracy.results.check import AcceptedGap, Divergence, Environment, Symptom
from pytest_accuracy.results.comparison import (
    Comparison,
    Element,
    HeatMap,
    Layer,
    Output,
    TensorDetail,
)
from pytest_accuracy.results.report import Report, summarise

MARKUP = '<img src=x onerror="window.broken=1"></script>\'&amp;'
PARTS = ("norm", "query", "act", "project")


def cause(module="blocks.2.act", **changes):
    fields = dict(  # noqa: C408
        rank=1,
        status="validated",
        confidence=0.98,
        domain="api_parameters",
        stage="forward",
        signature="gelu",
        modules=[module],
        source="port.py:41",
        sources=["port.py:41"],
        excerpt=Excerpt(
            file="port.py",
            line=41,
            first_line=40,
            lines=["    self.up = nn.Dense(8, 32)", "    self.act = nn.GELU()", "    self.n = 1"],
        ),
        summary="nn.GELU uses the tanh form; the baseline's is exact.",
        values=[Values(name="approximate", baseline="False", target="True", is_default=True)],
        evidence=["Its own error is 3.4e-4, against a limit of 2e-6."],
        checks=["With approximate=False the error falls to 4e-8."],
        experiments=[Experiment(change="approximate=False", before=3.4e-4, after=4e-8, limit=2e-6)],
        triage=[TriageStep(step="arguments", outcome="closed", detail="The default differs.")],
        repro="repro/gelu.py",
        fix=Fix(hint="Pass approximate=False."),
    )
    return RootCause(**fields | changes)


def layers(blocks=6, fault=None):
    rng = random.Random(0)
    found = [Layer(module="", target_module="", status="ok", own_error=0.0, limit=2e-6)]
    inherited = 1e-7
    for block in range(blocks):
        parent = len(found)
        for path in [f"blocks.{block}", *(f"blocks.{block}.{part}" for part in PARTS)]:
            is_fault = fault is not None and path == "blocks.2.act"
            inherited = 3.4e-4 if is_fault else inherited
            found.append(
                Layer(
                    module=fault if is_fault else path,
                    target_module=path.replace("blocks", "body"),
                    status="fault" if is_fault else "ok",
                    parent=0 if len(found) == parent else parent,
                    type="Linear",
                    target_type="Dense",
                    paired_by="weights",
                    shape=[2, 16, 32],
                    own_error=3.4e-4 if is_fault else rng.uniform(2e-8, 2e-7),
                    inherited_error=inherited * rng.uniform(0.8, 1.2),
                    limit=2e-6,
                    cosine=0.9999999,
                    worst=Element(index=[1, 7, 30], baseline="0.1234567", target="0.1234568"),
                )
            )
    return [*found, Layer(module="pooler", target_module=None, status="unpaired", parent=0)]


def passing(blocks=6):
    return Comparison(
        verdict="pass",
        headline="31 of 32 layers compared",
        layers=layers(blocks),
        compared=31,
        total=32,
        baseline=Environment(runtime="torch", versions={"torch": "2.4"}, weights_hash="abc123"),
        target=Environment(runtime="mindspore", devices=["CPU"]),
    )


def failing(module="blocks.2.act", blocks=6, **cause_changes):
    check = passing(blocks)
    check.verdict, check.headline = "fail", "1 cause, 31 of 32 layers compared"
    check.layers = layers(blocks, fault=module)
    check.root_causes = [
        cause(module, **cause_changes),
        cause(module, rank=2, status="refuted", signature="dtype", summary="A narrow cast."),
    ]
    check.first_divergence = Divergence(stage="forward", module=module, source="port.py:41")
    check.symptoms = [Symptom(kind="wrong_output", evidence=["The output is off by 3.4e-4."])]
    check.outputs = [Output(name="logits", error=3.4e-4, limit=1e-5, within_limit=False)]
    check.tensors = [
        TensorDetail(
            module=module,
            slot="output",
            shape=[2, 16, 32],
            heat_maps=[HeatMap(axes=[1, 2], cells=[[1e-4, 0.0], [None, 4e-4]])],
            histogram=[(-5, 900), (-4, 120)],
            not_finite=4,
            worst=[Element(index=[0, 3, 9], baseline="2.6906", target="nan")],
        )
    ]
    check.accepted = [AcceptedGap(pattern="tanh", modules=["head"], error=1e-5, allowed=3e-5)]
    check.notes = ["The dropout rates differ, without effect in eval mode."]
    check.next_actions = ["Mend port.py:41 and run the test again."]
    check.files = {"repro/gelu.py": "print('gelu')\n"}
    return check


def report(**checks):
    return Report(tests=[summarise(f"test_x.py::{name}", [c]) for name, c in checks.items()])


def every_block(text):
    """One of each kind of block, with this text wherever text goes."""
    series = [
        b.Series(text, [2.0, 1.0, None, 0.5, 0.4]),
        b.Series(f"{text} 2", [2.0, 1.1, 0.9, 0.8, 0.9]),
    ]
    names = [text, "other"]
    intervals = [b.Interval(text, -0.02, -0.03, -0.01, "bad"), b.Interval("f1", 0.0, None, 0.01)]
    return [
        b.Text(text),
        b.Bullets([text], numbered=True),
        b.Facts({text: b.Badge(text, "good"), "count": 12000}),
        b.Code(f"--- a\n+++ b\n-{text}\n+new", is_diff=True),
        b.Table([text, "n"], [[b.Name(text), 0.91234], [text, None]], text),
        b.TextPair(f"{text} one way", f"{text} other way", title=text),
        b.LineChart(series, title=text, x_label=text, marks=[b.Mark(1, text)], names={0: text}),
        b.Columns(
            [
                b.HeatMap([[50, 2], [9, 30]], rows=names, columns=names, show_values=True),
                b.Bars(names, {text: [0.9, 0.4], "count": [500, None]}, flagged=["other"]),
            ]
        ),
        b.HeatMap([[1e-7, 1e-3, None]], limit=1e-5, rows=[text], row_label=text, title=text),
        b.Intervals(intervals, title=text),
        b.Tree([text, text], [b.Branch(0, text, text, [text], hint=text)]),
    ]
