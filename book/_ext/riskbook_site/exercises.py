"""Make each chapter's exercises into a problem sheet that stands alone."""

import functools
import re
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from bs4 import Tag
from sphinx.application import Sphinx

from riskbook_site import sources
from riskbook_site.built_pages import article_of
from riskbook_site.listings import DIFFICULTIES

SHEET = """<section class="sheet"><h1>{title}</h1>
<p>The exercises of <a href="../book/{slug}.html">chapter {number}</a> of riskbook.
The numbers of statements and figures are the book's, and so is the
<a href="../book/notation.html">notation</a>.</p>{exercises}{cited}</section>"""
CITED = '<h2>What these exercises cite</h2><div class="cited">{boxes}</div>'
BOXES = "div.proof, figure.computed, div.exercise"


def _boxes(app: Sphinx, page: str) -> dict[str, Tag]:
    """A built page's statements, figures and exercises by address, with links for a sheet."""
    article = article_of(Path(app.outdir), f"{page}.html")
    return {f"../{page}.html#{box['id']}": box for box in article.select(BOXES)}


def _with_difficulty(exercise: Tag) -> str:
    (difficulty,) = set(exercise["class"]) & set(DIFFICULTIES)
    exercise.select_one(".admonition-title").append(f" · {difficulty}")
    return str(exercise)


def _number(box: Tag) -> tuple[str, int]:
    """Where a box stands in the book: the toolbox's T.3 comes before 7.2, and that before 7.10."""
    chapter, count = re.search(r"(\w+)\.(\d+)", box.text).groups()
    return chapter.zfill(2) if chapter.isdigit() else "", int(count)


def _cited(exercises: list[Tag], boxes: Callable[[str], dict[str, Tag]]) -> list[Tag]:
    """The boxes that the exercises link to, and those that they name in turn, by number."""
    waiting = list(exercises)
    for box in waiting:
        for link in box.select("a[href^='../'][href*='.html#']:not(.headerlink)"):
            page = link["href"].removeprefix("../").partition(".html")[0]
            target = boxes(page).get(link["href"])
            if target and target not in waiting:
                waiting.append(target)
    return sorted(waiting[len(exercises) :], key=_number)


def _sheets(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    root, order = Path(app.srcdir), app.env.collect_relations()
    boxes = functools.cache(functools.partial(_boxes, app))
    for slug in sources.slugs(root):
        if f"book/{slug}" not in order:
            continue
        number = int(slug[:2])
        pages = [page for page in order if sources.chapter_of(page) == number]
        exercises = [b for page in pages for b in boxes(page).values() if "exercise" in b["class"]]
        cited = "".join(map(str, _cited(exercises, boxes)))
        title = f"Problem sheet {number}: {sources.title(root / 'book' / f'{slug}.md')}"
        body = SHEET.format(
            title=escape(title),
            slug=slug,
            number=number,
            exercises="".join(map(_with_difficulty, exercises)),
            cited=cited and CITED.format(boxes=cited),
        )
        # The theme prints pagetitle in place of the page's first heading.
        yield f"sheets/{slug}", {"title": title, "pagetitle": title, "body": body}, "page.html"


def setup(app: Sphinx) -> None:
    app.set_html_assets_policy("always")  # or Sphinx would see no need for MathJax on a sheet
    app.connect("html-collect-pages", _sheets)
