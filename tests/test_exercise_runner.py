"""How the site judges an exercise. The browser runs this same file; tests/slow/test_site_python.py tries it there."""

import ast
import json
import runpy

import pytest
from notebooks import NOTEBOOKS, ROOT
from web import exercises

CHAPTER = [
    "import numpy as np\ntable = np.zeros(2)\nseen = []\ndef total():\n    return table.sum() + len(seen)"
]


@pytest.fixture
def judge():
    exercise = runpy.run_path(str(ROOT / "tools/web/static/runner.py"))["exercise"]
    return lambda answer, check: json.loads(exercise(lambda *_: None, CHAPTER, 1, answer, check))


@pytest.mark.parametrize("value", ["[0, 2]", "(0, 2)", "np.array([0, 2])", "range(0, 3, 2)"])
def test_a_sequence_is_judged_by_its_items(judge, value):
    assert judge(f"x = {value}", "assert x == [0, 2]")["passed"]
    assert not judge(f"x = {value}", "assert x == [2, 0]")["passed"]
    assert not judge(f"x = {value}", "assert x not in [[0, 2]]")["passed"]


def test_no_change_reaches_the_next_run(judge):
    assert judge("table += 1; seen.append(1); mine = 1", "assert total() == 3")["passed"]
    assert judge("", "assert total() == 0 and 'mine' not in globals()")["passed"]


@pytest.mark.parametrize("answer", ["x = 1", "x = None", "y = 1"])
def test_a_failure_does_not_show_the_answer(judge, answer):
    result = judge(answer, "assert x + 1 == 42, 'too small'")
    assert not result["passed"] and "42" not in str(result)
    assert result["hint"] == "Not yet: too small" or "Error" in result["printed"]


def test_a_blank_is_named_and_is_no_error(judge):
    result = judge("x = ...\nx = 1\ny = ...\ndef f(a):\n    ...", "assert f(x) + y")
    assert result["hint"].endswith("for y and f") and not result["printed"]


def test_every_check_has_a_message_since_the_reader_sees_nothing_else():
    found = [(path, exercise) for path in NOTEBOOKS for exercise in exercises.of(path)]
    silent = [
        f"{path.name}: {ast.unparse(node)}"
        for path, exercise in found
        for node in ast.walk(ast.parse(exercise.check))
        if isinstance(node, ast.Assert) and not node.msg
    ]
    assert len(found) > 10 and not silent
