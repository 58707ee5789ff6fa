"""Find the book's notebooks and run them. As a script: run those named, or all, and store their outputs."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted((ROOT / "nbs").rglob("[!.]*.ipynb"))


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def needs_torch(path: Path) -> bool:
    return any("\nimport torch\n" in cell.source for cell in read(path).cells)


def execute(client: NotebookClient, **options: Any) -> Any:
    """Two kernels that start at once may choose the same TCP port, so this one gets socket files."""
    with tempfile.TemporaryDirectory() as sockets:
        client.config.KernelManager.update(transport="ipc", ip=f"{sockets}/kernel")
        return client.execute(**options)


def run(path: Path) -> Any:
    """The notebook with the outputs that a new Jupyter kernel gives it."""
    client = NotebookClient(read(path), timeout=900, record_timing=False, coalesce_streams=True)
    client.shutdown_kernel = "immediate"  # a graceful exit takes a fifth of a short notebook's time
    # Shell cells must find this environment's `section-markov`.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # transformers imports tqdm in a way that asks for Jupyter's widgets, which no page uses.
    environment = {**os.environ, "PATH": search_path, "PYTHONWARNINGS": "ignore:IProgress not found"}
    with tempfile.TemporaryDirectory() as empty:  # as a notebook that was downloaded alone must run
        return execute(client, cwd=empty, env=environment)


if __name__ == "__main__":
    runnable = [path for path in NOTEBOOKS if find_spec("torch") or not needs_torch(path)]
    for path in [Path(name).resolve() for name in sys.argv[1:]] or runnable:
        print(path.name, flush=True)
        nbformat.write(run(path), path)
        subprocess.run([Path(sys.executable).with_name("nbdev-clean"), "--fname", path], check=True)
