"""The book's Sphinx glue. Each module does one job and has its own ``setup``."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the package's tests read the ledger without Sphinx
    from sphinx.application import Sphinx

MODULES = """execution assets repository statements figures numbering search gallery result_map
solutions exercises api standalone launch citation listings printing line_breaks slides live
former_anchors"""


def setup(app: "Sphinx") -> None:
    gc.set_threshold(200_000)  # by default, a fifth of a rebuild goes to scanning live doctrees
    for module in MODULES.split():
        import_module(f"riskbook_site.{module}").setup(app)
