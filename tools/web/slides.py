"""Slides for the route of two lectures, in reveal.js. They quote the chapters, as nbs/6_course/slides.toml directs."""

import ast
import re
import shutil
import subprocess
import tempfile
import tomllib
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import yaml
from notebooks import read

from .cells import code_of, outputs_of
from .contents import NBS, PAGES, opening_of
from .pages import fenced, flat_links

OUTLINE = tomllib.loads((NBS / "6_course/slides.toml").read_text(encoding="utf-8"))
SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=\.\)))(?<!Eq\.)(?<!al\.)\s+(?=[A-Z\"\[(*`$])")
NOT_PROSE = re.compile(r"\$\$|[|>]|- |\d\. ")


class Piece(NamedTuple):
    """A sentence, an equation, a table, a list, a definition in code, or what a cell shows."""

    kind: str  # "sentence", "block", "code" or "output"
    key: str  # what the outline may quote to name it
    markdown: str
    section: str  # the heading above it
    paragraph: str = ""  # of a sentence


def plain(markdown: str) -> str:
    return " ".join(re.sub(r"\]\([^)]*\)|[*\[]", "", markdown).split())


def pieces_of(path: Path, folder: Path) -> Iterator[Piece]:
    """Everything in a chapter that a slide can show, in order. Pictures are saved in the folder."""
    section, _, rest = opening_of(path)
    cells = read(path).cells
    cells[0].source = rest
    for cell in cells:
        if cell.cell_type == "code":
            code = code_of(cell)
            for node in ast.parse(code).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    listing = fenced(ast.get_source_segment(code, node) or "", "python")
                    yield Piece("code", f"def {node.name}(", listing, section)
            if cell.outputs:
                yield Piece("output", cell.source, outputs_of(cell, folder), section)
            continue
        for block in re.split(r"\n\s*\n", cell.source.strip()):
            if heading := re.fullmatch(r"#+ (.*)", block):
                section = heading[1]
            elif NOT_PROSE.match(block):
                yield Piece("block", plain(block), block, section)
            else:
                for sentence in SENTENCE_END.split(block):
                    yield Piece("sentence", plain(sentence), " ".join(sentence.split()), section, block)


def quoted(pointer: str, pieces: list[Piece], page: str) -> list[Piece]:
    """The pieces that a line of the outline names. A chapter that was reworded costs a warning, not the site."""
    words, *more = re.split(r" \+(?=\d+$)", pointer)
    kinds = ("output",) if words.startswith("output: ") else ("sentence", "block", "code")
    words = words.removeprefix("output: ")
    found = [at for at, piece in enumerate(pieces) if piece.kind in kinds and words in piece.key]
    if len(found) != 1:
        warnings.warn(f"slides.toml: {words!r} is in {len(found)} places of {page}, not in one", stacklevel=1)
        return []
    count = 1 + int(more[0]) if more else 1
    return pieces[found[0] : found[0] + count]


def slide(quotations: list[list[Piece]], page: str) -> str:
    """Neighbouring sentences make one point. The speaker's notes are the paragraphs that they come from."""
    blocks, pieces = [], [piece for quotation in quotations for piece in quotation]
    for quotation in quotations:
        for paragraph, group in groupby(quotation, lambda piece: piece.paragraph):
            texts = [piece.markdown for piece in group]
            blocks += [f"- {' '.join(texts)}"] if paragraph else [f"<!-- -->\n\n{text}" for text in texts]
    notes = "\n\n".join(dict.fromkeys(piece.paragraph for piece in pieces))
    footer = f"::: footer\n[{opening_of(PAGES[page])[0]}]({page}.html)\n:::"
    title = "Exercise" if blocks[0].startswith("- **Exercise.**") else pieces[0].section
    blocks[0] = blocks[0].replace("**Exercise.** ", "")
    return "\n\n".join([f"## {title}", *blocks, footer, f"::: notes\n{notes}\n:::"])


def deck(number: int, folder: Path) -> str:
    """One lecture as Markdown. Its title, its plan and its homework are those of the lecturers' page."""
    route = "\n".join(cell.source for cell in read(PAGES["lecturers"]).cells).split("## Two lectures")[1]
    title, plan, homework = re.split(r"\n\n|\n(?=## )", route.split(f"### {number}. ")[1])[:3]
    front = yaml.safe_dump({"title": title, "subtitle": f"Topic segmentation, lecture {number}"})
    plan = plan.replace("](#", "](lecturers.html#")
    lecture = OUTLINE[f"lecture_{number}"]
    agenda = "".join(
        "- **{}:** {}\n".format(*opening_of(PAGES[page])) for page in lecture if page != "lecturers"
    )
    slides = [f"---\n{front}---", f"## The plan\n\n{agenda}\n::: notes\n{plan}\n:::"]
    for page, outline in lecture.items():
        pieces = list(pieces_of(PAGES[page], folder))
        if page != "lecturers":
            slides.append("# {}\n\n{}".format(*opening_of(PAGES[page])))
        for pointers in outline:
            quotations = [quoted(pointer, pieces, page) for pointer in pointers]
            if any(quotations):
                slides.append(slide(quotations, page).replace("](#", f"]({page}.html#"))
    slides.append("## For next time\n\n" + re.sub(r"(?m)^(?=Reading:|Homework:)", "- ", homework))
    return flat_links("\n\n".join(slides))


def write(site: Path, katex: Path) -> None:
    """Put the decks into the site. Each takes in a copy of KaTeX."""
    design = Path(__file__).with_name("print")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copy(design / "slides.yml", folder / "_quarto.yml")
        shutil.copy(design / "slides.scss", folder)
        shutil.copytree(katex, folder / "katex")
        for number, name in enumerate(OUTLINE, 1):
            (folder / f"{name}.qmd").write_text(deck(number, folder), encoding="utf-8")
        subprocess.run(["quarto", "render", "--log-level", "warning"], cwd=folder, check=True)
        for name in OUTLINE:
            shutil.copy(folder / f"{name}.html", site)
