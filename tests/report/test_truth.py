"""What is said across tests and in panels is true of each result that it is said of."""

import numpy as np
import pytest
from msgspec import structs

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.checks.training.error_map import error_map
from pytest_accuracy.report import panels
from pytest_accuracy.report.blocks import QUOTED
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.markdown import to_markdown
from pytest_accuracy.report.overview import shared_causes
from pytest_accuracy.results.causes import Edit, Fix, shorten
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.comparison import Output
from pytest_accuracy.results.report import summarise
from tests.report.samples import failing, report

torch = pytest.importorskip("torch")

from tests.metrics import models  # noqa: E402
from tests.metrics.outcomes import outcome  # noqa: E402


def at(*places, hint="Do this.", edits=False, model="Net", **changes):
    made = [Edit(action="set_eval_mode", file=each, line=1, sha256="") for each in places if edits]
    fix, source = Fix(hint=hint, edits=made), next(iter(places), None)
    check = failing(source=source, sources=list(places), fix=fix, **changes)
    return structs.replace(check, target=Environment(runtime="torch", model=model))


def groups(**checks):
    found = shared_causes(report(**checks).tests)
    return ["".join(nodeid[-1] for nodeid in group.nodeids) for group in found]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (at("x:1"), at("y:1"), ["a", "b"]),
        (at("x:1"), at("x:1", "x:2"), ["ab"]),
        (at("x:1", "x:3"), at("x:1", "x:2"), ["a", "b"]),
        (at("x:1"), at("x:1", hint="Do that."), ["a", "b"]),
        (at("x:1", status="suspected", hint="Look."), at("x:1"), ["ab"]),
        (at("x:1", edits=True), at("y:1", edits=True), ["ab"]),
        (at("x:1", domain="framework"), at("y:1", hint="Or.", domain="framework"), ["ab"]),
        (at(), at(), ["ab"]),
        (at(), at(model="Other"), ["a", "b"]),
        (at("x:1", output_gap=0.1), at("y:1", output_gap=0.2), ["b", "a"]),
    ],
)
def test_causes_are_one_if_one_fix_removes_them(a, b, expected):
    assert groups(a=a, b=b) == expected


def test_a_group_gives_the_fix_that_serves_all_its_tests():
    sizes = {"a": 1e-5, "b": 3e-5}
    checks = {n: at("x:1", domain="framework", accept={"tanh": s}) for n, s in sizes.items()}
    (group,) = shared_causes(report(**checks).tests)
    assert group.cause.accept == {"tanh": 3e-5}
    assert len(summarise("a", [at("x:1"), at("x:1", hint="Do that.")]).standing_causes) == 2


def with_weights(**changes):
    def build():
        built = models.classifier()
        for path, change in changes.items():
            weight = built.get_parameter(path[1:].replace("_", "."))
            weight.data = change(weight.data)
        return built

    check = Accuracy(baseline=models.classifier, target=build)
    return outcome(check.compare, models.labelled_data(4)[0])


def test_a_fix_of_weights_names_them_all_each_with_its_conversion():
    weight, bias = (with_weights(**{name: torch.zeros_like}) for name in ("_0_weight", "_0_bias"))
    assert sorted(groups(a=weight, b=bias)) == ["a", "b"]
    assert len(summarise("a", [weight, bias]).standing_causes) == 2
    (both,) = with_weights(_0_weight=torch.zeros_like, _2_weight=torch.zeros_like).root_causes
    assert "0.weight" in both.fix.hint and "2.weight" in both.fix.hint
    scaled = with_weights(_0_weight=lambda w: 2 * w, _2_weight=lambda w: 3 * w)
    assert (
        "by 0.5" in scaled.root_causes[0].fix.hint and "by 0.333" in scaled.root_causes[0].fix.hint
    )


def test_the_blamed_parameter_has_a_row_among_many_larger_faults():
    paths = [f"{number}.weight" for number in range(100)]
    column = np.append(np.full(99, 500.0), 1.001)
    found = error_map("gradients", paths, [(n, column) for n in range(1, 102)], "60.weight", {"99"})
    assert (found.parameters[-2:], found.others) == (["60.weight", "99.weight"], 53)
    assert found.cells[-1][0] > 1
    assert list(zip(found.steps, found.last_steps, strict=True))[::33] == [(1, 3), (100, 101)]


def drawn(check):
    return to_markdown(panels.of_check(check, Labels()), Labels())


def test_an_output_that_the_test_lets_pass_is_not_called_within_its_limit():
    check = failing()
    check.outputs = [
        Output(name="ignored", error=0.5, limit=None, within_limit=True),
        Output(name="accepted", error=0.5, limit=1e-6, within_limit=True),
    ]
    text = drawn(check)
    assert "not judged" in text and "allowed by the test" in text and "within the" not in text


class Narrow:
    def encode(self, text):
        return [1]

    def decode(self, ids):
        return "".join("ab"[each % 2] if each != 39 else {}[each] for each in ids)


def test_a_tokenizer_that_cannot_read_the_other_sides_ids_costs_no_verdict():
    check = Accuracy(baseline=models.LanguageModel, target=models.LanguageModel)
    tokenizers = Pair(Narrow(), lambda text: [39])
    result = outcome(check.generate, "b", tokenizer=tokenizers, max_new_tokens=1)
    (shown,) = result.continuations
    assert (result.verdict, shown.baseline_prompt.text, shown.target_prompt.text) == (
        "fail",
        "1",
        "39",
    )


def test_code_is_found_with_a_bar_in_it_and_where_a_summary_ends_inside_it():
    parts = QUOTED.split(shorten("Write `a | b` for `" + "c" * 300 + "`."))
    assert parts[1] == "a | b" and "`" not in "".join(parts)
