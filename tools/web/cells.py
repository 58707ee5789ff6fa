"""A notebook's cells as Pandoc's Markdown, for the PDF and the slides. Outputs are the stored ones."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import yaml

from .pages import NBDEV_DIRECTIVE, fenced, raw

OPTION = re.compile(r"(?m)^#\|(.*)\n?")


def options_of(cell: Any) -> dict[str, Any]:
    """Quarto's options of a code cell, and `True` for each directive of nbdev."""
    directives = {name: True for name, _ in NBDEV_DIRECTIVE.findall(cell.source)}
    lines = OPTION.findall(NBDEV_DIRECTIVE.sub("", cell.source))
    return {**directives, **(yaml.safe_load("\n".join(lines)) or {})}


def code_of(cell: Any) -> str:
    """A cell's code, without the remarks that are meant for tools."""
    return re.sub(r"  # (noqa|fmt|type):.*", "", OPTION.sub("", cell.source))


def figure(png: bytes, options: dict[str, Any], folder: Path) -> str:
    """Save a picture in the folder, and give the Markdown that shows it."""
    name = f"{hashlib.sha256(png).hexdigest()[:16]}.png"
    (folder / name).write_bytes(png)
    described = options.get("fig-alt", "").replace('"', "'")
    return f'![{options.get("fig-cap", "")}]({name}){{fig-alt="{described}"}}'


def outputs_of(cell: Any, folder: Path) -> str:
    """What a code cell shows. Its pictures are saved in the folder."""
    blocks = []
    for output in cell.outputs:
        data = output.get("data", {})
        if "image/png" in data:
            blocks.append(figure(base64.b64decode(data["image/png"]), options_of(cell), folder))
        elif "text/markdown" in data:
            blocks.append(data["text/markdown"])
        elif "text/html" in data:
            blocks.append(raw(data["text/html"]))
        else:
            blocks.append(fenced(output.get("text") or data["text/plain"], "{.printed}"))
    return "\n\n".join(blocks)
