"""Runs a page's own cells in the reader's browser. worker.js calls `exercise` and `try_it`."""

import ast
import contextlib
import copy
import io
import json
import linecache
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

MOST_PRINTED = 10_000  # characters
Report = Callable[..., None]
prepared: dict[tuple[str, ...], dict[str, Any]] = {}


def names_after(cells: list[str], report: Report, message: str) -> dict[str, Any]:
    """What these cells define. They run once, and print nothing."""
    if tuple(cells) not in prepared:
        notebook = sys.modules["notebook"] = ModuleType("notebook")  # dataclasses look their module up
        for number, cell in enumerate(cells):
            report(message, number / len(cells))
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell, vars(notebook))
        prepared[tuple(cells)] = vars(notebook)
    report("Running…")
    return prepared[tuple(cells)]


def run(code: str, label: str, names: dict[str, Any]) -> None:
    """Run code as a notebook would, showing the value of its last line."""
    linecache.cache[label] = (len(code), None, code.splitlines(keepends=True), label)
    body = ast.parse(code, label).body
    shown = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
    exec(compile(ast.Module(body, []), label, "exec"), names)
    exec(compile(ast.Interactive(shown), label, "single"), names)


@contextlib.contextmanager
def restored(names: dict[str, Any]) -> Iterator[None]:
    """Work on copies of these names' values, so that not even a change in place reaches the next run."""
    originals = dict(names)
    copies: dict[int, Any] = {}  # shared, so that two names for one list remain so
    for name, value in originals.items():
        if not name.startswith("__"):
            with contextlib.suppress(TypeError):  # a module cannot be copied
                names[name] = copy.deepcopy(value, copies)
    try:
        yield
    finally:
        names.clear()
        names.update(originals)


def blanks_in(answer: str) -> list[str]:
    """The variables and the functions whose last definition is still `...`."""
    definitions: dict[str, ast.AST] = {}
    for statement in ast.parse(answer).body:
        match statement:
            case ast.Assign(targets=targets, value=value):
                for node in (node for target in targets for node in ast.walk(target)):
                    if isinstance(node, ast.Name):
                        definitions[node.id] = value
            case ast.FunctionDef(name=name, body=body) | ast.ClassDef(name=name, body=body):
                definitions[name] = body[-1]
    return [name for name, definition in definitions.items() if ast.unparse(definition) == "..."]


def as_lists(value: Any) -> Any:
    """A value with a list in the place of every tuple, range and array."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [as_lists(item) for item in value] if isinstance(value, list | tuple | range) else value


def lenient(assertion: ast.Assert) -> None:
    """Make an assertion compare sequences by their items, since no question is about their type."""
    match assertion.test:
        case (
            ast.Compare(ops=[ast.Eq() | ast.NotEq()])
            | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.List() | ast.ListComp()])
        ) as test:
            sides: list[ast.expr] = [
                ast.Call(ast.Name("_as_lists", ast.Load()), [side], [])
                for side in (test.left, *test.comparators)
            ]
            test.left, test.comparators = sides[0], sides[1:]


def described(error: BaseException) -> str:
    """An error with the reader's own lines. The checks' lines are left out, as they may hold the answer."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename == "your answer"]
    return "".join(trace.format(chain=False))


def hint_from(check: str, names: dict[str, Any]) -> str:
    """Run the checks, and say what the first one that fails has found. Nothing, if all pass."""
    tree = ast.parse(check)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            lenient(node)
    names["_as_lists"] = as_lists
    try:
        exec(compile(ast.fix_missing_locations(tree), "the checks", "exec"), names)
    except AssertionError as error:
        return f"Not yet: {str(error) or 'a check fails'}"
    return ""


def exercise(report: Report, cells: list[str], before: int, answer: str, check: str) -> str:
    """Run an answer and its checks, with the names that the chapter has defined by then."""
    names = names_after(cells[:before], report, "Running the chapter up to here…")
    printed, failure = io.StringIO(), ""
    with restored(names), contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            run(answer, "your answer", names)
            if blanks := blanks_in(answer):
                hint = f"Not yet: put your answer in the place of the three dots, for {' and '.join(blanks)}"
            else:
                hint = hint_from(check, names)
        except (Exception, SystemExit) as error:
            hint, failure = "Not yet: there was an error", described(error)
    text = printed.getvalue()
    if len(text) > MOST_PRINTED:
        text = f"{text[:MOST_PRINTED]}\n… and {len(text) - MOST_PRINTED:,} more\n"
    return json.dumps({"passed": not hint, "hint": hint, "printed": text + failure[-MOST_PRINTED:]})


def try_it(report: Report, cells: list[str], name: str, content: memoryview, options: dict[str, Any]) -> str:
    """Save what the reader gave as a file in the worker's memory, and hand it to the page's `look_at`."""
    cells = [cell for cell in cells if "look_at(" not in cell or "def look_at(" in cell]  # not its example
    names = names_after(cells, report, "Loading the model…")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path(name).write_bytes(content)
        try:
            return json.dumps(names["look_at"](name, **options))
        except names["sm"].InputError as error:
            return json.dumps({"error": str(error)})
