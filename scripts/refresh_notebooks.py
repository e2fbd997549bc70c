"""Run the course's notebooks, and save them as a reader without a kernel should see them.

    python scripts/refresh_notebooks.py [NAMES]

A name is a path, or the start of a chapter's file name, such as 03. With none, all are run.
Whatever differs from run to run is left out, so an unchanged chapter keeps its bytes.
"""

import base64
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# By these random marks, a live widget finds and hides the picture that stands in for it.
HTML_MARK = re.compile(r"pgmw[0-9a-f]{12}")
PNG_MARK = re.compile(rb".{4}pgMw.{13}.{4}", re.DOTALL)  # Length, type, content and checksum.


class Client(NotebookClient):
    def _update_display_id(self, display_id, msg):
        """A widget's picture stays as its own cell left it, since the text beside it says so."""


def tidy(output):
    data = output.get("data", {})
    data.pop("application/vnd.jupyter.widget-view+json", None)
    if "image/png" in data:
        png = PNG_MARK.sub(b"", base64.b64decode(data["image/png"]), count=1)
        data["image/png"] = base64.b64encode(png).decode()
    if "text/html" in data:
        data["text/html"] = HTML_MARK.sub("pgmw-still", data["text/html"])


def refresh(path):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PGM_WIDGETS_DATA": folder, "PGM_WIDGETS_EMBED": "0", "PYTHONPATH": str(ROOT)}
        environment = {k: v for k, v in os.environ.items() if k != "VSCODE_PID"} | settings
        client = Client(notebook, kernel_name="python3", coalesce_streams=True)
        client.execute(cwd=folder, env=environment)
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            tidy(output)
    nbformat.write(notebook, path)
    print(f"{path.name}: {path.stat().st_size // 1000} KB")


def main(names):
    for name in names or [""]:
        chapters = (
            [Path(name)] if Path(name).is_file() else (ROOT / "notebooks").glob(f"{name}*.ipynb")
        )
        if not (paths := sorted(chapters)):
            sys.exit(f"No notebook's name starts with {name!r}.")
        for path in paths:
            refresh(path)


if __name__ == "__main__":
    main(sys.argv[1:])
