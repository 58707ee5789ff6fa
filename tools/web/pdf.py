"""The book as one PDF, set by the Pandoc and the Typst that come with Quarto.

Each chapter becomes a Markdown file. print/book.lua joins their links, and print/book.typ is the design.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from typing import Any

from assignments import ASSIGNMENTS, starter
from notebooks import NOTEBOOKS, read

from .cells import code_of, options_of, outputs_of
from .contents import NBS, PDF, VERSION, name_of, opening_of, shelf_of
from .finishing import definitions
from .navigation import trail
from .pages import IMPORT_LINE, fenced, flat_links

DESIGN = Path(__file__).with_name("print")


def is_printed(path: Path) -> bool:
    """Whether a page is in the PDF. Those that need a browser, or that would spoil a set task, are not."""
    left_out = re.fullmatch(r"index|play|emails|.*checks|solutions_.*", name_of(path))
    return shelf_of(path) == "The book" and not left_out


AT_THE_BACK = ("glossary", "notation", "bibliography", "paper_map")
CHAPTERS = sorted(filter(is_printed, NOTEBOOKS), key=lambda path: name_of(path) in AT_THE_BACK)


def code_cell(cell: Any, folder: Path) -> str:
    """The code that the site shows unfolded, any other taught code, and the outputs."""
    options, code = options_of(cell), code_of(cell)
    if "hide" in options:
        return ""
    is_supporting = options.keys() & {"export", "exporti", "code-fold"} or options.get("echo") is False
    only_imports = all(map(IMPORT_LINE.match, code.splitlines()))
    if "exports" in options:
        anchors = "".join(f"[]{{#def-{name}}}" for name in dict(definitions(ast.parse(code).body)))
        listing = f"{anchors}\n\n{fenced(code, '{.python .exported}')}"
    elif is_supporting or only_imports:
        listing = ""
    else:
        listing = fenced(code, "python")
    return listing + outputs_of(cell, folder)


def chapter(path: Path, number: int, folder: Path) -> str:
    title, subtitle, rest = opening_of(path)
    cells = (starter(path) if path in ASSIGNMENTS else read(path)).cells[1:]
    body = [code_cell(cell, folder) if cell.cell_type == "code" else cell.source for cell in cells]
    opening = [f"# {title} {{#top number={number}}}", f"::: subtitle\n{subtitle}\n:::", rest]
    return flat_links("\n\n".join([*opening, *body]))


def write(site: Path) -> None:
    """Put the PDF into the site. If SITE_URL says where that will be served, the PDF links to its pages."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files: list[str] = []
        shutil.copytree(NBS / "images", folder / "images")
        for part, paths in groupby(CHAPTERS, lambda path: path.relative_to(NBS).parts[0]):
            chapters = list(paths)
            texts = {part: f"# Part {trail(chapters[0])[1]} {{.part}}"}
            for path in chapters:
                texts[f"{name_of(path)}.html"] = chapter(path, CHAPTERS.index(path) + 1, folder)
            for name, text in texts.items():
                (folder / name).write_text(text, encoding="utf-8")
            files += texts
        title, subtitle, _ = opening_of(NBS / "index.ipynb")
        facts = {"title": title, "subtitle": subtitle, "version": VERSION}
        facts["site"] = os.environ.get("SITE_URL", "")
        pandoc = [
            *["pandoc", "--from=markdown-citations", "--file-scope", "--fail-if-warnings", "--wrap=none"],
            *[f"--lua-filter={DESIGN / 'book.lua'}", f"--template={DESIGN / 'book.typ'}"],
            *[f"--metadata={name}:{value}" for name, value in facts.items() if value],
            *["--output=book.typ", *files],
        ]
        # With tags for screen readers, Typst 0.14 stops at this book's links with an internal error.
        typst = ["typst", "compile", "--no-pdf-tags", "book.typ", str(site / PDF)]
        for command in (pandoc, typst):
            done = subprocess.run(["quarto", *command], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)
