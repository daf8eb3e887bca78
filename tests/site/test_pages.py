"""The built book in headless Chromium, cut off from every other site (``make test-site``)."""

import functools
import re
from collections import defaultdict

import nbformat
import pytest
from built_site import CHAPTER, PAGES, PHONE, ROOT, SITE, anchors, exists, follow, parsed

import findings
from riskbook_site import api, sources

pytestmark = pytest.mark.site

AXE = ROOT / "_build/tools/node_modules/axe-core/axe.min.js"
SHEETS = [f"sheets/{slug}.html" for slug in sources.slugs(ROOT)]
LEDGER = sources.ledger(ROOT)
# axe is slow, and the pages are made of the same parts. These have one of each between them.
AUDITED = re.compile(r"intro|paper|/0[39]-|notebooks/14-|gallery|map|claims|coursework|biblio")

UNFOLD = """() => {
  document.querySelectorAll("article details").forEach(fold => fold.open = true);
  document.querySelectorAll(".toggle-hidden").forEach(e => e.classList.remove("toggle-hidden"));
}"""
PROSE = """() => {
  const article = document.querySelector("article").cloneNode(true);
  const verbatim = "pre, code, .sig, script, style, mjx-container";
  article.querySelectorAll(verbatim).forEach(e => e.remove());
  return article.textContent;
}"""
# Cut is whatever passes the edge of the window, or of any box round it that clips or scrolls.
CUT = """selector => [...document.querySelectorAll(selector)].filter(element => {
  const {right, width} = element.getBoundingClientRect();
  let edge = document.documentElement.clientWidth;
  for (let box = element; box = box.parentElement;) {
    const {overflowX, display} = getComputedStyle(box);
    if (overflowX !== "visible" && display !== "inline") {
      edge = Math.min(edge, box.getBoundingClientRect().right);
    }
  }
  return width && right > edge + 1.5;
}).map(element => (element.closest("mjx-container") ?? element).textContent.slice(0, 80))"""
VIOLATIONS = """async rules => (await axe.run(
    {include: ["article"], exclude: ["mjx-container"]},
    {resultTypes: ["violations"], ...(rules && {runOnly: rules})})).violations
  .filter(v => ["serious", "critical"].includes(v.impact))
  .map(v => `${v.id} (${v.nodes.length}): ${v.nodes[0].html} ${v.nodes[0].failureSummary}`)"""
FIRST_THREE = """queries => Object.fromEntries(queries.map(query => [query,
  Search._performSearch(...Search._parseQuery(query)).reverse().slice(0, 3)
    .map(([page, , anchor]) => `${page}.html${anchor}`)]))"""
WATCH_PRINTING = """() => addEventListener("beforeprint", () => window.printed = {
  closedSteps: document.querySelectorAll(".proof-steps details:not([open])").length,
  solutions: [...document.querySelectorAll(".solution")].filter(e => e.offsetHeight).length,
  ink: getComputedStyle(document.querySelector("article p")).color.match(/\\d+/g).map(Number),
})"""


@functools.cache
def places():
    """The address of each item of the ledger, by its label."""
    labels = {entry["label"] for entry in LEDGER}
    return {label: f"{page}#{label}" for page in PAGES for label in labels & anchors(page)}


@pytest.mark.parametrize("path", [*PAGES, SHEETS[2]])
def test_page_renders_with_nothing_cut_on_a_phone_or_a_desk(visit, path):
    page = visit(path)
    page.evaluate(UNFOLD)
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("mjx-merror, mjx-mtext[style*='red'], .output.stderr").count() == 0
    assert not re.findall(r"\\[a-zA-Z]{2,}|\$|:::|\{\w+:\w+\}|\*\*|\bnan\b", page.evaluate(PROSE))
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate("breakLines()")
        tables = ", article table" * (width == 375)
        assert page.evaluate(CUT, f"article mjx-math, article img{tables}") == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    if AXE.exists() and AUDITED.search(path):
        page.add_script_tag(path=AXE)
        page.add_style_tag(content="* { transition: none !important; animation: none !important }")
        assert page.evaluate(VIOLATIONS, None) == []
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        assert page.evaluate(VIOLATIONS, ["color-contrast"]) == []


def test_the_check_sees_a_formula_that_is_cut(visit):
    page = visit(CHAPTER, PHONE)
    page.evaluate("document.querySelector('div.math mjx-math').style.fontSize = '1000%'")
    assert len(page.evaluate(CUT, "div.math mjx-math")) == 1


@pytest.mark.parametrize("path", PAGES + SHEETS)
def test_page_has_described_figures_and_no_dead_link(path):
    article = parsed(path).article
    for image in article.select("img"):
        assert len(image["alt"].split()) > 5
        assert image["src"].startswith("data:") or exists(follow(path, image["src"]))
        assert image.find_parent(class_="gallery") or image.find_parent("figure").figcaption.text
    links = [link["href"] for link in article.select("a[href]") if "://" not in link["href"]]
    assert [link for link in links if not exists(follow(path, link))] == []
    if sources.CHAPTER_PAGE.match(path):
        assert "@incollection" in article.select_one(".cite").text
        assert article.select(".work a[href*='labs/']") and article.select(".work a[href*='api.']")
    if path.startswith("notebooks/"):
        assert article.select_one(".launch a[href$='.ipynb']")


