"""The shipped entries and known gaps, and users' files of both."""

import random
from pathlib import Path

import pytest

from pytest_accuracy.catalogue import known_gaps
from pytest_accuracy.catalogue.operators import TARGET_FORMS, mint_function, read_entries, shipped
from pytest_accuracy.checks.operators.subjects.listed import listings
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.operators import expressions

OWN = """\
operators:
  swish:
    inputs: {x: "b n", y: {shape: [2, 3], low: 0}}
    torch: F.silu(x)
    mindspore: ops.silu
gaps:
- {framework: mindspore, version: 2.10.0, device: Ascend, sizes: {a: {empty: 1}}}
- {framework: mindspore, version: 2.12.0, device: Ascend, sizes: {b: {empty: 1}}}
"""


def written(folder, text):
    path = folder / f"{len(list(folder.iterdir()))}.yaml"
    path.write_bytes(text.encode())
    return path


def test_every_form_names_what_the_frameworks_have():
    assert len(shipped()) >= 150
    torch, mindspore = registry.named("torch"), registry.named("mindspore")
    for entry in shipped().values():
        expressions.implement(entry.torch, entry.inputs, torch)
        for form in (getattr(entry, which) for which in (*TARGET_FORMS, "rewrite")):
            if form and form != f"mint.{entry.torch}":
                expressions.implement(form, entry.inputs, mindspore)


def test_mint_functions_are_found_by_function_or_kernel_name():
    assert mint_function("tanh") == mint_function("Tanh") == "mint.tanh"
    assert mint_function("LogSoftmax") == "mint.nn.functional.log_softmax"
    assert mint_function("no_such_operator") is None


def test_known_gaps_belong_to_tests_and_are_on_the_page_of_differences():
    tests = {test.id for entry in shipped().values() for test in listings(entry, "mindspore")}
    page = (Path(__file__).parents[2] / "docs/differences.md").read_text(encoding="utf-8")
    known = known_gaps.known_for("mindspore", "2.10.0", "CPU", [])
    assert known.sizes and {*known.sizes, *known.crashes} <= tests
    for test in known.sizes:
        name, form, _ = test.split("-")
        assert getattr(shipped()[name], form) in page


def test_a_new_version_is_held_to_the_last_one_on_the_same_device(tmp_path):
    own = [written(tmp_path, OWN)]

    def known(version, device="Ascend"):
        return set(known_gaps.known_for("mindspore", version, device, own).sizes)

    assert [known(v) for v in ("2.9.0", "2.10.0", "2.11.0rc1", "3.0")] == [
        set(),
        {"a"},
        {"a"},
        {"b"},
    ]
    assert "tanh-mindspore-float32" in known("2.11.0", "CPU")


def test_a_file_from_windows_reads_the_same(tmp_path):
    plain = read_entries(written(tmp_path, OWN))["swish"]
    windows = read_entries(written(tmp_path, "\ufeff" + OWN.replace("\n", " \r\n")))["swish"]
    assert plain.mindspore == windows.mindspore == "ops.silu(x)"
    assert plain.inputs == windows.inputs
    assert [axis.plus for axis in plain.inputs["y"].axes()] == [2, 3]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("operators:", "operator:", "must have `operators:`"),
        ("mindspore: ops", "mindsproe: ops", "mindsproe"),
        ("F.silu(x)", "F.silu(x", "not a Python expression"),
        ("F.silu(x)", "F.silu(z)", "uses none of the inputs"),
        ("F.silu(x)", "'[v for v in x]'", "may only call"),
        ("F.silu(x)", "F.silu(" + "-" * 600 + "x)", "500 characters"),
        ('"b n"', '"b n/2"', "'n/2' in the shape"),
        ("swish:", "../swish:", "only letters"),
        ("empty: 1}}}\n-", "empty: .nan}}}\n-", "under `gaps:`"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, old, new, words):
    path = written(tmp_path, OWN.replace(old, new))
    with pytest.raises(CannotCheck) as error:
        read_entries(path)
        known_gaps.read_gaps(path)
    assert words in str(error.value) and path.name in str(error.value)


def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path):
    choose, refused = random.Random(0), 0
    for _ in range(120):
        start = choose.randrange(len(OWN))
        patch = choose.choice(["", "[", "{", ": ", "\n", "null", "7", "'", "*", "[[1]]", "é"])
        path = written(tmp_path, OWN[:start] + patch + OWN[start + choose.randrange(12) :])
        try:
            read_entries(path)
            known_gaps.read_gaps(path)
        except CannotCheck:
            refused += 1
    assert 30 < refused < 120
