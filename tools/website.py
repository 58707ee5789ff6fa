"""Build the site, the PDF and the slides from the notebooks' stored outputs. It needs Quarto and npm on PATH."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lxml.html
import nbformat
from notebooks import NOTEBOOKS, ROOT
from web import contents, downloads, finishing, libraries, navigation, pages, pdf, search, slides
from web.contents import NBS, PAGES, name_of


def render_project(paths: list[Path], project: Path) -> Path:
    """Have Quarto make a page of each notebook, and give the folder of these pages."""
    shutil.copytree(NBS / "images", project / "images")
    for name in ("_quarto.yml", "style.scss"):
        shutil.copy(NBS / name, project)
    for path in paths:
        nbformat.write(pages.page(path), project / f"{name_of(path)}.ipynb")
    done = subprocess.run(["quarto", "render"], cwd=project, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    if PAGES["index"] not in paths:
        (project / "_site/index.html").unlink(missing_ok=True)  # Quarto's stand-in for a front page
    return project / "_site"


def render(paths: list[Path], scratch: Path, site: Path) -> None:
    """Share the notebooks among whole projects, one for each core.

    Given a list of files, as nbdev gives it, Quarto compiles the style sheet anew for each of them.
    """
    count = min(4, os.cpu_count() or 1, 1 + len(paths) // 20)
    with ThreadPoolExecutor(count) as pool:
        shares = [pool.submit(render_project, paths[n::count], scratch / str(n)) for n in range(count)]
    for share in shares:
        shutil.copytree(share.result(), site, dirs_exist_ok=True)


def finish(paths: list[Path], site: Path) -> None:
    """Complete Quarto's pages."""
    for path in paths:
        file = site / f"{name_of(path)}.html"
        root = lxml.html.document_fromstring(file.read_text(encoding="utf-8"))
        finishing.finish(root)
        navigation.add_to(root, path)
        file.write_bytes(lxml.html.tostring(root, doctype="<!DOCTYPE html>", encoding="utf-8"))


def build(paths: list[Path], cache: Path, output: Path) -> None:
    """Make the site anew or, given only some of the notebooks, replace their pages in it."""
    libraries.fetch(cache)
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        render(paths, Path(scratch), site)
        finish(paths, site)
        contents.write_redirects(site)
        wheel = downloads.build_package(site)
        downloads.write_notebooks(site, wheel)
        libraries.copy_scripts(cache, site)
        libraries.copy_python(cache, site, wheel, paths)
        if paths == NOTEBOOKS:
            shutil.copy(output / ".gitignore", site)
            shutil.rmtree(output)
        shutil.copytree(site, output, dirs_exist_ok=True)
    search.write_index(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pages", nargs="*", help="build only these: pages such as `decoder`, or `book`, or `slides`"
    )
    parser.add_argument("--cache", type=Path, default=ROOT / ".venv/web", help="where downloads are kept")
    arguments = parser.parse_args()
    everything = {*PAGES, "book", "slides"}
    names = {name_of(Path(name)) for name in arguments.pages} or everything
    if unknown := names - everything:
        parser.error(f"no such page: {', '.join(sorted(unknown))}")
    output = ROOT / "_docs"
    if paths := [path for path in NOTEBOOKS if name_of(path) in names]:
        build(paths, arguments.cache, output)
    if "book" in names:
        pdf.write(output)
    if "slides" in names:
        libraries.fetch(arguments.cache)
        slides.write(output, arguments.cache / "node_modules/katex/dist")
    print("Read it with: python3 -m http.server --bind 127.0.0.1 --directory _docs")
