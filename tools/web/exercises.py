"""The first part's exercises, for a reader to answer on the page.

A solution's cell holds the answer, the line `# Check`, and assertions. The reader gets the answer blanked,
and of an assertion that fails only its message.
"""

import ast
import html
import re
from pathlib import Path
from typing import Any, NamedTuple

from notebooks import read

SOLUTION = '::: {.callout-tip collapse="true" title="Solution"}'
DRAWING = re.compile(r"(import|from) .*\b(matplotlib|plots)\b|.*use_style\(\)$")


class Exercise(NamedTuple):
    cell: int  # of the solution, in its notebook
    starter: str
    answer: str
    check: str


def blanked(answer: str, check: str) -> str:
    """The answer's imports, and a blank for each of its functions and variables that the check uses."""
    needed = {node.id for node in ast.walk(ast.parse(check)) if isinstance(node, ast.Name)}
    lines = []
    for statement in ast.parse(answer).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            lines.append(ast.unparse(statement))
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            if statement.name in needed:
                statement.body, statement.decorator_list = [ast.Expr(ast.Constant(...))], []
                lines.append(ast.unparse(statement))
        else:
            names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            lines += [f"{n.id} = ..." for n in names if isinstance(n.ctx, ast.Store) and n.id in needed]
    return "\n".join(dict.fromkeys(lines))


def of(path: Path) -> list[Exercise]:
    """A notebook's exercises that can be run on its page."""
    cells = read(path).cells if path.parent.name == "1_method" else []
    found = []
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and SOLUTION in cells[index - 1].source:
            parts = re.split(r"(?m)^# Check\b.*", re.sub(r"(?m)^#\|.*\n", "", cell.source), maxsplit=1)
            if len(parts) == 2:
                answer, check = map(str.strip, parts)
                found.append(Exercise(index, blanked(answer, check), answer, check))
    return found


def editor(exercise: Exercise) -> str:
    """The markup that static/exercises.js brings to life."""
    starter, answer, check = map(html.escape, exercise[1:])
    return (
        f'<form class="exercise" data-cell="{exercise.cell}" data-answer="{answer}" data-check="{check}">'
        '<label><span class="label">Your answer, which this browser keeps. '
        "It may use every name that this chapter has defined.</span>"
        f'<textarea spellcheck="false" autocapitalize="off" autocorrect="off">{starter}</textarea></label>'
        '<div class="buttons"><button class="primary" name="run">Run</button>'
        '<button type="button" name="stop" hidden>Stop</button>'
        '<button type="button" name="solve">Fill in the solution</button>'
        '<button type="button" name="restart">Start again</button>'
        '<button type="button" name="back" hidden>Bring back my answer</button></div>'
        '<progress aria-label="Loading Python" hidden></progress>'
        '<p role="status"></p><pre class="printed" hidden></pre></form>'
    )


def runnable(cell: Any) -> str:
    """A cell's code for the browser, which has no matplotlib: nothing, if it draws a figure."""
    if cell.cell_type != "code" or "#| fig-cap:" in cell.source:
        return ""
    statements = ast.parse(cell.source).body
    return "\n".join(code for code in map(ast.unparse, statements) if not DRAWING.match(code))
