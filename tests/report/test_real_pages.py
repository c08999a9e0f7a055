"""The pages of real runs, used in headless Chromium as an engineer uses a CI artifact."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_accuracy.cli import main
from tests.fix.projects import FIX, QUICK_TEST
from tests.plugin.projects import MIXED, ROOT
from tests.report.test_languages import english_in

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)
pytest.importorskip("torch")

PHONE = {"width": 360, "height": 700}
OPEN_ALL = "document.querySelectorAll('details').forEach(part => part.open = true)"
CUT_OFF = """[...document.querySelectorAll('td, .row > span, .gauge b')]
    .filter(cell => cell.checkVisibility())
    .filter(cell => {
        const frame = cell.closest('.scroll, .rows, .card').getBoundingClientRect();
        return cell.getBoundingClientRect().right > Math.min(frame.right, innerWidth) + 1;
    }).map(cell => cell.textContent)"""
BROKEN_NUMBERS = r"""() => {
    const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) {
        for (const match of walker.currentNode.data.matchAll(/\b\d[\d.]*e-\d+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, match.index);
            range.setEnd(walker.currentNode, match.index + match[0].length);
            if (range.getClientRects().length > 1) found.push(match[0]);
        }
    }
    return found;
}"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("every_check")
    shutil.copy(Path(__file__).with_name("every_check.py"), folder / "test_all.py")
    command = [sys.executable, "-m", "pytest"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert "18 failed, 3 passed" in run.stdout, run.stdout[-3000:]
    (folder / "out/terminal.txt").write_text(run.stdout, encoding="utf-8")
    return folder / "out"


@pytest.fixture
def page(visit, out):
    return visit(out / "report.html")


def card(page, name):
    return page.locator(".test").filter(has=page.locator("h2", has_text=name))


def opened(page, name):
    found = card(page, name)
    found.evaluate("test => [test, ...test.querySelectorAll('details')].map(e => e.open = true)")
    return found


def cells(within, label):
    return within.locator(f'td[data-label="{label}"]')


def expect_shown(page, *names):
    expect(page.locator(".test:visible h2")).to_have_text([f"test_all.py::{n}" for n in names])


def test_only_what_one_fix_removes_is_grouped_and_the_largest_comes_first(page, out):
    shared = json.loads((out / "meta/root-causes.json").read_bytes())["root_causes"]
    assert shared[0]["tests"] == ["test_all.py::test_gate[2]", "test_all.py::test_gate[4]"]
    weights = [each for each in shared if each["domain"] == "checkpoint"]
    assert [each["tests"][0][-2] for each in weights] == [w["modules"][0][0] for w in weights]
    assert [len(each["tests"]) for each in weights] == [1] * 4
    gaps = [each["output_gap"] for each in weights]
    assert gaps == sorted(gaps, reverse=True)
    expect(page.locator(".shared > p")).to_contain_text("Ranked by")
    expect(page.locator("#cause-1 a:visible code")).to_have_text(shared[0]["tests"])
    for name in ("report.md", "terminal.txt"):
        assert ", ".join(shared[0]["tests"]) in (out / name).read_text(encoding="utf-8")


def test_no_panel_contradicts_its_check(page):
    expect(page.get_by_text("could not be drawn")).to_have_count(0)

    same = opened(page, "test_same_tokens").locator(".text-pair")
    texts = same.locator("pre").all_inner_texts()
    assert texts[0] == texts[1] and len(texts[0]) == 6
    expect(same.locator("mark")).to_have_count(0)

    tie = opened(page, "test_near_tie")
    expect(tie.locator(".headline")).to_contain_text("2 of 20 tokens agree")
    expect(tie.locator("mark.warn")).to_have_text([" ".join("3" * 18), " ".join("5" * 18)])

    definition = opened(page, "test_definition")
    expect(cells(definition, "Outcome")).to_have_text("defined differently")
    expect(cells(definition, "Target").filter(visible=True).nth(1)).to_have_text("0.9")
    expect(definition.locator(".values .wrong")).to_have_text("0.9")
    expect(cells(definition, "Rescored")).to_have_text("0.7643")

    labels = opened(page, "test_labels")
    expect(cells(labels, "Label").first).to_have_text("3")
    expect(cells(labels, "The target's label").first).to_have_text("1")

    assert set(cells(opened(page, "test_operator"), "Nearer the truth").all_inner_texts()) == {
        "Baseline"
    }


def test_a_count_says_what_it_counts(page):
    for name, measure, figures in [
        ("test_labels", "Samples that are worse", ["135", "0", "1"]),
        ("test_setting", "Tokens from the first wrong one", ["5", "0", "0"]),
        ("test_behaviour", "Failing cases", ["20", "0", "0"]),
        ("test_frozen", "Whether the two sides agree", ["differs", "agrees"]),
    ]:
        experiment = card(page, name).locator(".experiment")
        expect(experiment.locator(".measure")).to_contain_text(measure)
        expect(experiment.locator(".gauge b")).to_have_text(figures)


def test_the_heat_map_has_a_row_for_the_guilty_parameter_and_shows_the_limit(page):
    heat = opened(page, "test_training").locator(".heat").last
    guilty = "7.post_attention_output_projection.bias"
    expect(heat.locator("tr:has(.over) th")).to_have_text([guilty])
    expect(heat.locator("tbody th").last).to_have_text("The largest of 9 others")
    expect(heat.locator(".ramp b")).to_have_text(["within the limit", "over the limit"])
    heat.locator("td.over").last.tap()
    expect(heat.locator(".cell-value b")).to_have_text(f"{guilty} → 2")
    expect(heat.locator(".cell-value")).to_be_in_viewport()


def test_the_panels_of_a_behaviour_check(page):
    behaviour = opened(page, "test_behaviour")
    expect(behaviour.get_by_role("heading", name="60 of 80 cases fail")).to_be_visible()
    expect(behaviour.locator(".bars .number")).to_have_text(["20"] * 3)
    expect(behaviour.get_by_text("On the held-out half")).to_be_visible()


def test_the_address_follows_the_open_test_and_leads_to_it(page, out):
    metric, crash = card(page, "test_metric"), card(page, "test_crash")
    links = [
        each.get_by_role("link", name="Link").get_attribute("href") for each in (metric, crash)
    ]
    for each in (metric, crash):
        each.locator("h2").click()
    assert page.url.endswith(links[1])
    crash.locator("h2").click()
    assert page.url.endswith(links[0])
    page.get_by_label("Filter tests").fill("test_gate")
    page.goto((out / "report.html").as_uri() + links[1])  # The tab stays open.
    expect(crash.get_by_text("What went wrong")).to_be_in_viewport()
    page.goto("about:blank")
    page.goto((out / "report.html").as_uri() + links[0])
    expect(metric.get_by_role("heading", name="Metrics")).to_be_in_viewport()


def test_tallies_causes_and_words_filter_the_tests_and_back_returns(page):
    passing = ["test_right", "test_same_tokens", "test_near_tie"]
    page.get_by_role("link", name="1 error").click()
    expect_shown(page, "test_crash")
    expect(card(page, "test_crash")).to_be_in_viewport()
    page.locator("#cause-1 .reach").click()
    expect_shown(page, "test_gate[2]", "test_gate[4]")
    page.go_back()
    expect_shown(page, "test_crash")
    box = page.get_by_label("Filter tests")
    for words, names in {
        "error": ["test_crash"],
        "checkpoint -2": ["test_weights[unloaded-2]", "test_weights[transposed-2]"],
        "located data": ["test_labels"],
        card(page, "test_frozen").locator(".source").text_content(): ["test_frozen"],
        "pass": passing,
    }.items():
        box.fill(words)
        expect_shown(page, *names)
    page.goto("about:blank")
    page.go_back()
    expect(box).to_have_value("pass")
    expect_shown(page, *passing)
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".test:visible")).to_have_count(21)


