"""Tell the browser where formulas and code may be broken at the end of a line."""

import re

from docutils import nodes
from sphinx.application import Sphinx

OPENING, CLOSING = "(“", ".,;:?!)”"
SHORT = 30  # characters of TeX
SHORT_CODE = 12
BETWEEN_EQUATIONS = re.compile(r"(?<=,)\s*\\qquad")


def _join(doctree: nodes.document) -> None:
    """Keep a short formula whole, and any formula with the punctuation that it touches."""
    for formula in list(doctree.findall(nodes.math)):
        line, place = formula.parent, formula.parent.index(formula)
        if len(formula.astext()) <= SHORT:
            formula["classes"].append("short")
        before = after = ""
        if place > 0 and isinstance(text := line[place - 1], nodes.Text):
            line[place - 1] = nodes.Text(kept := text.rstrip(OPENING))
            before = text[len(kept) :]
        if place + 1 < len(line) and isinstance(text := line[place + 1], nodes.Text):
            line[place + 1] = nodes.Text(kept := text.lstrip(CLOSING))
            after = text[: len(text) - len(kept)]
        if before or after:
            parts = nodes.Text(before), formula, nodes.Text(after)
            line[place] = nodes.inline("", "", *parts, classes=["unbroken"])


def _group(doctree: nodes.document) -> None:
    """Brace equations that stand side by side, so that MathJax breaks between them."""
    for display in doctree.findall(nodes.math_block):
        parts = BETWEEN_EQUATIONS.split(tex := display.astext().strip())
        if len(parts) > 1 and r"\begin" not in tex:
            display[:] = [nodes.Text(r"\qquad".join(f"{{{part}}}" for part in parts))]


def _mark(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.format != "html":
        return
    _join(doctree)
    _group(doctree)
    for code in doctree.findall(nodes.literal):
        if len(code.astext()) <= SHORT_CODE:
            code["classes"].append("short")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", _mark)
