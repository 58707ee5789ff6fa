"""What a reader can take away: the wheel, the source, and each notebook with a note on how to run it."""

import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from assignments import ASSIGNMENTS, solution, starter
from notebooks import NOTEBOOKS, ROOT, needs_torch, read

from .contents import NBS, PAGES, name_of, released, shelf_of

# Further arguments for pip, where no extra can say what a notebook needs: medspaCy asks for an old spaCy.
BESIDES = {
    "guide_spacy": [
        "medspacy_quickumls==3.2 PyFastNER pysbd==0.3.4 loguru jsonschema",
        "--no-deps medspacy==1.3.1 PyRuSH==1.0.13",
    ]
}


def build_package(site: Path) -> Path:
    """Put the source archive and the wheel into the site, and return the wheel."""
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", site / "dist", ROOT]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    (wheel,) = site.glob("dist/*.whl")
    return wheel


def of(path: Path) -> dict[str, str]:
    """The label and the address of each download of a notebook."""
    address = f"notebooks/{path.relative_to(NBS).as_posix()}"
    if path in ASSIGNMENTS:
        return {"Download the starter": address, "its solution": address.replace(".ipynb", "_solution.ipynb")}
    return {"Download this notebook": address}


def extras_of(path: Path) -> str:
    """The extras of the package that are enough to run a notebook."""
    return ("book" if shelf_of(path) == "The book" else "book,guides") + ",encoder" * needs_torch(path)


def with_note(notebook: Any, path: Path, file: str, wheel: Path) -> str:
    """A notebook's file, in which the cell after the title says how to run it."""
    installs = [f'"./{wheel.name}[{extras_of(path)}]"', *BESIDES.get(name_of(path), ())]
    commands = "".join(f"python -m pip install {arguments}\n" for arguments in installs)
    note = (
        f"**To run this notebook** you need Python 3.11 or later and the file `{wheel.name}`. "
        "It is on the Install page of this book's site, and in `notebooks.zip`. "
        "Put it beside the notebook, and there type:\n\n"
        f"```sh\n{commands}python -m notebook {file}\n```"
    )
    cells = [notebook.cells[0], nbformat.v4.new_markdown_cell(note, id="how-to-run"), *notebook.cells[1:]]
    return str(nbformat.writes(nbformat.from_dict({**notebook, "cells": cells})))


def write_notebooks(site: Path, wheel: Path) -> None:
    """Each notebook at its own address and any released one, and all of them in one archive with the wheel."""
    with zipfile.ZipFile(site / "notebooks.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(wheel, wheel.name)
        for path in NOTEBOOKS:
            forms = [starter(path), solution(path)] if path in ASSIGNMENTS else [read(path)]
            for address, notebook in zip(of(path).values(), forms, strict=True):
                file = site / address
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(with_note(notebook, path, file.name, wheel), encoding="utf-8")
                archive.write(file, file.relative_to(site / "notebooks"))
    for name, page in released().items():
        if now := PAGES.get(page):
            (site / "notebooks" / name).write_text(with_note(read(now), now, name, wheel), encoding="utf-8")
