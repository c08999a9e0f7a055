import csv
import json
import math
import os
import random

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import documents
from pytest_accuracy.files.documents import (
    parse_number,
    read_csv,
    read_json,
    read_jsonl,
    read_yaml,
)

READERS = {
    "json": read_json,
    "jsonl": lambda path: list(read_jsonl(path)),
    "yaml": read_yaml,
    "csv": lambda path: list(read_csv(path)),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(kind, content):
        path = tmp_path / f"file.{kind}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return READERS[kind](path)

    return write_and_read


def test_json_takes_a_byte_order_mark_and_bare_nan(read):
    assert math.isnan(read("json", '\ufeff{"損失": NaN}\r\n')["損失"])


def test_jsonl_counts_the_blank_lines_that_it_skips(read):
    assert read("jsonl", '{"a": 1}\r\n  \r\n{"a": 2}') == [(1, {"a": 1}), (3, {"a": 2})]


def test_yaml_scalars_are_read_as_people_mean_them(read):
    text = "lr: 1e-5\nlabels: [yes, no]\nversion: 2025-01-07\nid: 007\non:\u00a0true\nempty:\n"
    assert read("yaml", text) == {
        "lr": 1e-5, "labels": ["yes", "no"], "version": "2025-01-07", "id": "007", "on": True,
        "empty": None,
    }  # fmt: skip


def test_yaml_merges_may_override(read):
    assert read("yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    "text",
    [
        "step,eval_loss\n1,0.5\n2,\n",
        "\ufeffStep ;Eval Loss \r\n1;0.5\r\n;\r\n2;\r\n",
        "My run\n\nstep\teval_loss\n1\t0.5\n2\n",
        'sep=,\n"step", "eval_loss",\n1, 0.5,\n2,,\n',
        ",step,eval_loss\n0,1,0.5\n1,2,\n",
    ],
)
def test_csv_as_spreadsheets_save_it(read, text):
    rows = [cells for _, cells in read("csv", text)]
    assert rows == [{"step": "1", "eval_loss": "0.5"}, {"step": "2", "eval_loss": ""}]


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100))
TEXT_BOMB = f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 1000}]"


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("json", "", "is empty"),
        ("json", '{\n"a": 1\n"b": 2}', "line 3, column 1"),
        ("json", "[" * 100 + "]" * 100, "nests deeper"),
        pytest.param("json", "[" * 100_000, "nests deeper", id="json-stack"),
        pytest.param("json", "1" * 5000, "thousands of digits", id="json-digits"),
        ("json", '"中"'.encode("big5"), "not UTF-8"),
        ("jsonl", '{"a": 1}\n{"a": \n', "line 2"),
        pytest.param("yaml", ALIAS_BOMB, "expands to more", id="yaml-bomb"),
        ("yaml", "a: &a [*a]", "expands to more"),
        pytest.param("yaml", "[" * 100, "nests deeper", id="yaml-deep"),
        ("yaml", "a:\n\tb: 1", "line 2 .* a tab"),
        ("yaml", "a: 1\na: 2", "line 2 .* given twice"),
        ("yaml", "a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("yaml", "a: !!bool maybe", "YAML forbids"),
        ("yaml", "a: !!timestamp soon", "YAML forbids"),
        pytest.param("yaml", ALIAS_CHAIN, "nests deeper", id="yaml-chain"),
        pytest.param("yaml", TEXT_BOMB, "expands to more", id="yaml-text-bomb"),
        ("csv", "", "is empty"),
        ("csv", 'label,text\n0,fine\n1,"5 inch\n0,lost\n', "quote in line 3 is never closed"),
        ("csv", "a,A\n1,2", "two columns"),
        ("csv", "a,b\n1,2\n3,4\n5,6\n7,8,9", "line 5 has 3 cells"),
    ],
)
def test_a_refusal_names_its_cause(read, kind, content, message):
    with pytest.raises(CannotCheck, match=message):
        read(kind, content)


@pytest.mark.parametrize("line", ["password: !hunter2 x", "password: *hunter2", "a: hunter2: ["])
def test_a_yaml_error_does_not_quote_the_file(read, line):
    with pytest.raises(CannotCheck) as refusal:
        read("yaml", line)
    assert "hunter2" not in str(refusal.value).rpartition("file.yaml")[2]


def test_sizes_are_bounded(read, monkeypatch):
    monkeypatch.setattr(documents, "LONGEST_LINE", 10)
    with pytest.raises(CannotCheck, match="line 2 is longer"):
        read("jsonl", "1\n" + "2" * 20)
    with pytest.raises(CannotCheck, match="longer than the limit"):
        read("yaml", "#" * (documents.LARGEST_YAML + 1))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(CannotCheck, match="not a plain file"):
        read_json(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("text", "number"),
    [("1e-5", 1e-5), ("0,125", 0.125), ("1,234.5", 1234.5), ("1\u00a0234,5", 1234.5),
     ("０.５", 0.5), ("80%", 0.8), ("n/a", None), (" ", None), (3, 3.0), ("inf", math.inf)],
)  # fmt: skip
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text, "here") == number


@pytest.mark.parametrize("text", ["1,234", "about 3", "#DIV/0!", True])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(CannotCheck, match=r"^line 7: "):
        parse_number(text, "line 7")


@pytest.mark.parametrize("separator", ",;\t")
def test_any_table_is_read_back(tmp_path, separator):
    rng = random.Random(0)
    for _ in range(100):
        names = [f"c{n}" for n in range(rng.randint(2, 5))]
        rows = [
            {name: f"x{''.join(rng.choices(LETTERS, k=rng.randint(0, 6)))}x" for name in names}
            for _ in range(rng.randint(1, 6))
        ]
        with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, names, delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)
        assert [cells for _, cells in read_csv(tmp_path / "t.csv")] == rows


LETTERS = 'ab中,;\t"\n '


@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, kind):
    rng = random.Random(0)
    clean = "a,b\n1,2\n" if kind == "csv" else json.dumps({"a": [1.5, "中"], "b": {"c": None}})
    refused = 0
    for _ in range(300):
        damaged = bytearray(clean.encode())
        for _ in range(rng.randint(1, 4)):
            damaged.insert(rng.randrange(len(damaged)), rng.choice(b'\0\xff"[{&*!:,;\n?-<'))
        try:
            read(kind, bytes(damaged))
        except CannotCheck:
            refused += 1
    assert refused
