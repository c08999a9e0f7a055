"""What the Markdown and JSON files hold, and what the page holds without a browser."""

import ast
import json
import math
import random
import re
import string
from pathlib import Path

import pytest
import yaml

import pytest_accuracy.report
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages.wording import FOLDER
from pytest_accuracy.messages.wording import labels as translations
from pytest_accuracy.report import blocks, geometry, panels, write_reports
from pytest_accuracy.report.console import printable
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.markdown import to_markdown
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.check import Problem
from pytest_accuracy.results.comparison import Comparison
from tests.report.samples import MARKUP, every_block, failing, passing, report

PACKAGE = Path(pytest_accuracy.report.__file__).parent


def text(path):
    return path.read_text(encoding="utf-8")


def test_the_snapshot_names_symptom_causes_and_conditions(tmp_path):
    crashed = Comparison(verdict="error", headline="It crashed.", problem=Problem(message="No."))
    write_reports(report(a=failing(), b=failing(), c=crashed), tmp_path)
    wrong, _, unchecked = json.loads(text(tmp_path / "meta/accuracy-profile.json"))["tests"]
    assert (wrong["symptom"], wrong["baseline"]["runtime"]) == ("wrong_output", "torch")
    assert (wrong["likely_domains"], wrong["confidence"]) == (["api_parameters"], 0.98)
    assert (wrong["first_divergence"]["stage"], wrong["next_comparison"]) == ("forward", None)
    assert unchecked["next_comparison"] == "It crashed."
    (shared,) = json.loads(text(tmp_path / "meta/root-causes.json"))["root_causes"]
    assert shared["tests"] == ["test_x.py::a", "test_x.py::b"]
    lock = json.loads(text(tmp_path / "artifacts/accuracy.lock.json"))
    assert lock["tests"][0]["checks"][0]["baseline"]["weights_hash"] == "abc123"
    whole = json.loads(text(tmp_path / "report.json"))
    assert whole["tests"][0]["top_evidence"][0].startswith("Its own error is 3.4e-4")
    assert len(whole["artifacts"]) == 7
    assert all((tmp_path / name).is_file() for name in whole["artifacts"])


def test_the_markdown_has_every_part_of_a_diagnosis(tmp_path):
    write_reports(report(test_it=failing()), tmp_path)
    written = text(tmp_path / "report.md")
    for part in (
        "- **Baseline**: `torch`",
        "- **Divergence stage**: forward",
        "- wrong_output: The output is off by 3.4e-4.",
        "#### 1. validated, api_parameters",
        ">   41      self.act = nn.GELU()",
        "| approximate=False | 3.4e-4 | 4.0e-8 | 2.0e-6 |",
        "- Its own error is 3.4e-4, against a limit of 2e-6.",
        "### Checks performed",
        "1. Mend port.py:41 and run the test again.",
        "| `artifacts/accuracy.lock.json` |",
    ):
        assert part in written


@pytest.mark.parametrize(
    "sample", [MARKUP, "[a](b) ![c](d) <http://e>", "a | b\n# c", "`` *a* __b__ ~~c~~", "```\n<b>"]
)
def test_users_text_stays_text_when_the_markdown_is_rendered(sample):
    renderer = pytest.importorskip("markdown_it").MarkdownIt().enable(["table", "strikethrough"])

    def tags(filling):
        written = to_markdown([blocks.Section(filling, every_block(filling))], Labels())
        return re.findall(r"<(\w+)", renderer.render(written))

    assert tags(sample) == tags("plain")


def test_code_quoted_in_a_sentence_is_set_as_code(tmp_path):
    page = text(write_reports(report(a=failing(summary="Use `a<b` <i>")), tmp_path))
    assert 'Use <code class="quoted">a&lt;b</code> &lt;i&gt;' in page
    assert "Use `a<b` &lt;i>" in text(tmp_path / "report.md")


