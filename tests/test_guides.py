"""What the guides tell a reader to type has been run, and what the Install page promises is so."""

import ast
import configparser
import re
import sys
from importlib.metadata import PackageNotFoundError, packages_distributions, requires

import pytest
from markdown_it import MarkdownIt
from notebooks import NOTEBOOKS, ROOT, read
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from web.contents import PAGES, name_of, released
from web.downloads import BESIDES, extras_of
from web.exercises import blanked

from section_markov.io.writing import FORMATS

DATA = {"text", "json", "jsonl", "xml", "html", "csv", "toml", "ini", "markdown", "md", "rst", "srt", "vtt"}
SETTINGS = configparser.ConfigParser()
SETTINGS.read(ROOT / "settings.ini", encoding="utf-8")
EXTRAS = {
    name: value.split() for name, value in SETTINGS["extras"].items() if name not in SETTINGS["DEFAULT"]
}


def unrun(markdown):
    """The blocks of code in some prose. A block of data names its format, and does not pass off a command."""
    blocks = [token for token in MarkdownIt().parse(markdown) if token.type in ("fence", "code_block")]
    command = re.compile(r"(?m)^(\$ )?(section-markov|pip|python3?|make) ")
    return [block.content for block in blocks if block.info not in DATA or command.search(block.content)]


def test_unrun_code_is_noticed():
    for wrong in (
        "```sh\nls\n```",
        "```python\nx\n```",
        "~~~\nx\n~~~",
        "    x",
        "```text\n$ pip install x\n```",
    ):
        assert unrun(f"Type:\n\n{wrong}\n")
    assert not unrun('Use `--model`.\n\n```json\n{"a": 1}\n```')


@pytest.mark.parametrize(
    "path", [p for p in NOTEBOOKS if p.parent.name == "7_guides"], ids=lambda path: path.stem
)
def test_a_guide_holds_no_code_that_is_not_run(path):
    cells = read(path).cells
    assert not [block for cell in cells if cell.cell_type == "markdown" for block in unrun(cell.source)]
    assert not [cell.source for cell in cells if re.search(r"(?m)^#\| *eval: *false", cell.source)]


def test_the_install_page_lists_every_extra():
    prose = "".join(cell.source for cell in read(PAGES["install"]).cells)
    assert set(re.findall(r"\{#extra-(\w+)\}", prose)) == EXTRAS.keys()


def test_the_command_line_guide_lists_every_output_format():
    prose = "".join(cell.source for cell in read(PAGES["guide_command_line"]).cells)
    assert [format for format in FORMATS if f"\n| `{format}` |" not in prose] == []


def brought_in(requirements):
    """The distributions that pip installs for these requirements, as far as this environment knows."""
    found, waiting = set(), [Requirement(one) for one in requirements]
    while waiting:
        wanted = waiting.pop()
        if (name := canonicalize_name(wanted.name)) not in found:
            found.add(name)
            try:
                needs = map(Requirement, requires(name) or ())
            except PackageNotFoundError:
                continue
            extras = [{"extra": extra} for extra in ("", *wanted.extras)]
            waiting += [one for one in needs if not one.marker or any(map(one.marker.evaluate, extras))]
    return found


def imported(path):
    """The packages that a notebook imports outside any function."""
    for cell in read(path).cells:
        if cell.cell_type == "code" and not re.search(r"(?m)^ *[!%]", cell.source):
            for node in ast.parse(cell.source).body:
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                names += [node.module] if isinstance(node, ast.ImportFrom) else []
                yield from (name.partition(".")[0] for name in names)


def test_the_extras_that_a_download_names_bring_all_that_it_imports():
    providers, missing = packages_distributions(), set()
    base = [*SETTINGS["DEFAULT"]["requirements"].split(), "ipykernel"]  # which comes with Jupyter
    installed = {
        extras: brought_in([*base, *(one for extra in extras.split(",") for one in EXTRAS[extra])])
        for extras in set(map(extras_of, NOTEBOOKS))
    }
    for path in NOTEBOOKS:
        named = re.findall(r"\w+", " ".join(BESIDES.get(name_of(path), ())))
        for package in set(imported(path)) - {*sys.stdlib_module_names, "section_markov", *named}:
            if not installed[extras_of(path)] & set(
                map(canonicalize_name, providers.get(package, [package]))
            ):
                missing.add(f"{path.name} imports {package}")
    assert not missing


def test_every_released_page_has_a_successor():
    gone = set(released().values()) - PAGES.keys()
    assert not gone, "name each one's successor in tools/web/released.toml"


def test_an_answer_is_blanked_down_to_what_its_check_needs():
    answer = "import math\ndef helper(): return 1\ndef area(r, n=2):\n    return r**n\nspare, best = 1, 2"
    assert blanked(answer, "assert area(best)") == "import math\ndef area(r, n=2):\n    ...\nbest = ..."