def test_the_trees_search_finds_names_with_their_children_and_no_figures(page):
    tree = page.locator(".tree").first
    shown, box = tree.locator(".row:visible code"), tree.get_by_label("Search layers")
    expect(tree.locator(".wanted")).to_contain_text("1.8e-6")
    box.fill("1.8e-6")
    expect(shown).to_have_count(0)
    box.fill("block 2")
    expect(shown).to_have_text(["the model", "2", "2.post_attention_output_projection", "2.norm"])
    box.fill("fault")
    expect(shown).to_have_text(["the model", "0", "0.post_attention_output_projection"])


def test_everything_can_be_read_on_a_desk_and_on_a_phone(page):
    previews = page.locator(".preview > *").evaluate_all("all => all.map(e => e.dataset.text)")
    assert "x.sigmoid" in previews and "`" not in "".join(previews)
    page.evaluate(OPEN_ALL)
    assert "`" not in page.locator("main").inner_text()
    for size in ({"width": 1280, "height": 720}, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(BROKEN_NUMBERS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    page.locator(".plot").first.tap(position={"x": 2, "y": 50})
    expect(page.locator(".reading b")).to_have_text("0.post_attention_output_projection")


def test_the_panel_of_fix_mode(visit, project, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project.pytester.makeini("[pytest]\npythonpath = .")
    project.pytester.makepyfile(port="EPS = 1e-2\n", test_port=QUICK_TEST)
    project.run(*FIX)
    page = visit(project.out / "report.html")
    page.set_viewport_size(PHONE)
    panel = page.locator("section.card").first
    expect(panel.locator(".facts .badge")).to_have_text(["applied", "zero-gap"])
    expect(panel.locator(".added")).to_have_text("+EPS = 1e-5")
    expect(cells(panel, "After").locator(".good").first).to_be_visible()
    assert page.evaluate(CUT_OFF) == []


def test_the_panel_of_recordings(visit, project):
    source = """
        import numpy, torch
        @pytest.mark.accuracy(baseline=torch.nn.ELU, target=torch.nn.ELU)
        def test_it(accuracy): accuracy.compare(numpy.linspace(-1, 1, 4, dtype="float32"))
    """
    project.write(source).run("--accuracy-record")
    project.run("--accuracy-baseline=recorded")
    for folder, use in (("previous", "recorded"), (".", "compared with")):
        page = visit(project.out / folder / "report.html")
        page.get_by_role("heading", name="Recordings").click()
        expect(cells(page, "Recording")).to_have_text(re.compile("baselines/.*test_it.compare"))
        expect(cells(page, "Use").get_by_text(use)).to_be_visible()


def test_the_pages_of_an_interrupted_and_of_a_killed_run(visit, project):
    stop = "    def test_stop(accuracy): {}\n    def test_later(accuracy): pass"
    project.write(MIXED + stop.format("raise KeyboardInterrupt")).run(no_reraise_ctrlc=True)
    page = visit(project.out / "report.html")
    expect(page.get_by_role("alert")).to_contain_text("2 tests still to run")
    expect(page.locator(".group .reach b")).to_have_text(["2"])

    project.write(MIXED + stop.format("os._exit(1)")).run_apart()
    page = visit(project.out / "report.html")
    expect(page.locator("h1")).to_have_text("This run has not finished")
    page.get_by_label("Filter tests").fill("status:fail")
    expect(page.locator(".test:visible .cause.validated .fix")).to_have_count(2)


@pytest.mark.parametrize("lang", ["zh-TW", "zh-CN"])
def test_no_check_leaves_english_in_a_chinese_report(out, tmp_path, lang):
    main(["report", str(out), "--out", str(tmp_path), "--lang", lang])
    assert english_in(tmp_path) == {"shapes cannot be multiplied"}  # The text of torch's error.
