"""The notebooks and the package that is exported from them stay in step, and in order."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nbdev.config import nbpath2html
from notebooks import NOTEBOOKS, ROOT, read

CELLS = {path: read(path).cells for path in NOTEBOOKS}


def modules(root):
    paths = (root / "section_markov").rglob("*.py")
    return {
        str(path.relative_to(root)): path.read_text(encoding="utf-8")
        for path in paths
        if path.stem != "_modidx"
    }


def test_the_package_is_what_the_notebooks_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "section_markov").mkdir()
    for path in (ROOT / "section_markov").glob("__*__.py"):
        shutil.copy(path, tmp_path / "section_markov")
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    exported, present = modules(tmp_path), modules(ROOT)
    assert not present.keys() - exported.keys(), "no notebook exports these modules: delete them"
    assert not [name for name in exported if exported[name] != present.get(name)], "run `make export`"


def test_the_public_names_load_no_plotting_or_notebook_tooling():
    code = "import sys; from section_markov import *; import section_markov.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    unwanted = {
        "matplotlib",
        "IPython",
        "ipykernel",
        "nbdev",
        "nbformat",
        "fastcore",
        "execnb",
        "pandas",
        "torch",
    }
    assert "section_markov.documents" in loaded.split() and not unwanted & set(loaded.split())


def test_chapters_have_their_own_addresses_and_link_to_chapters_that_exist():
    assert len({nbpath2html(path).name for path in NOTEBOOKS}) == len(NOTEBOOKS)
    broken = [
        f"{path.name} links to {target}"
        for path, cells in CELLS.items()
        for cell in cells
        for target in re.findall(r"\]\(([\w/.]+\.ipynb)", cell.source)
        if not (path.parent / target).exists()
    ]
    assert not broken


def test_every_figure_has_a_caption_and_alt_text():
    bare = {
        path.name
        for path, cells in CELLS.items()
        for cell in cells
        if any("image/png" in output.get("data", ()) for output in cell.get("outputs", ()))
        and not ("#| fig-cap:" in cell.source and "#| fig-alt:" in cell.source)
    }
    assert not bare


TEACHING = [path for path in NOTEBOOKS if re.match("[1-5]_", path.relative_to(ROOT / "nbs").parts[0])]


@pytest.mark.parametrize("path", TEACHING, ids=lambda path: path.stem)
def test_a_teaching_chapter_has_a_figure_and_a_solved_exercise(path):
    sources = "\n".join(cell.source for cell in CELLS[path])
    assert "#| fig-cap:" in sources
    assert "**Exercise" in sources and 'collapse="true" title="Solution"' in sources
