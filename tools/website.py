"""Build the site into _docs/ from the notebooks' stored outputs. The argument is KaTeX's `dist` folder.

A page shows the code itself rather than nbdev's summaries of it, so nothing is executed here.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbdev.config import nbpath2html
from nbdev.quarto_render import render_quarto
from notebooks import NOTEBOOKS, ROOT, read

NBDEV_DIRECTIVE = re.compile(r"^#\| *(default_exp|export[si]?|hide)\b *(.*)\n?", re.MULTILINE)
IMPORT_LINE = re.compile(r"import |from |    \w+,$|\)?$|(plots\.)?use_style\(\)")


def show_code(cell: Any) -> None:
    """Taught code is labelled, supporting code is folded, and HTML outputs become part of the page."""
    directives = {name for name, _ in NBDEV_DIRECTIVE.findall(cell.source)}
    cell.source = NBDEV_DIRECTIVE.sub("", cell.source)
    if "hide" in directives or not cell.source.strip():
        cell.source = "#| include: false\n" + cell.source
    elif "exports" in directives:
        cell.source = "#| classes: exported\n" + cell.source
    elif all(map(IMPORT_LINE.match, cell.source.splitlines())):
        summary = "Imports of the module" if directives else "Imports for the examples"
        cell.source = f"#| code-fold: true\n#| code-summary: {summary}\n{cell.source}"
    elif directives:
        cell.source = (
            "#| classes: exported\n#| code-fold: true\n#| code-summary: Supporting code\n" + cell.source
        )
    for output in cell.outputs:
        # Quarto answers any HTML output by loading scripts from another host.
        if "text/html" in output.get("data", ()):
            output.data = {"text/markdown": f"````{{=html}}\n{output.data['text/html']}\n````"}


def page(path: Path) -> Any:
    """A notebook as Quarto should see it."""
    notebook = read(path)
    opening = re.fullmatch(r"# (.+)\s+> (.+)\s*((?s:.*))", notebook.cells[0].source)
    if not opening:
        sys.exit(f"{path}: the first cell must be '# Title' and then '> subtitle'")
    title, subtitle, rest = opening.groups()
    front = {"title": title, "subtitle": subtitle, "output-file": nbpath2html(path).name}
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    modules = re.findall(r"^#\| *default_exp (\S+)", "\n".join(cell.source for cell in code), re.MULTILINE)
    about = [f'<a class="download" href="notebooks/{path.name}" download>Download this notebook</a>']
    about += [f"code with a blue edge is the module <code>section_markov.{name}</code>" for name in modules]
    if path.stem != "index":
        rest = f'```{{=html}}\n<p class="about-page">{" · ".join(about)}</p>\n```\n\n{rest}'
    for cell in code:
        show_code(cell)
    notebook.cells[0].source = rest
    notebook.cells.insert(0, nbformat.v4.new_raw_cell(f"---\n{yaml.safe_dump(front)}---"))
    return notebook


def build(katex: Path, site: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "book")
        shutil.copytree(ROOT / "nbs", project, ignore=shutil.ignore_patterns(".*"))
        shutil.make_archive(f"{scratch}/notebooks", "zip", project)
        (project / "notebooks").mkdir()
        shutil.move(f"{scratch}/notebooks.zip", project)
        shutil.copytree(katex, project / "katex", ignore=shutil.ignore_patterns("contrib", "*.ttf", "*.mjs"))
        for path in NOTEBOOKS:
            shutil.copy(path, project / "notebooks")
            nbformat.write(page(path), project / path.name)
        render_quarto(project, Path(scratch, "site"), n_workers=min(4, os.cpu_count() or 1))
        shutil.copy(site / ".gitignore", Path(scratch, "site"))
        shutil.rmtree(site)
        shutil.move(Path(scratch, "site"), site)


if __name__ == "__main__":
    build(Path(sys.argv[1]), ROOT / "_docs")
    print("Read it with: python3 -m http.server --bind 127.0.0.1 --directory _docs")
