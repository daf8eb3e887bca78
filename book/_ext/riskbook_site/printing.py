"""Make the PDF follow the site: the same parts, numbers and links, and no plotting code."""

import re
from pathlib import Path
from typing import Any

import yaml
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_node

LINE = 95  # characters that fit across the page
MOST_UNBROKEN_ROWS = 12
MOST_UNBROKEN_LINES = 20
HEADING_LINES = 4


def _insert_before(node: nodes.Element, tex: str) -> None:
    node.parent.insert(node.parent.index(node), nodes.raw("", tex, format="latex"))


def _length(text: str) -> int:
    """Roughly the printed length: a TeX command counts as one character."""
    return len(re.sub(r"[{}^]", "", re.sub(r"\\[a-zA-Z]+ ?", "x", text)))


def _fit(table: nodes.table) -> None:
    """Let a long table run over pages, and share the line among the columns of a wide one."""
    for paragraph in list(table.findall(nodes.paragraph)):
        if not paragraph.children:  # it would print as two lines
            paragraph.parent.remove(paragraph)
    for raw in list(table.findall(nodes.raw)):
        if raw.astext() == "<br>":
            raw.replace_self(nodes.raw("", r"\newline{}", format="latex"))
    rows = [[entry.astext() for entry in row] for row in table.findall(nodes.row)]
    columns = list(zip(*rows, strict=True))
    longest = [max(map(_length, column)) + 3 for column in columns]
    if len(rows) > MOST_UNBROKEN_ROWS or sum(longest) > 2 * LINE:
        table["classes"].append("longtable")
    if sum(longest) > LINE:
        table["classes"] = [name for name in table["classes"] if name != "colwidths-auto"]
        table["classes"].append("colwidths-given")
        for spec, length in zip(table.findall(nodes.colspec), longest, strict=True):
            spec["colwidth"] = round(10 * length**0.5)  # short columns must still fit their words


def _lines(block: nodes.TextElement) -> float:
    text = block.astext()
    if isinstance(block, nodes.math_block):
        return 2 + 2 * text.count(r"\\")
    if isinstance(block, nodes.literal_block):
        return 2 + text.count("\n")
    return 1.5 + _length(text) // LINE


def _keep_together(box: nodes.Element) -> None:
    """Start a box on a new page unless it fits, or at least its opening does."""
    blocks = box.findall(nodes.TextElement)
    lines = sum(_lines(block) for block in blocks if not isinstance(block, nodes.Inline))
    room = lines + 3 if lines <= MOST_UNBROKEN_LINES else 7
    if isinstance(box.parent, nodes.section) and box.parent.index(box) == 1:
        box, room = box.parent, room + HEADING_LINES  # or the heading would be left behind
    _insert_before(box, rf"\par\Needspace*{{{room}\baselineskip}}")


def _postpone_answers(quizzes: list[nodes.admonition]) -> None:
    """Paper cannot hide a self-check's answers, so they move to the end of the chapter."""
    answers = nodes.section("", nodes.title(text="Answers to the questions"))
    for quiz in quizzes:
        for option in [child for child in quiz if child.get("design_component") == "dropdown"]:
            wording, *reply = option.children
            letter = wording.astext().split()[0]
            reply[0].insert(0, nodes.Text(f"{quiz[0].astext()} {letter} "))
            answers += reply
            option.replace_self(nodes.paragraph("", "", *wording.children))
    chapter = quizzes[0].parent.parent
    # The chapter's further pages hang from its last section, and must come after the answers.
    further = [
        node for node in chapter.findall(nodes.compound) if node.next_node(addnodes.start_of_file)
    ]
    chapter.append(answers)
    for pages in further:
        pages.parent.remove(pages)
        chapter.append(pages)


class Print(SphinxPostTransform):
    default_priority = 6
    formats = ("latex",)

    def run(self, **options: Any) -> None:
        contents = yaml.safe_load(Path(self.env.srcdir, "_toc.yml").read_text(encoding="utf-8"))
        parts = {part["chapters"][0]["file"]: part for part in contents["parts"]}
        for start in list(self.document.findall(addnodes.start_of_file)):
            if part := parts.get(start["docname"]):
                depth = 0 if part.get("numbered") else -2
                tex = (
                    rf"\setcounter{{secnumdepth}}{{-2}}\part{{{part['caption']}}}"
                    rf"\setcounter{{secnumdepth}}{{{depth}}}"
                )
                start.insert(0, nodes.raw("", tex, format="latex"))
            if start["docname"].startswith("notebooks/"):  # the chapter has just printed these
                for box in list(start.findall(nodes.admonition)):
                    if {"work", "cite"} & set(box["classes"]):
                        box.parent.remove(box)
        for section in list(self.document.findall(nodes.section)):
            boxes = [child for child in section if isinstance(child, nodes.admonition)]
            if quizzes := [box for box in boxes if "quiz" in box["classes"]]:
                _postpone_answers(quizzes)
        for box in list(self.document.findall(nodes.Admonition)):
            _keep_together(box)
        # LaTeX gets no label for a box or an uncaptioned figure, so links would lead nowhere.
        labels = self.env.get_domain("std").anonlabels
        for box in [*self.document.findall(nodes.Admonition), *self.document.findall(nodes.figure)]:
            if isinstance(box, solution_node):  # which writes its own
                continue
            for label in set(box["ids"]) & set(labels):
                tex = rf"\phantomsection\label{{\detokenize{{{':'.join(labels[label])}}}}}"
                _insert_before(box, tex)
        for image in self.document.findall(nodes.image):
            if "height" not in image:
                image.attributes.setdefault("width", "65%")  # its text then matches the page's
        for table in self.document.findall(nodes.table):
            _fit(table)
        for cell in list(self.document.findall(nodes.container)):
            if "cell_input" in cell["classes"] and "tag_hide-input" in cell.parent["classes"]:
                cell.parent.remove(cell)


def setup(app: Sphinx) -> None:
    app.add_post_transform(Print)
