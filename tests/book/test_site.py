"""Opens each built page in a browser with no network."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from tcad_tcl.study import data, store

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build/html"
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
pytestmark = pytest.mark.site
CROPPED = """all => all.filter(item => {
    const box = item.getBoundingClientRect(), page = item.closest('article').getBoundingClientRect()
    return box.width && (box.left < page.left - 1 || box.right > page.right + 1)
}).map(item => item.alt || item.parentNode.textContent)"""
LOSING_ROW_NAMES = """all => all.filter(table => {
    const frame = table.closest('.scrolls')
    frame.scrollLeft = frame.scrollWidth
    const name = table.querySelector('tbody th:last-of-type').getBoundingClientRect()
    const box = frame.getBoundingClientRect()
    return name.left < box.left - 1 || (frame.scrollLeft && name.width > 0.7 * box.width)
}).map(table => table.querySelector('tbody th').textContent)"""


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, f"The browser test needs one of {names} on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.failures = []
        tab.on("requestfailed", lambda request: tab.failures.append(request.url))
        tab.on("pageerror", lambda error: tab.failures.append(error.message))
        tab.on("console", lambda line: line.type == "error" and tab.failures.append(line.text))
        yield tab


@pytest.mark.parametrize("width", [390, 1366])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(tab, name, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto((SITE / f"{name}.html").as_uri())
    tab.eval_on_selector_all("details.result", "all => all.forEach(d => d.open = true)")
    if n_formulas := tab.locator("article .math").count():
        tab.wait_for_function(f"document.querySelectorAll('mjx-container').length >= {n_formulas}")
    assert not tab.failures and not tab.locator("mjx-merror").count()
    images = tab.eval_on_selector_all("article img", "all => all.map(i => [i.naturalWidth, i.alt])")
    assert all(width and alt for width, alt in images)
    assert not tab.locator("article .pasted-text:empty").count()
    text = tab.inner_text("article")
    assert not re.search(r"Traceback|\{glue|\{cite|\\frac|\\\(|\$\$|\bnan\b|np\.float", text)
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not tab.eval_on_selector_all("article :is(img, mjx-math)", CROPPED)
    assert not tab.eval_on_selector_all("table.result", LOSING_ROW_NAMES)
    downloads = tab.eval_on_selector_all(".downloads a", "all => all.map(a => a.download)")
    assert len(set(downloads)) == len(downloads)
    assert len(downloads) >= tab.locator("figure.result, table.result, table.claims").count()
    for link in set(
        tab.eval_on_selector_all("a[href]:not([href^=data])", "all => all.map(a => a.href)")
    ):
        if (parts := urlsplit(link)).scheme == "file":
            target = Path(url2pathname(parts.path))
            assert target.exists(), link
            assert not parts.fragment or f'id="{unquote(parts.fragment)}"' in target.read_text(), (
                link
            )


def test_the_verdict_page_covers_every_table_and_figure(tab):
    tab.goto((SITE / "book/verdicts.html").as_uri())
    tcad, tcl = tab.inner_text("#tcad"), tab.inner_text("#tcl")
    for text, kind, last in [
        (tcad, "Table", 12),
        (tcad, "Figure", 7),
        (tcl, "Table", 6),
        (tcl, "Figure", 3),
    ]:
        named = " ".join(re.findall(rf"{kind}s? \d+(?: and \d+)?", text))
        assert {int(number) for number in re.findall(r"\d+", named)} == set(range(1, last + 1))


@pytest.mark.parametrize("name", ["main_results", "ablations", "co_teaching"])
def test_a_reported_value_stands_beside_the_method_as_written_and_never_our_repair(name):
    n_checked = 0
    for path in (ROOT / "_build/exports" / name).glob("*.csv"):
        table = pd.read_csv(path)
        has_reported = table.filter(like="Reported: ").notna().any(axis=1)
        is_repaired = table.iloc[:, 0].eq("TCAD") | ("repaired" in path.name)
        assert not (has_reported & is_repaired).any(), path.name
        is_literal = table.iloc[:, 0].eq("TCAD (literal)") | path.name.startswith("tcad-literal")
        n_checked += (has_reported & is_literal).sum()
    assert n_checked or "Quick profile" in (SITE / f"notebooks/{name}.html").read_text()


@pytest.mark.parametrize(
    "words, name, in_title",
    [
        ("OpenMax", "book/tcl", "TCL"),
        ("temporal shift", "notebooks/temporal_shift", "drift"),
        ("compute cost", "notebooks/compute_cost", "cost"),
    ],
)
def test_search_works(tab, words, name, in_title):
    tab.goto((SITE / "search.html").as_uri() + f"?q={words}")
    assert in_title in tab.wait_for_selector(f"#search-results a[href*='{name}.html']").inner_text()


def test_the_notebooks_ask_for_the_committed_cells_and_no_others():
    shown = {path.name: store.read(path) for path in (SITE / "files").glob("*.csv")}
    profile = "quick" if shown["shift.csv"][0]["dataset"] in data.BUNDLED else "paper"
    files = store.files_in(store.RESULTS / profile)
    committed = {f"{name}.csv": store.read(path) for name, path in files.items()}
    assert shown.keys() == committed.keys()
    for name, rows in shown.items():
        assert store.by_place(rows).keys() == store.by_place(committed[name]).keys(), name
