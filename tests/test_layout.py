"""The project keeps the shape that CONTRIBUTING.md draws."""

import ast
import importlib.util
import re
from collections import Counter

from notebooks import NOTEBOOKS, ROOT, read

PACKAGE = ROOT / "section_markov"
# Each row imports only from the rows above it.
ROWS = [
    "_types _jit documents",
    "text",
    "search",
    "evaluation",
    "generative",
    "crf cohesion",
    "encoder",
    "structure",
    "models",
    "io",
    "datasets",
    "examples plots results commands",
    "review",
    "cli spacy_component playground course",
    "experiments",
    "_compat",
]
ROW_OF = {place: number for number, row in enumerate(ROWS) for place in row.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
    if path.stem not in ("__init__", "_modidx")
}
CODE = {path: [cell.source for cell in read(path).cells if cell.cell_type == "code"] for path in NOTEBOOKS}


def places_imported(module, tree):
    """The first part of every name that a module imports from the package, also inside functions."""
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            package = f"section_markov.{module}".rpartition(".")[0]
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
        yield from (f"{name}.".split(".")[1] for name in names if name.partition(".")[0] == "section_markov")


def against_the_order(modules):
    return {
        f"{module} imports {place}"
        for module, tree in modules.items()
        for place in places_imported(module, tree)
        if place != (own := module.partition(".")[0]) and ROW_OF.get(place, len(ROWS)) >= ROW_OF[own]
    }


def test_imports_run_one_way():
    assert not against_the_order(MODULES)
    for wrong in (
        "from ..io.tables import x",
        "def f():\n import section_markov.lattice",
        "from .. import segment",
    ):
        assert against_the_order({"search.pins": ast.parse(wrong)})


def test_only_jit_imports_numba():
    importing = re.compile(r"(?m)^\s*(import|from) (numba|llvmlite)")
    assert [name for name, tree in MODULES.items() if importing.search(ast.unparse(tree))] == ["_jit"]


def test_no_guide_imports_the_experiments():
    guides = {path.name: "\n".join(CODE[path]) for path in NOTEBOOKS if path.parent.name == "7_guides"}
    importing = re.compile(r"import.*experiments|experiments.*import")
    assert guides and not [name for name, code in guides.items() if importing.search(code)]


def test_no_page_uses_a_moved_name():
    places = {
        place
        for cells in CODE.values()
        for place in re.findall(r"from section_markov\.(\w+)", "\n".join(cells))
    }
    assert places - ROW_OF.keys() == {"lattice"}  # in the page that shows the old paths at work


def test_nothing_outgrows_a_glance():
    assert len(list(PACKAGE.glob("*.py"))) <= 12
    assert max(Counter(path.parent for path in NOTEBOOKS).values()) <= 16
    long_cells = [(path, cell) for path in CODE for cell in CODE[path] if len(cell.splitlines()) > 60]
    assert not [path.name for path, cell in long_cells if len(re.findall(r"(?m)^class ", cell)) != 1]


def test_every_notebook_is_found_and_lies_in_a_numbered_folder():
    on_disk = {path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts}
    assert on_disk == set(NOTEBOOKS)
    names = {path.relative_to(ROOT / "nbs").as_posix() for path in NOTEBOOKS} - {"index.ipynb"}
    assert not [name for name in names if not re.fullmatch(r"(\d+_\w+/)+\d\d_\w+\.ipynb", name)]


def test_a_type_has_one_meaning():
    def defined(tree):
        for node in tree.body:
            targets = node.targets if isinstance(node, ast.Assign) else []
            yield from (
                [node.name] if isinstance(node, ast.ClassDef) else [getattr(t, "id", "") for t in targets]
            )

    types = Counter(
        name
        for module, tree in MODULES.items()
        for name in defined(tree)
        if re.fullmatch(r"[A-Z][a-z]\w*", name) and not module.startswith("_compat")
    )
    assert types["Lattice"] == 1 and not [name for name, count in types.items() if count > 1]


def test_a_name_with_an_underscore_stays_in_its_module():
    """The exception is the tuned code of part 5, whose kernels call each other and are compiled as one."""
    tuned = {
        found[1]
        for path, cells in CODE.items()
        if any("@kernel" in cell for cell in cells)
        and (found := re.search(r"default_exp ([\w.]+)", "\n".join(cells)))
    }
    crossing = set()
    for module, tree in MODULES.items():
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)):
            package = f"section_markov.{module}".rpartition(".")[0]
            home = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            crossing |= {
                (home.removeprefix("section_markov."), a.name) for a in node.names if a.name[0] == "_"
            }
    private_modules = {
        (home, name) for home, name in crossing if f"{home}.{name}".removeprefix("section_markov.") in MODULES
    }
    assert tuned and not {(home, name) for home, name in crossing - private_modules if home not in tuned}
