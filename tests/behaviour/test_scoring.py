import json
import random

import pytest

from pytest_accuracy import Accuracy
from tests.metrics.outcomes import outcome, refusal

behaviour = Accuracy().behaviour
TOOLS = {"tools": ["get_weather", "set_alarm"], "expected": "get_weather"}
SCHEMA = {"schema": {"type": "object", "required": ["age"], "properties": {"age": {"minimum": 0}}}}
CODE = {"check": "indentation", "expected": "    return x"}
HOLE = {"prefix": "def f(x):\n    y = x\n", "suffix": "    return y\n"}


@pytest.mark.parametrize(
    ("case", "response", "kind"),
    [
        ({"expected": "Monday"}, "Monday", None),
        ({"expected": "Monday"}, " Monday\n", "format_habit"),
        ({"expected": "Monday"}, "The answer is **Monday**.", "format_habit"),
        ({"expected": "Monday"}, "The day after Sunday is Monday.", "format_habit"),
        ({"expected": "Monday"}, "It is not Monday.", "knowledge_gap"),
        ({"expected": "Monday"}, "Sunday or Monday", "knowledge_gap"),
        ({"expected": "Monday"}, "", "knowledge_gap"),
        ({"expected": 1.50}, "1.50", None),
        ({"expected": 1}, "true", "knowledge_gap"),
        ({"expected": "1200", "check": "numeric"}, "3 * 400 makes 1,200.", None),
        ({"expected": 5, "check": "numeric"}, "-5", "knowledge_gap"),
        ({"expected": 5, "check": "numeric"}, "5 or maybe 15", "knowledge_gap"),
        ({"expected": 3.14, "tolerance": 0.01}, "3.1416", None),
        ({"pattern": r"^\d{4}-\d\d$"}, "2024-03", None),
        ({"pattern": r"^\d{4}-\d\d$"}, "March", "knowledge_gap"),
        (SCHEMA, '{"age": 3}', None),
        (SCHEMA, '{"age": -3}', "knowledge_gap"),
        (SCHEMA, '{"age": NaN}', "knowledge_gap"),
        (SCHEMA, "[" * 100_000, "knowledge_gap"),
        (SCHEMA, 'Sure!\n```json\n{"age": 3}\n```', "format_habit"),
        (CODE, "    return x\n", None),
        (CODE, "return x", "format_habit"),
        (CODE, "\treturn x", "format_habit"),
        (
            {**CODE, "prompt": "Go on.\ndef f(x):"},
            "def f(x):\n    return x\n\nf(1)",
            "format_habit",
        ),
        (CODE, "    return y", "knowledge_gap"),
        ({"indent": 8}, "        pass", None),
        (HOLE, "    y += 1", None),
        (HOLE, "      y += 1", "knowledge_gap"),
        (TOOLS, "get_weather", None),
        (TOOLS, 'get_weather(city="Oslo")', None),
        (TOOLS, '{"type": "function", "function": {"name": "get_weather"}}', None),
        (TOOLS, '<tool_call>{"name": "get_weather", "arguments": {}}</tool_call>', None),
        (TOOLS, "set_alarm()", "knowledge_gap"),
        (TOOLS, "Sure", "knowledge_gap"),
        (TOOLS, "I would call get_weather here.", "format_habit"),
        (TOOLS, '{"tool": "forecast"}', "invented_tool"),
        (TOOLS, "get_weather()\nbuy_umbrella()", "invented_tool"),
        (TOOLS, "```python\ncheck_rain('Oslo')\n```", "invented_tool"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_checks_and_kinds(case, response, kind):
    cases = [{"prompt": "?", **case}]
    result = outcome(behaviour, cases, lambda prompt, **settings: response, resamples=1)
    assert [failure.kind for failure in result.failures] == ([kind] if kind else [])
    assert result.verdict == ("fail" if kind else "pass")


def test_a_check_of_the_users_sees_the_users_own_fields():
    cases = [{"prompt": "abc", "most": 3}, {"prompt": "abcd", "most": 3}]
    result = outcome(
        behaviour, cases, str.upper, check=lambda text, case: len(text) <= case["most"]
    )
    assert [failure.id for failure in result.failures] == ["2"]


@pytest.mark.parametrize("verdict", ["too long", 0.2, 3, (False, "too long"), {"passed": False}])
def test_a_check_that_answers_neither_yes_nor_no_is_an_error(verdict):
    cases = [{"prompt": "abc"}]
    assert "True or False" in refusal(behaviour, cases, str.upper, check=lambda *_: verdict)


def test_checks_that_no_case_names_are_an_error():
    cases, checks = [{"prompt": "a", "expected": "A"}], {"polite": lambda *_: False}
    assert "would never run" in refusal(behaviour, cases, str.upper, checks=checks)
    assert outcome(behaviour, cases, str.upper, check="polite", checks=checks).verdict == "fail"


RECORDS = [
    {"id": "a", "prompt": "Yes, or no?", "expected": "no", "tags": ["short", "plain"]},
    {"id": "b", "prompt": "哪一天？", "expected": "2024-03-01"},
    {"id": "c", "prompt": "Agent?", "expected": "007"},
]
FILES = {
    "cases.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "cases.yaml": "cases:\n"
    "- {id: a, prompt: 'Yes, or no?', expected: no, tags: [short, plain]}\n"
    "- {id: b, prompt: 哪一天？, expected: 2024-03-01}\n"
    "- {id: c, prompt: 'Agent?', expected: 007}\n",
    "cases.csv": '\ufeffID,Question,Answer,Tags\r\na,"Yes, or no?",no,short; plain\r\n'
    "b,哪一天？,2024-03-01,\r\nc,Agent?,007,\r\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cases(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], encoding="utf-8")
    failures = outcome(behaviour, tmp_path / name, lambda prompt: "").failures
    assert [(f.id, f.prompt, f.expected, f.tags) for f in failures] == [
        (r["id"], r["prompt"], r["expected"], r.get("tags", [])) for r in RECORDS
    ]


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([], "no cases"),
        ("missing.jsonl", "Cannot read"),
        ([{"expected": "a"}], "Case 1 has no text under 'prompt'"),
        ([{"prompt": "a"}], "has no 'expected'"),
        ([{"prompt": "a", "pattern": "a", "expcted": "a"}], "Did you mean 'expected'"),
        ([{"prompt": "a", "expected": "a", "id": 1}] * 2, "repeats the id"),
        ([{"prompt": "a", "check": "fuzzy"}], "names the check 'fuzzy'"),
        ([{"prompt": "a", "pattern": "("}], "invalid pattern"),
        ([{"prompt": "a", "schema": {"type": "thing"}}], "invalid schema"),
        ([{"prompt": "1", "schema": {"$ref": "other.json"}}], "leads outside"),
        ([{"prompt": "a", "tools": ["a_b"], "expected": "c_d"}], "none of its tools"),
    ],
)
def test_faulty_cases_are_errors(cases, words):
    assert words in refusal(behaviour, cases, str.upper)


def test_csv_cannot_hold_indentation(tmp_path):
    (tmp_path / "code.csv").write_text("prompt,expected,check\nf,    pass,indentation\n")
    assert "leading spaces" in refusal(behaviour, tmp_path / "code.csv", str.upper)


def test_any_value_in_any_field_gives_a_verdict():
    draw = random.Random(0)
    fields = "id expected tags check tools pattern schema tolerance indent prefix suffix"
    values = [None, "", "4", "a_b", -1, 2.5, 1e999, True, [], [2, []], [{}], {"a": 1}, "(", "\0"]
    verdicts = set()
    for _ in range(400):
        case = {name: draw.choice(values) for name in draw.sample(fields.split(), 3)}
        verdicts.add(outcome(behaviour, [{"prompt": "4", **case}], str.upper).verdict)
    assert verdicts == {"pass", "fail", "error"}
