"""The sidebar, the trail above a page, and the links to its neighbours, all from the notebooks' folders.

Quarto could make these, but it typesets the whole sidebar anew for each page, which is slow in so long a book.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from lxml.html.builder import CLASS, DETAILS, DIV, LI, NAV, SUMMARY, UL, A
from notebooks import NOTEBOOKS

from .contents import NBS, name_of, opening_of, shelf_of

FIRST = {"index": "Start here", "try_it": "Try it", "install": "Install"}  # above the rest of the sidebar
# A folder that is not here is called by its name.
TITLES = {
    "1_method": "The method",
    "2_evidence": "The evidence",
    "6_course": "The course",
    "1_shared": "Shared parts",
    "4_io": "Reading and writing",
    "2_documents": "Documents and messages",
    "8_bundled": "The bundled model",
    "9_compat": "Earlier releases",
}
ORDER = sorted(NOTEBOOKS, key=lambda path: [*FIRST, name_of(path)].index(name_of(path)))


@cache
def trail(path: Path) -> list[str]:
    """The titles of the groups that a page lies in, outermost first, and then its own."""
    if name_of(path) in FIRST:
        return [FIRST[name_of(path)]]
    folders = path.relative_to(NBS).parts[:-1]
    titles = [TITLES.get(name, name.partition("_")[2].replace("_", " ").capitalize()) for name in folders]
    part = [f"{folders[0][0]} · {titles[0]}"] if shelf_of(path) == "The book" else []
    return [shelf_of(path), *part, *titles[1:], opening_of(path)[0].replace("`", "")]


def link(path: Path, text: str = "{}", **attributes: str) -> Any:
    return A(text.format(trail(path)[-1]), href=f"{name_of(path)}.html", **attributes)


def menu(paths: Sequence[Path], here: Path, depth: int = 0) -> Any:
    """These pages as nested lists, open down to the present page."""
    items = []
    for titles, group in groupby(paths, lambda path: trail(path)[depth:-1][:1]):
        inside = list(group)
        if titles:
            opened = {"open": ""} if here in inside or not depth else {}
            items.append(LI(DETAILS(SUMMARY(*titles), menu(inside, here, depth + 1), opened)))
        else:
            items += [LI(link(path, **({"aria-current": "page"} if path == here else {}))) for path in inside]
    return UL(*items)


def add_to(root: Any, here: Path) -> None:
    (container,) = root.find_class("sidebar-menu-container")
    container[:] = [menu(ORDER, here)]
    takeaways = A("PDF and slides", href="lecturers.html#the-materials")
    container[0].insert(len(FIRST), LI(takeaways))
    for crumbs in root.find_class("breadcrumb"):
        crumbs[:] = [LI(CLASS("breadcrumb-item"), title) for title in trail(here)[:-1] or ["section-markov"]]
    place = ORDER.index(here)
    before = [link(path, "← {}", rel="prev") for path in ORDER[:place][-1:]]
    after = [link(path, "{} →", rel="next") for path in ORDER[place + 1 :][:1]]
    root.find(".//main").append(NAV(CLASS("neighbours"), DIV(*before), DIV(*after)))
