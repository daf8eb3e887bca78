"""Keep the link to a section working after its heading has been reworded."""

from pathlib import Path

import yaml
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

LIST = "book/former-anchors.yml"


def _add(app: Sphinx, doctree: nodes.document) -> None:
    former = yaml.load(Path(app.srcdir, LIST).read_bytes(), yaml.CSafeLoader)
    for old, present in former.get(app.env.docname, {}).items():
        if section := doctree.ids.get(present):
            section["ids"].append(old)
        else:
            message = f"{LIST} names the anchor {present!r}, which this page lacks."
            logging.getLogger(__name__).warning(message, location=app.env.docname)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _add, priority=400)
