"""A notebook as Quarto should see it. A page shows the code itself and its stored outputs: nothing is run."""

import re
from pathlib import Path
from typing import Any

import nbformat
import yaml
from assignments import ASSIGNMENTS, starter
from notebooks import read

from . import downloads, exercises
from .contents import PDF, VERSION, name_of, opening_of, shelf_of

NBDEV_DIRECTIVE = re.compile(r"^#\| *(default_exp|export[si]?|hide)\b *(.*)\n?", re.MULTILINE)
IMPORT_LINE = re.compile(r"import |from |    \w+,$|\)?$|(plots\.)?use_style\(\)")
TRY_IT = Path(__file__).with_name("try_it.html")
LINK = re.compile(r"(?<=\]\()[\w/.]+\.ipynb")


def raw(html: str) -> str:
    return f"\n\n````{{=html}}\n{html}\n````\n\n"


def show_code(cell: Any) -> None:
    """Taught code is labelled, and supporting code is folded."""
    directives = {name for name, _ in NBDEV_DIRECTIVE.findall(cell.source)}
    cell.source = NBDEV_DIRECTIVE.sub("", cell.source)
    if directives == {"hide"} or not cell.source.strip():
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


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}\n\n" if text.strip() else ""


def shell_commands(source: str) -> str:
    """What a reader would type into a terminal, if the cell is all shell commands."""
    code = re.sub(r"(?m)^#\|.*\n", "", source).strip()
    if script := re.fullmatch(r"%%(?:ba)?sh.*\n((?s:.*))", code):
        return script[1]
    lines = code.replace("\\\n", " ").splitlines()
    return re.sub(r"(?m)^!", "", code) if all(line.startswith("!") for line in lines) else ""


def markdown_output(text: str) -> Any:
    return nbformat.v4.new_output("display_data", {"text/markdown": text})


def show_outputs(cell: Any) -> None:
    """Commands get blocks of their own, so that they can be copied, and HTML becomes part of the page."""
    outputs = []
    if (commands := shell_commands(cell.source)) and not re.search(r"(?m)^#\| *echo", cell.source):
        outputs.append(markdown_output(fenced(commands, "sh")))
        cell.source = "#| echo: false\n" + cell.source
    for output in cell.outputs:
        if output.get("text", "").startswith("$ "):  # a terminal's screen: commands, each with its answer
            for command, answer in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n?((?:(?!\$ ).*\n)*)", output.text):
                outputs.append(markdown_output(fenced(command, "sh")))
                outputs += [nbformat.v4.new_output("stream", text=answer)] if answer.strip() else []
        elif "text/html" in output.get("data", ()):  # for which Quarto would load scripts from another host
            outputs.append(markdown_output(raw(output.data["text/html"])))
        else:
            outputs.append(output)
    cell.outputs = outputs


def flat_links(text: str) -> str:
    """Links between notebooks, which lie in folders, become links between pages, which do not."""
    text = text.replace("](../images/", "](images/")
    return LINK.sub(lambda link: f"{name_of(Path(link[0]))}.html", text)


def relink(cell: Any) -> None:
    if cell.cell_type == "markdown":
        cell.source = flat_links(cell.source)
    else:
        cell.source = re.sub(r"(?m)^#\|.*", lambda option: flat_links(option[0]), cell.source)
    for output in cell.get("outputs", ()):
        if "text/markdown" in output.get("data", ()):
            output.data["text/markdown"] = flat_links(output.data["text/markdown"])


def about(path: Path, cells: list[Any]) -> str:
    """The line under a page's title."""
    modules = re.findall(r"(?m)^#\| *default_exp (\S+)", "\n".join(cell.source for cell in cells))
    parts = [f'<a href="{address}" download>{text}</a>' for text, address in downloads.of(path).items()]
    parts.append('<a href="install.html#run-the-notebooks">how to run it</a>')
    if shelf_of(path) == "The book":
        parts.append(f'<a href="{PDF}">the book as a PDF</a>')
    parts += [f"code with a blue edge is the module <code>section_markov.{name}</code>" for name in modules]
    return raw(f'<p class="about-page">{" · ".join(parts)}</p>')


def install_from_site(text: str) -> str:
    """The README's reader has a clone to install, and the site's has the wheel. page.js adds its address."""
    wheel = f"section_markov-{VERSION}-py3-none-any.whl"
    commands = re.compile(r"```sh\npip install \.\n(.*?)```", re.DOTALL)
    return commands.sub(rf'::: from-site\n```sh\npip install "./{wheel}"\n\1```\n:::', text)


def page(path: Path) -> Any:
    notebook = starter(path) if path in ASSIGNMENTS else read(path)
    cells = notebook.cells
    title, subtitle, rest = opening_of(path)
    cells[0].source = rest if path.stem == "index" else about(path, cells) + rest
    cells[0].source = cells[0].source.replace("<!-- try it -->", raw(TRY_IT.read_text(encoding="utf-8")))
    for exercise in exercises.of(path):
        question = cells[exercise.cell - 1]
        before, mark, after = question.source.rpartition(exercises.SOLUTION)
        question.source = before + raw(exercises.editor(exercise)) + mark + after
    for cell in cells:
        if cell.cell_type == "code":
            show_outputs(cell)
            show_code(cell)
        elif path.stem == "index":
            cell.source = install_from_site(cell.source)
        relink(cell)
    front = yaml.safe_dump({"title": title, "subtitle": subtitle})
    cells.insert(0, nbformat.v4.new_raw_cell(f"---\n{front}---"))
    return notebook
