"""Number the statements and figures in reading order, and give each a permalink.

The numbers are written as text, so the site and the PDF cannot disagree. A box or figure asks
for one by its attribute ``kind``; the first child of its heading receives it.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform

from riskbook_site import sources


@dataclass
class Item:
    page: str
    kind: str
    title: str
    label: str  # made from the number, for a figure that has no name
    named: bool
    image: dict[str, dict[str, Any]]  # a figure's attributes for ".svg" and for ".png"
    number: str = ""
    origin: str = ""

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.origin})" if self.origin else self.name


def items(env: BuildEnvironment) -> list[Item]:
    """Every numbered item, in reading order."""
    return [item for page in env.collect_relations() for item in env.riskbook_items[page]]


def _collect(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    found = vars(app.env).setdefault("riskbook_items", {})[page] = []
    for node in doctree.findall(lambda node: isinstance(node, nodes.Element) and "kind" in node):
        images = node.findall(nodes.image) if node["kind"] == "Figure" else ()
        image = {Path(one["uri"]).suffix: one.attributes for one in images}
        node.next_node(lambda child: isinstance(child, nodes.strong))["item"] = page, len(found)
        label = node.get("label", "")
        found.append(Item(page, node["kind"], node.get("title", ""), label, bool(label), image))


def _origin(item: Item, entry: sources.Entry) -> str:
    if entry.get("paper") not in sources.AUTHORS:
        return ""
    origin = f"{sources.AUTHORS[entry['paper']]}, {entry['item']}"
    if item.image:  # either the paper has such a figure, or ours illustrates one of its statements
        redrawn = entry["item"].startswith(("Figure", "Table"))
        return f"{'after' if redrawn else 'illustrating'} {origin}"
    return origin + ", repaired" * entry.get("repaired", False)


def _assign(app: Sphinx, env: BuildEnvironment) -> None:
    ledger, labels = sources.ledger(Path(app.srcdir)), env.get_domain("std")
    counts, outside = Counter(), "0"
    for page in env.collect_relations():
        # Outside the chapters: T for the toolbox, 0 before chapter 1 and R among the references.
        chapter = sources.chapter_of(page)
        outside = "R" if chapter else outside
        prefix = chapter or ("T" if page == "book/toolbox" else outside)
        for item in env.riskbook_items[page]:
            counts[series := (prefix, item.kind == "Figure")] += 1
            item.number = f"{prefix}.{counts[series]}"
            item.origin = _origin(item, sources.entry_for(item.label, ledger))
            if not item.named:
                item.label = nodes.make_id(item.name)
            labels.labels[item.label] = page, item.label, item.name
            labels.anonlabels[item.label] = page, item.label


class Headings(SphinxPostTransform):
    default_priority = 5

    def run(self, **options: Any) -> None:
        for slot in list(self.document.findall(nodes.strong)):
            if "item" not in slot:
                continue
            page, place = slot["item"]
            item = self.env.riskbook_items[page][place]
            slot += nodes.Text(item.heading + ". " * bool(item.title or item.image))
            box = slot.parent
            while "kind" not in box:
                box = box.parent
            box["ids"] = list(dict.fromkeys([item.label, *box["ids"]]))
            link = f'<a class="headerlink" href="#{item.label}" title="Link to {item.name}">#</a>'
            slot.parent += nodes.raw("", link, format="html")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _collect, priority=600)  # after images have their final paths
    app.connect("env-updated", _assign)
    app.add_post_transform(Headings)
