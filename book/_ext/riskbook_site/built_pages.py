"""Read a built page, so that the problem sheets and the decks can copy from it."""

from pathlib import Path
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag


def article_of(site: Path, page: str) -> Tag:
    """A page's article, with links that work from a folder one below the site's root."""
    article = BeautifulSoup((site / page).read_bytes(), "html.parser").article
    for attribute in ("href", "src"):
        for element in article.select(f"[{attribute}]"):
            address = urljoin(f"/{page}", element[attribute])
            element[attribute] = f"..{address}" if address.startswith("/") else address
    return article
