"""Show named figures away from their own pages: all of them in the gallery, or one by its name."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.util.nodes import make_refnode

from riskbook_site import numbering, sources

PRINTED_RULE = r"\par\Needspace*{14\baselineskip}\medskip\hrule\medskip"  # above each card
PAGE = "book/gallery"
SENTENCE_END = re.compile(r"(?<!et al)[.?](?=\s|$)")


class Gallery(SphinxDirective):
    """A card for each of a paper's items, or for those of one kind; or for every other figure."""

    optional_arguments = 2

    def run(self) -> list[nodes.Node]:
        return [nodes.container(classes=["gallery"], selection=self.arguments)]


class Picture(SphinxDirective):
    """The figure of this name, with its point and a link to its own page."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        return [nodes.container(picture=self.arguments[0], page=self.env.docname)]


def _badge(text: str, verdict: str) -> nodes.inline:
    return nodes.inline("", "", nodes.strong(text=text), classes=["verdict", verdict.split()[0]])


class Verdict(SphinxRole):
    """A verdict such as "not reproduced", or a count such as "3 reproduced", in its colour."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        return [_badge(self.text, self.text.lstrip("0123456789 ").lower())], []


def _first_sentence(paragraph: nodes.paragraph) -> list[nodes.Node]:
    """As plain text and formulas: a link would not resolve on another page."""
    sentence: list[nodes.Node] = []
    for child in paragraph.children:
        if isinstance(child, nodes.math):
            sentence.append(nodes.math(text=child.astext()))
        elif end := SENTENCE_END.search(child.astext()):
            return [*sentence, nodes.Text(child.astext()[: end.end()])]
        else:
            sentence.append(nodes.Text(child.astext()))
    return sentence


def _collect_points(app: Sphinx, doctree: nodes.document) -> None:
    """A caption's first sentence states its figure's point."""
    points = vars(app.env).setdefault("riskbook_points", {})
    for figure in doctree.findall(nodes.figure):
        if "label" in figure:
            points[figure["label"]] = _first_sentence(figure.next_node(nodes.legend)[0])


def _point(app: Sphinx, figure: numbering.Item) -> list[nodes.Node]:
    return [node.deepcopy() for node in app.env.riskbook_points[figure.label]]


def _link(app: Sphinx, page: str, label: str, content: nodes.Node) -> nodes.Node:
    labels = app.env.get_domain("std").anonlabels
    if label not in labels:  # the ledger warns of it
        return content
    return make_refnode(app.builder, page, *labels[label], content)


def _image(
    app: Sphinx, figure: numbering.Item, on_screen: dict[str, str], in_print: dict[str, str]
) -> nodes.image:
    if app.builder.format == "html":
        return nodes.image(**figure.image[".svg"] | on_screen)
    return nodes.image(**figure.image[".png"] | in_print)


def _verdicts(entry: sources.Entry) -> nodes.paragraph:
    if "findings" in entry:
        badges = [_badge(f"{n} {verdict}", verdict) for verdict, n in entry["findings"].items()]
    else:
        verdict = entry.get("verdict", "illustration")
        badges = [_badge(sources.VERDICTS[verdict], verdict)]
    return nodes.paragraph("", "", *(node for badge in badges for node in (badge, nodes.Text(" "))))


def _card(app: Sphinx, figure: numbering.Item, entry: sources.Entry) -> nodes.container:
    """A paper's item has the ledger's claim. Any other figure has its caption's."""
    name = nodes.strong(text=entry.get("item", figure.name))
    heading = nodes.paragraph("", "", _link(app, PAGE, entry.get("label", figure.label), name))
    chapter = app.env.titles[figure.page].astext()
    where = f"Our {figure.name}, in {chapter}" if entry else f"In {chapter}"
    image = _image(app, figure, {"loading": "lazy"}, {"height": "3.5cm"})
    of_a_paper = entry.get("paper") in sources.PAPERS
    claim = [nodes.Text(entry["note"])] if of_a_paper else _point(app, figure)
    return nodes.container(
        "",
        nodes.raw("", PRINTED_RULE, format="latex"),
        heading,
        nodes.paragraph("", "", _link(app, PAGE, figure.label, image)),
        nodes.paragraph("", "", *claim, classes=["claim"]),
        _verdicts(entry),
        nodes.paragraph(text=where, classes=["where"]),
    )


def _fill_galleries(
    app: Sphinx, galleries: list[nodes.container], figures: dict[str, numbering.Item]
) -> None:
    ledger, others = sources.ledger(Path(app.srcdir)), dict(figures)
    for gallery in galleries:
        if not gallery["selection"]:
            gallery += [
                _card(app, others[name], sources.entry_for(name, ledger)) for name in others
            ]
            continue
        paper, *kinds = gallery["selection"]
        entries = [entry for entry in ledger if entry["paper"] == paper]
        for entry in sorted(entries, key=lambda entry: float(entry["item"].split()[-1])):
            picture = entry.get("picture", entry["label"])
            if picture in figures and kinds in ([], entry["item"].split()[:1]):
                gallery += _card(app, figures[picture], entry)
                others.pop(picture, None)


def _picture(app: Sphinx, page: str, figure: numbering.Item) -> nodes.figure:
    name = _link(app, page, figure.label, nodes.Text(f"Our {figure.name}"))
    caption = nodes.paragraph("", "", name, nodes.Text(". "), *_point(app, figure))
    image = _image(app, figure, {}, {"width": "70%"})  # a lazy one would move the anchors below it
    return nodes.figure("", image, nodes.legend("", caption))


def _fill(app: Sphinx, doctree: nodes.document, page: str) -> None:
    galleries = [box for box in doctree.findall(nodes.container) if "selection" in box]
    pictures = [box for box in doctree.findall(nodes.container) if "picture" in box]
    if not galleries and not pictures:
        return
    figures = {item.label: item for item in numbering.items(app.env) if item.image and item.named}
    _fill_galleries(app, galleries, figures)
    for box in pictures:
        if box["picture"] in figures:
            box += _picture(app, box["page"], figures[box["picture"]])
        else:
            warning = f"The figure {box['picture']!r} was not found."
            logging.getLogger(__name__).warning(warning, location=box["page"])


def setup(app: Sphinx) -> None:
    app.add_directive("gallery", Gallery)
    app.add_directive("picture", Picture)
    app.add_role("verdict", Verdict())
    app.add_css_file("glance.css")
    app.connect("doctree-read", _collect_points)
    app.connect("doctree-resolved", _fill)