def test_every_address_that_may_have_been_cited_still_works():
    addresses = (ROOT / "tests/site/addresses.txt").read_text().split()
    assert [address for address in addresses if not exists(address)] == []


def test_every_page_and_statement_is_on_the_list_of_addresses():
    listed = set((ROOT / "tests/site/addresses.txt").read_text().split())
    citable = re.compile(r"(utility|kmeans|erratum|toolbox)-|exercise-\d\d-")
    anchored = {f"{path}#{a}" for path in PAGES for a in anchors(path) if citable.match(a)}
    assert sorted({*PAGES, *SHEETS, *anchored} - listed) == []


def test_statements_and_figures_count_up_through_each_chapter_and_have_permalinks():
    series = defaultdict(list)
    for path in PAGES:
        for box in parsed(path).select("article div.proof, article figure.computed:not(.borrowed)"):
            heading = box.select_one(".admonition-title, figcaption")
            name = re.match(r"\s*(\w+) (\w+)\.(\d+)", heading.text)
            assert name and heading.select_one("a.headerlink")["href"] == f"#{box['id']}"
            assert name[2] == str(sources.chapter_of(path) or name[2])
            series[name[2], name[1] == "Figure"].append(int(name[3]))
    assert series and all(found == list(range(1, len(found) + 1)) for found in series.values())


def test_a_statement_names_its_origin_its_repair_and_its_proof_and_is_in_the_contents():
    box = parsed(CHAPTER).select_one("#utility-theorem-2")
    assert re.match(r"\s*Theorem 3\.\d+ \(Xu et al\., Theorem 2, repaired\)", box.text)
    assert box.select_one(".proof-status").text == sources.PROOFS["here"]
    assert parsed(CHAPTER).select(".bd-toc a[href='#utility-theorem-2']")


def test_the_ledger_links_to_each_item_itself():
    path = "book/claims.html"
    links = {follow(path, link["href"]) for link in parsed(path).select("td a")}
    assert [e["item"] for e in LEDGER if places().get(e["label"]) not in links] == []


def test_the_gallery_shows_the_papers_items_and_the_landmark_sweeps():
    assert parsed("book/intro.html").article.select("a[href='gallery.html']")
    cards = parsed("book/gallery.html").select(".gallery > div:has(img)")
    shown = {card.a.text: follow("book/gallery.html", card.a["href"]) for card in cards}
    wanted = [*(f"Example {n}" for n in range(1, 6)), *(f"Figure {n}" for n in range(1, 13))]
    labels = {entry["item"]: entry["label"] for entry in LEDGER if entry["paper"] == "utility"}
    assert [i for i in [*wanted, "Table 2"] if shown.get(i, "") != places().get(labels[i])] == []
    assert any("landmark-sweeps" in link["href"] for card in cards for link in card.select("a"))
    assert all(card.select_one(".claim").text and card.select(".verdict") for card in cards)


def test_each_experiment_has_its_figure_beside_its_claims_and_verdicts():
    comparisons = parsed("book/paper-and-book.html").select(".comparison")
    assert len(comparisons) == sum(map(len, findings.MODULES.values()))
    assert all(one.select("figure img") and one.select(".finding .verdict") for one in comparisons)


def test_the_map_has_every_result_and_picks_out_what_one_rests_on(visit):
    page = visit("book/map.html")
    rows = {
        row["href"].partition("#")[2] for row in parsed("book/map.html").select(".result-map a")
    }
    results = [e for e in LEDGER if "proof" in e and sources.chapter_of(e["page"])]
    assert {entry["label"] for entry in results} - rows == set()
    page.locator(".result-map a[href$='#utility-theorem-2']").first.focus()
    picked = page.eval_on_selector_all("p.picked a", "links => links.map(a => a.hash.slice(1))")
    uses = set(sources.entry_for("utility-theorem-2", LEDGER)["uses"]) & rows
    assert uses and uses < set(picked) < rows


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_problem_sheet_has_its_exercises_and_what_they_cite_and_no_solution(sheet):
    pages = [page for page in PAGES if sources.chapter_of(page) == sources.chapter_of(sheet)]
    exercises = [box["id"] for page in pages for box in parsed(page).select("div.exercise")]
    printed = parsed(sheet).select("section > div.exercise")
    assert [box["id"] for box in printed] == exercises != []
    assert all(re.search("easy|medium|hard", box.p.text) for box in printed)
    boxes = [*printed, *parsed(sheet).select("div.proof")]
    cited = {link["href"].partition("#")[2] for box in boxes for link in box.select("a[href]")}
    assert cited & statements() - anchors(sheet) == set()
    assert parsed(sheet).select_one(".onlyprint h1").text.startswith("Problem sheet")
    assert not parsed(sheet).select(".solution")


