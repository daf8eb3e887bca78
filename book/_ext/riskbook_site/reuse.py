"""The decks' directives. They copy from the built book, so a slide cannot drift from its page."""

import copy
import functools
import re
from html import escape
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from riskbook_site.built_pages import article_of

CREDIT = """<p><a href="../book/{slug}.html">Chapter {number} of riskbook</a>
· about {minutes} minutes
<br><small>Press S for the speaker's notes · <a href="?print-pdf">Print to PDF</a>
· CC BY 4.0</small></p>"""


@functools.cache
def _article(site: Path, path: Path) -> Tag:
    article = article_of(site, path.relative_to(site).as_posix())
    for clutter in article.select("a.headerlink, .proof-status, script"):
        clutter.decompose()
    return article


def _raw(html: object) -> list[nodes.Node]:
    return [nodes.raw("", re.sub(r' id="[^"]*"', "", str(html)), format="html")]


class FromBook(SphinxDirective):
    def chapter(self) -> Tag:
        site = Path(self.env.app.outdir).parent
        return _article(site, site / f"book/{self.env.docname}.html")

    def find(self, label: str) -> Tag:
        """The element with this anchor: in the deck's own chapter, or else anywhere."""
        site, own = Path(self.env.app.outdir).parent, self.env.docname
        pages = [*site.glob("book/**/*.html"), *site.glob("notebooks/*.html")]
        for page in sorted(
            pages, key=lambda p: (p != site / f"book/{own}.html", p.name[:2] != own[:2])
        ):
            if f' id="{label}"' in page.read_text(encoding="utf-8"):
                return _article(site, page).find(id=label)
        raise self.error(f"The book has no anchor {label!r}.")

    def one_of(self, found: list[Tag], number: int, what: str) -> Tag:
        if not 1 <= number <= len(found):
            raise self.error(f"There is no {what} {number}: the book has {len(found)}.")
        return found[number - 1]


class Reuse(FromBook):
    """A statement, a named figure, an exercise or the body of a section, by its anchor.

    ``:blocks: 1 2`` keeps only those paragraphs, displays or items of a list.
    """

    required_arguments = 1
    option_spec = {"blocks": directives.positive_int_list}

    def run(self) -> list[nodes.Node]:
        element = copy.copy(self.find(self.arguments[0]))
        if element.name == "section":
            element.find(re.compile("h[1-4]")).decompose()
        for section in [element, *element.select("section")]:
            if section.name == "section":
                section.name = "div"  # a section would be a slide
        for moving in element.select(".live"):  # its still picture stays
            moving.decompose()
        return _raw(self.trimmed(element))

    def trimmed(self, body: Tag) -> Tag:
        if "blocks" in self.options:
            for items in body.select(":scope > ol"):  # a kept item keeps its number
                for number, item in enumerate(items.select(":scope > li"), 1):
                    item["value"] = number
            blocks = body.select(
                ":scope > :not(.admonition-title, ul, ol), :scope > :is(ul, ol) > li"
            )
            kept = {id(self.one_of(blocks, number, "block")) for number in self.options["blocks"]}
            for block in blocks:
                if id(block) not in kept:
                    block.decompose()
        return body


class Step(Reuse):
    """Step N of the proof that follows an anchor. Without N, the titles of all its steps."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        label, *number = self.arguments
        if not (proof := self.find(label).find_next(class_="proof-steps")):
            raise self.error(f"No proof follows {label!r}.")
        steps = proof.select(":scope > details")
        shown = [self.one_of(steps, int(number[0]), "step")] if number else steps
        titles = [step.select_one(".sd-summary-text").decode_contents() for step in shown]
        if not number:
            return _raw("".join(f"<p>{title}</p>" for title in titles))
        body = self.trimmed(copy.copy(shown[0].select_one(".sd-summary-content")))
        return _raw(f'<p class="step-title">{titles[0]}</p>{body}')


class Vote(FromBook):
    """The chapter's Nth question. Each option's answer appears at a key press."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        quiz = self.one_of(self.chapter().select(".quiz"), int(self.arguments[0]), "question")
        html = "".join(map(str, quiz.select(":scope > :not(.admonition-title, details)")))
        for option in quiz.select("details"):
            wording, answer = (
                option.select_one(part).decode_contents()
                for part in (".sd-summary-text", ".sd-summary-content")
            )
            html += (
                f'<div class="option"><p>{wording}</p><div class="fragment">{answer}</div></div>'
            )
        return _raw(f'<div class="vote">{html}</div>')


class Notes(SphinxDirective):
    """What to say, and the slide's minutes. Plain text, as the speaker's view has no MathJax."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        minutes, text = int(self.arguments[0]), " ".join(self.content)
        if re.search(r"[$\\]", text):
            raise self.error("Speaker notes cannot show TeX: write it in words or Unicode.")
        return _raw(
            f'<aside class="notes" data-minutes="{minutes}">[{minutes} min] {escape(text)}</aside>'
        )


def _complete(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Pace the speaker's clock, and lead from the title slide to the chapter."""
    if doctree is None:
        return
    deck = BeautifulSoup(context["body"], "html.parser")
    notes = deck.select("aside.notes")
    for note in notes:
        note.find_parent("section")["data-timing"] = 60 * int(note["data-minutes"])
    minutes = sum(int(note["data-minutes"]) for note in notes)
    credit = CREDIT.format(slug=page, number=int(page[:2]), minutes=minutes)
    deck.h1.insert_after(BeautifulSoup(credit, "html.parser"))
    context["body"] = str(deck)


def _stand_alone(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["orphan"] = True  # no deck lists the others


def setup(app: Sphinx) -> None:
    app.set_html_assets_policy("always")  # Sphinx cannot see the formulas in copied HTML
    for name, directive in {"reuse": Reuse, "step": Step, "vote": Vote, "notes": Notes}.items():
        app.add_directive(name, directive)
    app.connect("doctree-read", _stand_alone, priority=900)
    app.connect("html-page-context", _complete)
