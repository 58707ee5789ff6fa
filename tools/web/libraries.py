"""Other people's code that the site serves itself, so that a page asks no other host for anything."""

import configparser
import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from notebooks import ROOT, read

from . import exercises
from .contents import name_of

NPM = ["katex@0.19.1", "minisearch@7.2.0", "pyodide@314.0.8"]
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]  # of that Pyodide
PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"]
# The package runs without numba, a browser downloads no corpus, and rapidfuzz has no wheel for it.
LEFT_OUT = {"numba", "pooch", "rapidfuzz"}


def fetch(cache: Path) -> None:
    """Download the libraries and the browser's wheels, unless the cache has just these."""
    settings = configparser.ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    wanted = f"{settings['DEFAULT']['requirements']} {settings['extras']['rst']}".split()
    # By name alone, because with a lower bound pip passes over the browser's numpy, which is a pre-release.
    wheels = sorted({re.split(r"[^\w-]", one)[0] for one in wanted} - LEFT_OUT)
    stamp, listing = cache / "fetched.txt", "\n".join([*NPM, *PLATFORM, *wheels])
    if stamp.exists() and stamp.read_text() == listing:
        return
    shutil.rmtree(cache / "wheels", ignore_errors=True)
    npm = ["npm", "install", "--silent", "--no-save", "--ignore-scripts", "--prefix", str(cache)]
    pip = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", "-d", str(cache / "wheels")]
    subprocess.run([*npm, *NPM], check=True)
    subprocess.run([*pip, *PLATFORM, *wheels], check=True)
    stamp.write_text(listing)


def copy_scripts(cache: Path, site: Path) -> None:
    modules = cache / "node_modules"
    unused = shutil.ignore_patterns("contrib", "*.ttf", "*.mjs")
    shutil.copytree(modules / "katex/dist", site / "katex", ignore=unused)
    shutil.copy(modules / "katex/LICENSE", site / "katex")
    shutil.copytree(Path(__file__).with_name("static"), site / "static")
    for name in ("editor.js", "editor.css"):  # which "Try it" shares with `section-markov review`
        shutil.copy(ROOT / "section_markov/data/review" / name, site / "static")
    shutil.copy(modules / "minisearch/dist/es/index.js", site / "static/minisearch.js")
    shutil.copy(modules / "minisearch/LICENSE.txt", site / "static/minisearch.LICENSE.txt")


def copy_python(cache: Path, site: Path, wheel: Path, paths: list[Path]) -> None:
    """The interpreter, the wheels, a list of both, and the code of each page that runs in the browser."""
    folder = site / "python"
    shutil.copytree(cache / "wheels", folder / "wheels")
    for name in PYODIDE:
        shutil.copy(cache / "node_modules/pyodide" / name, folder)
    # Without its compiled parts, rapidfuzz falls back on its own pure Python.
    with zipfile.ZipFile(folder / "wheels/rapidfuzz.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in importlib.metadata.files("rapidfuzz") or ():
            if file.suffix == ".py" or file.name == "LICENSE":
                archive.write(str(file.locate()), file.as_posix())
    wheels = [*sorted(folder.glob("wheels/*")), wheel]
    size = sum(path.stat().st_size for path in [*wheels, *(folder / name for name in PYODIDE[2:])])
    listing = {"wheels": [path.relative_to(site).as_posix() for path in wheels], "bytes": size}
    (folder / "files.json").write_text(json.dumps(listing))
    for path in paths:
        if name_of(path) == "try_it" or exercises.of(path):
            cells = [exercises.runnable(cell) for cell in read(path).cells]
            (folder / f"{name_of(path)}.cells.json").write_text(json.dumps(cells))
