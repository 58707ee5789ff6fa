"""Where everything stands: each notebook's address and title, and the addresses of earlier releases."""

import json
import re
import sys
import tomllib
from pathlib import Path

from nbdev.config import nbpath2html
from notebooks import NOTEBOOKS, ROOT

NBS = ROOT / "nbs"
PDF = "section-markov.pdf"
VERSION = re.findall(r"(?m)^version = (.+)", (ROOT / "settings.ini").read_text(encoding="utf-8"))[0]


def name_of(path: Path) -> str:
    """A page's address, without `.html`. It holds no folder or number, so it outlives a change of order."""
    return str(nbpath2html(path).stem)


PAGES = {name_of(path): path for path in NOTEBOOKS}


def shelf_of(path: Path) -> str:
    """Whether a notebook is book, guide or source."""
    return {"7_guides": "Guides", "8_source": "Source"}.get(path.relative_to(NBS).parts[0], "The book")


def opening_of(path: Path) -> tuple[str, ...]:
    """A notebook's title, its subtitle, and the rest of its first cell."""
    source = "".join(json.loads(path.read_text(encoding="utf-8"))["cells"][0]["source"])
    opening = re.fullmatch(r"# (.+)\s+> (.+)\s*((?s:.*))", source)
    if not opening:
        sys.exit(f"{path}: the first cell must be '# Title' and then '> subtitle'")
    return opening.groups()


def released() -> dict[str, str]:
    """For the file name of each released notebook, the page that now stands for it."""
    table = tomllib.loads(Path(__file__).with_name("released.toml").read_text(encoding="utf-8"))
    pages = {f"{stem}.ipynb": name_of(Path(f"{stem}.ipynb")) for stem in table["notebooks"].split()}
    return {file: table["moved"].get(page, page) for file, page in pages.items()}


def write_redirects(site: Path) -> None:
    """A page at each released address that has none, which passes the reader on with their `#anchor`."""
    for file, page in released().items():
        if (old := name_of(Path(file))) != page:
            (site / f"{old}.html").write_text(
                f'<!DOCTYPE html><html lang="en-GB"><meta charset="utf-8"><title>Moved</title>'
                f'<link rel="canonical" href="{page}.html"><link rel="icon" href="images/icon.svg">'
                f'<script>location.replace("{page}.html" + location.search + location.hash)</script>'
                f'<p>This page has <a href="{page}.html">moved</a>.</p></html>\n',
                encoding="utf-8",
            )
