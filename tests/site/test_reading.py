"""Reading the built book: formulas, figures, weight, history and tags (``make test-site``)."""

import base64
import gzip
import re

import pytest
from built_site import CHAPTER, PAGES, PHONE, SITE, follow, parsed, settle

pytestmark = pytest.mark.site

LANDING = "book/intro.html"
PHONE_FIGURE_WIDTH = 351
FORMULA = "div.math:has(mjx-math)"
CONTENT_WIDTH = "box => box.clientWidth - 2 * parseFloat(getComputedStyle(box).paddingLeft)"
HEIGHTS = "boxes => boxes.map(box => box.offsetHeight)"


def smallest_text(svg):
    """In pixels on a phone. Matplotlib draws each text as glyphs of 100 points, scaled down."""
    width = float(re.search(r'<svg[^>]* width="([\d.]+)pt"', svg)[1])
    scales = re.findall(r'<g (?:style="[^"]*" )?transform="[^"]*scale\(([\d.]+) -\1\)">', svg)
    return 100 * min(map(float, scales), default=1) * PHONE_FIGURE_WIDTH / width


def test_figures_are_vector_graphics_with_text_that_a_phone_can_show(visit):
    sizes = {}
    for path in PAGES:
        for figure in parsed(path).select("figure.computed[id]"):
            if figure.select(".riskbook-slider"):
                svg = base64.b64decode(figure.img["src"].partition(",")[2]).decode()
            else:
                svg = (SITE / follow(path, figure.img["src"])).read_text(encoding="utf-8")
            sizes[f"{path}#{figure['id']}"] = smallest_text(svg)
    assert {place: size for place, size in sizes.items() if size < 10} == {}
    assert min(sizes.values()) < 11  # or the sizes were not found
    picture = visit(CHAPTER, PHONE).locator("figure.computed img:visible").first
    assert picture.bounding_box()["width"] >= PHONE_FIGURE_WIDTH - 1


def test_the_dark_theme_neither_shrinks_nor_frames_a_slider(visit):
    page = visit("book/12-rate.html", PHONE)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    slider = page.locator(".riskbook-slider")
    assert slider.locator("img").evaluate(CONTENT_WIDTH) >= PHONE_FIGURE_WIDTH - 1
    ground = slider.evaluate("slider => getComputedStyle(slider.parentElement).backgroundColor")
    assert ground == "rgba(0, 0, 0, 0)"


def test_a_tap_enlarges_a_figure_and_another_closes_it(visit):
    page = visit(CHAPTER, PHONE)
    page.locator("figure.computed img:visible").first.click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 1.5 * PHONE["width"]
    page.locator("dialog[open]").click()
    page.wait_for_selector("dialog.enlarged", state="detached")


def test_a_formula_is_broken_on_a_phone_and_rejoined_on_a_desk(visit):
    page = visit("book/04-worst-case.html", PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    narrow = page.eval_on_selector_all(FORMULA, HEIGHTS)
    page.set_viewport_size({"width": 1280, "height": 900})
    page.evaluate("breakLines()")
    wide = page.eval_on_selector_all(FORMULA, HEIGHTS)
    assert any(broken > 1.4 * whole for broken, whole in zip(narrow, wide, strict=True))
    assert page.locator("mjx-container[tabindex='0']").count() == 0


def test_two_equations_side_by_side_are_broken_between_them(visit):
    page = visit("book/10-kernel-kmeans.html", PHONE)
    pair = page.locator("div.math:has(mjx-linestack [data-latex*='qquad'])").first
    lines = pair.locator("mjx-linebox").all_text_contents()
    assert len(lines) == 2 and lines[0].strip().endswith(",") and "=" in lines[1][1:]


def test_the_landing_page_is_light(visit):
    page = visit(LANDING)
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    files = {address.partition("/project/")[2].partition("?")[0] for address in loaded} | {LANDING}
    assert any(name.endswith(".woff2") for name in files)
    assert sum(len(gzip.compress((SITE / name).read_bytes())) for name in files) < 800_000


def test_the_text_is_painted_while_every_script_is_still_on_its_way(browser, address):
    page = browser.new_page()
    page.route(re.compile(r"\.js(\?|$)"), lambda route: None)  # never answered
    page.goto(address + LANDING, wait_until="commit")
    page.wait_for_selector("article h1")
    page.wait_for_function("performance.getEntriesByName('first-contentful-paint').length")
    page.close()


def test_a_reader_who_has_scrolled_is_not_pulled_back_to_the_anchor(browser, address):
    page, held = browser.new_page(), []
    page.route(re.compile("tex-chtml"), lambda route: held.append(route))
    page.goto(f"{address}{CHAPTER}#utility-theorem-2", wait_until="domcontentloaded")
    page.wait_for_function("scrollY > 0")
    page.mouse.move(600, 300)
    page.mouse.wheel(0, 3000)
    page.wait_for_function("document.querySelector(':target').getBoundingClientRect().top < -2000")
    held[0].continue_()
    settle(page)
    assert page.locator("#utility-theorem-2").bounding_box()["y"] < -1000
    page.close()


def test_each_visit_to_a_page_keeps_its_own_place(visit):
    page = visit(CHAPTER)
    step = page.locator(".proof-steps details").last
    step.locator("summary").click()
    top = step.bounding_box()["y"]
    visit("book/bibliography.html")
    visit(CHAPTER)
    assert step.get_attribute("open") is None
    for _ in range(2):
        page.go_back()
        settle(page)
    assert step.get_attribute("open") is not None
    assert step.bounding_box()["y"] == pytest.approx(top, abs=40)


@pytest.mark.parametrize("path", [p for p in PAGES if re.match(r"book/\d\d-", p)])
def test_a_chapter_has_the_tags_that_zotero_and_google_scholar_read(path):
    head = parsed(path).head
    tags = {tag.get("name") or tag.get("property"): tag.get("content") for tag in head("meta")}
    title = re.sub(r"^\d+\. |#$", "", parsed(path).article.h1.text)
    assert tags["citation_title"] == tags["og:title"] == title
    for name in ("author", "inbook_title", "publication_date", "publisher"):
        assert tags[f"citation_{name}"]
    assert len(tags["description"]) > 40