def test_printed_text_gives_no_orders():
    assert printable("a\x1b[2J\n ::error::b ##[c] x::y") == "a\\x1b[2J\n : :error::b ## [c] x::y"


def test_chinese_reports_have_chinese_headings(tmp_path):
    page = text(write_reports(report(a=failing(), b=failing()), tmp_path, "zh-TW"))
    assert '<html lang="zh-TW">' in page
    headings = re.findall(r"<h\d[^>]*>([^<]+)<", page)
    headings += re.findall(r"^#+ (?!test_x)(.*)", text(tmp_path / "report.md"), re.MULTILINE)
    assert len(headings) > 30
    assert [heading for heading in headings if heading.isascii()] == []


def test_every_label_has_one_translation_with_the_same_fields():
    labels = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(text(file))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "t":
                labels |= {a.value for a in node.args if isinstance(a, ast.Constant)}
    for file in PACKAGE.rglob("*.html"):
        labels |= {label for _, label in re.findall(r"""\bt\((["'])(.*?)\1""", text(file))}
    assert len(labels) > 100
    assert labels - translations("zh-TW").keys() == set()

    def fields(label):
        return {name for _, name, _, _ in string.Formatter().parse(label) if name}

    for file in FOLDER.glob("*/labels/*.yaml"):
        for english, chinese in yaml.safe_load(text(file)).items():
            assert fields(english) == fields(chinese), (file.name, english)
            assert translations(file.parents[1].name)[english] == chinese, (file.name, english)


def test_a_faulty_panel_costs_no_result(tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "sections", lambda *_: 1 / 0)
    page = text(write_reports(report(test_it=failing()), tmp_path))
    assert "This panel could not be drawn" in page
    assert "nn.GELU uses the tanh form" in page


def test_a_long_green_run_stays_small_and_a_failure_keeps_its_tree(tmp_path):
    checks = {f"test_{number}": passing(blocks=400) for number in range(10)}
    page = text(write_reports(report(**checks, test_wrong=failing()), tmp_path))
    assert len(page) < 5_000_000
    assert "Left out to keep this page small" in page
    assert 'class="row wanted"' in page


@pytest.mark.parametrize("name", ["../escaped.py", "/absolute.py", "link/escaped.py", "C:\\x", ""])
def test_an_attached_file_cannot_leave_the_folder(tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    check = failing()
    check.files = {name: "text"}
    with pytest.raises(CannotCheck, match="leads out"):
        write_reports(report(test_it=check), tmp_path / "out")
    assert not (tmp_path / "escaped.py").exists()


@pytest.mark.parametrize("seed", range(4))
def test_any_numbers_can_be_drawn(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    odd = [None, 0, 1, 1 + 1e-15, -3, 5e-324, 1.7e308, -1.7e308, math.nan, math.inf, 1e-30, 10**20]
    drawn = []
    for _ in range(100):
        values = [rng.choice([*odd, rng.gauss(0, 1)]) for _ in range(rng.randrange(4))]
        for axis in (geometry.linear_axis(values), geometry.log_axis(values)):
            finite = sorted(value for value in values if geometry.is_finite(value))
            places = [axis.at(value) for value in finite]
            assert places == sorted(places)
            assert all(0 <= place <= 100 for place in places)
            assert 1 <= len(axis.ticks) <= 10
        log = rng.random() < 0.5
        drawn += [
            blocks.LineChart(
                [blocks.Series("a", values, style=rng.choice(["line", "crosses"]))], log=log
            ),
            blocks.HeatMap([values], limit=1 if log else None),
            blocks.Bars(list(map(str, values)), {"a": values}),
            blocks.Intervals([blocks.Interval("a", *rng.choices(odd, k=3))]),
        ]
    monkeypatch.setattr(panels, "of_run", lambda *_: [blocks.Section("All", drawn)])
    page = text(write_reports(report(), tmp_path))
    assert not re.search(r'(style|\bd)="[^"]*(nan|inf)', page)
