"""Both HTML reports, driven in headless Chromium."""

import pytest

from pytest_accuracy.report import panels, write_reports
from pytest_accuracy.report.blocks import Section
from tests.report.samples import MARKUP, cause, every_block, failing, passing, report

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)  # The default of five seconds is short on a loaded machine.

BRIGHTNESS = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"


def search_the_tree(within):
    shown = within.locator(".tree .row:visible")
    expect(within.locator(".tree .wanted")).to_be_visible()
    at_first = shown.count()
    within.get_by_label("Search layers").fill("body.4.query")
    expect(shown.locator("code")).to_have_text(["the model", "blocks.4", "blocks.4.query"])
    expect(within.locator(".tree output")).to_have_text("Matches: 1")
    within.get_by_label("Search layers").fill("")
    expect(shown).to_have_count(at_first)


def test_the_first_screen_says_what_broke_where_and_what_to_do(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(panels, "of_run", lambda *_: [Section("Long", every_block("filler"))])
    page = visit(write_reports(report(test_right=passing(), test_wrong=failing()), tmp_path))
    expect(page.locator("h1")).to_have_text("1 of 2 tests failed")
    for text in ("nn.GELU uses the tanh form", "Pass approximate=False.", "4.0e-8"):
        expect(page.get_by_text(text).first).to_be_in_viewport()
    expect(page.locator(".cause.validated mark")).to_have_text("self.act = nn.GELU()")
    search_the_tree(page.locator(".test").first)


def test_the_page_works_by_keyboard(visit, tmp_path):
    check = failing()
    check.root_causes.insert(1, cause(signature="eps", summary="The epsilon differs."))
    page = visit(write_reports(report(test_it=check), tmp_path))
    second = page.locator(".cause").nth(1)
    expect(second.locator("mark")).to_be_hidden()
    for _ in range(20):
        if "The epsilon differs." in page.evaluate(
            "document.activeElement.closest('summary')?.innerText ?? ''"
        ):
            break
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(second.locator("mark")).to_be_visible()
    page.locator(".plot").focus()
    for key in ("End", "Home", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".reading")).to_contain_text("blocks.0.queryOwn error")


def test_a_cause_that_breaks_thirty_tests_shows_once_and_leads_to_each(visit, tmp_path):
    checks = {f"test_{number}": failing() for number in range(30)}
    page = visit(write_reports(report(**checks), tmp_path))
    expect(page.locator(".group .reach b")).to_have_text(["30"])
    page.locator(".group summary").click()
    page.get_by_role("link", name="test_x.py::test_17").click()
    expect(page.locator(".test:target .fix").first).to_be_in_viewport()
    page.get_by_label("Filter tests").fill("test_29")
    expect(page.locator(".test:visible")).to_have_count(1)


def test_markup_stays_text_and_a_narrow_screen_needs_no_scrolling(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(panels, "of_run", lambda *_: [Section(MARKUP, every_block(MARKUP))])
    check = failing(MARKUP, summary=MARKUP, source=MARKUP, evidence=[MARKUP])
    check.root_causes[0].excerpt.lines[1] = check.files["repro/gelu.py"] = MARKUP
    page = visit(write_reports(report(**{MARKUP: check, "other": check}), tmp_path))
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.locator(".plot").first.press("Home")
    expect(page.locator(".reading b")).to_have_text(MARKUP)
    expect(page.locator(".tree .wanted code").first).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_follows_the_systems_theme_and_remembers_the_button(visit, tmp_path):
    page = visit(write_reports(report(test_it=passing()), tmp_path))
    assert page.evaluate(BRIGHTNESS) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(BRIGHTNESS) < 50
    page.get_by_role("button", name="Light / dark").click()
    assert page.evaluate(BRIGHTNESS) > 200
    page.reload()
    assert page.evaluate(BRIGHTNESS) > 200


def test_five_thousand_calls_stay_under_five_megabytes_and_open_at_the_fault(visit, tmp_path):
    check = failing(blocks=1000)
    check.layers[13].status, check.layers[14].status, check.layers[4004].status = (
        "ok",
        "ok",
        "fault",
    )
    path = write_reports(report(test_it=check), tmp_path)
    assert path.stat().st_size < 5_000_000
    page = visit(path)
    page.locator(".tree .rows").scroll_into_view_if_needed()
    expect(page.locator(".tree .wanted")).to_be_in_viewport()


@pytest.mark.parametrize("arguments", [["--self-contained-html"], ["-n2"]])
def test_pytest_html_has_the_same_panels_and_sortable_columns(visit, project, arguments):
    pytest.importorskip("pytest_html")
    project.write("""
        @pytest.mark.parametrize("name", [MARKUP])
        def test_markup(accuracy, name): hand_in(accuracy, failing(name, summary=name))
        def test_wrong(accuracy): hand_in(accuracy, failing("a.first"))
        def test_unrelated(): pass
    """).run("--html=pytest.html", *arguments)
    page = visit(project.path / "pytest.html")
    expect(page.locator(".summary h1")).to_have_text("2 of 2 tests failed")
    cells = page.locator("td.col-accuracyDivergence")
    page.locator("th", has_text="First divergence").click()
    order = cells.all_inner_texts()
    assert sorted(order) == ["", f"{MARKUP} (forward)", "a.first (forward)"]
    page.locator("th", has_text="First divergence").click()
    expect(cells).to_have_text(order[::-1])
    row = page.locator(".results-table-row", has_text="test_markup")
    expect(row.locator(".col-testId")).to_contain_text(MARKUP)
    expect(row.locator(".col-accuracyCause")).to_contain_text(MARKUP)
    expect(page.locator("img[onerror]")).to_have_count(0)
    row.get_by_text("Refuted hypotheses").click()
    row.get_by_text("A narrow cast.").click()
    expect(row.locator(".refuted mark")).to_be_visible()
    search_the_tree(row)