@functools.cache
def statements():
    return {box["id"] for page in PAGES for box in parsed(page).select("div.proof")}


def test_the_reference_has_every_listed_name_and_links_to_source_and_back():
    listed = api.listed((ROOT / "book/api.md").read_text(encoding="utf-8"))
    names = {f"{module}.{name}" for module in listed for name in listed[module]}
    assert names - anchors("book/api.html") == set()
    for path in SITE.glob("_modules/riskbook/**/*.html"):
        page = str(path.relative_to(SITE))
        links = [follow(page, link["href"]) for link in parsed(page).select("a.viewcode-back")]
        assert links and [link for link in links if not exists(link)] == []
    entry = parsed("book/api.html").find(id="riskbook.cluster.KernelKMeans")
    assert entry.select("a[href*='_modules/']")


def test_search_puts_an_item_among_the_first_three(visit):
    page = visit("search.html?q=Theorem+2")
    page.wait_for_function("document.querySelector('.search-summary')?.textContent")
    page.wait_for_load_state("networkidle")
    first = "".join(hit.inner_html() for hit in page.locator("ul.search li").all()[:3])
    assert "#utility-theorem-2" in first and "#kmeans-theorem-2" in first
    assert not re.findall(r"\\[a-zA-Z(\[]+", page.inner_text("ul.search"))
    wanted = [(e["item"], places()[e["label"]]) for e in LEDGER if e["paper"] != "book"]
    wanted += [("Nystrom", "book/14-landmarks.html"), ("cGAN", "book/08-mnist-gan.html")]
    found = page.evaluate(FIRST_THREE, [query for query, _ in wanted])
    assert [(query, place) for query, place in wanted if place not in found[query]] == []


def test_a_search_for_nystrom_needs_no_umlaut(visit):
    def hits(query):
        page = visit(f"search.html?q={query}")
        page.wait_for_selector("text=Search finished")
        return {link.get_attribute("href") for link in page.locator("ul.search li > a").all()}

    assert {"notebooks/14-landmarks.html", "book/glossary.html"} <= hits("Nystrom")
    plain = hits("nystrom+landmarks")
    assert "book/14-landmarks.html" in plain and plain == hits("Nyström+landmarks")


def test_every_slider_follows_the_keyboard(visit):
    paths = [path for path in PAGES if parsed(path).select(".riskbook-slider")]
    assert len(paths) >= 3
    for path in (paths[0], paths[-1]):  # all are made from one template
        page = visit(path)
        for slider in page.locator(".riskbook-slider:visible").all():
            slider.locator("input").focus()
            pictures = set()
            for key in ("Home", "ArrowRight", "Shift+Tab", "Tab", "End"):
                page.keyboard.press(key)
                pictures.add(slider.locator("img").get_attribute("src"))
            assert len(pictures) == 3


def test_a_chapter_prints_dark_on_white_with_its_proofs_and_no_solutions(visit):
    page = visit(CHAPTER)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.emulate_media(media="print")
    page.evaluate(WATCH_PRINTING)
    page.pdf(page_ranges="1")
    printed = page.evaluate("printed")
    assert (printed["closedSteps"], printed["solutions"], max(printed["ink"]) < 80) == (0, 0, True)
    assert page.locator(".proof-steps details[open]").count() == 0


def test_a_link_lands_on_its_item_and_a_solution_opens_in_place(visit):
    page = visit(f"{CHAPTER}#utility-theorem-2")
    assert 0 <= page.locator("#utility-theorem-2").bounding_box()["y"] < 200
    solution = page.locator(".solution").first
    solution.get_by_text("Exercise").first.click()
    assert solution.locator("p").last.is_visible() and page.url.endswith("#utility-theorem-2")


def test_the_contents_close_after_a_tap_on_a_phone(visit):
    page = visit(CHAPTER, PHONE)
    page.locator("button.secondary-toggle:visible").first.click()
    page.locator("dialog[open] a[href='#exercises']").click()
    assert page.locator("dialog[open]").count() == 0


@pytest.mark.parametrize("from_disk", [False, True], ids=["served", "from a disk"])
def test_a_download_is_saved_and_installs_from_where_the_site_is(visit, address, from_disk):
    site = f"{SITE.as_uri()}/" if from_disk else address
    page = visit("notebooks/05-reversal.html", site=site)
    canonical = parsed(CHAPTER).select_one("link[rel=canonical]")
    home = canonical["href"].removesuffix(CHAPTER) if canonical else site
    for box in (".launch", ".work"):
        with page.expect_download(timeout=20_000) as saving:
            page.locator(f"{box} >> text=Download .ipynb").click()
        assert saving.value.suggested_filename == "05-reversal.ipynb"
        first = nbformat.read(saving.value.path(), 4).cells[0]
        (wheel,) = re.findall(rf'%pip install --quiet "{re.escape(home)}(.+)"', first.source)
        assert first.cell_type == "code" and exists(wheel)
