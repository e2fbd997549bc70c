"""The pgm-widgets command: edit a network file, save it as a page, open or publish the course."""

import argparse
import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .core.errors import PGMError
from .core.messages import say, tr, tr_n
from .course.notebooks import copy_course
from .course_site import build_site
from .io.files import load_document
from .widgets.editor import Editor
from .workspace.page.html import save_page
from .workspace.storage.linked_file import LinkedFile
from .workspace.storage.storage import stem_of

# The file's name travels in the environment, so that it never becomes code.
EDITOR_CELL = """import os
import pgm_widgets as pw
os.chdir(os.environ["PGM_WIDGETS_FOLDER"])
path = os.environ["PGM_WIDGETS_FILE"] or None
linked = path is not None and path.lower().endswith(".json")
pw.Editor(None if linked else path, file=path if linked else None, height=600)"""  # verbatim


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, by default with the program's own arguments, and give its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    split = next((at for at, word in enumerate(words) if word.startswith("-")), len(words))
    parser = _parser()
    options, for_server = parser.parse_known_args(words[split:])
    if options.pyodide and words[0] != "site":
        parser.error(tr("--pyodide is only for 'site'"))
    try:
        match words[:split]:
            case ["tutorial", *folder] if len(folder) <= 1:
                return _tutorial(Path(*folder or ["pgm-course"]), options.copy_only, for_server)
            case ["page", file, *target] if len(target) <= 1 and not for_server:
                return _page(file, *target)
            case ["page", *_]:
                parser.error(tr("give 'page' one network file, and at most one name for the page"))
            case ["site", folder] if not for_server:
                return _site(Path(folder), options.pyodide)
            case ["site", *_]:
                parser.error(tr("give 'site' one folder, and no option but --pyodide"))
            case [*file] if len(file) <= 1:
                return _edit(file[0] if file else "", for_server)
    except (PGMError, OSError) as error:
        print(f"pgm-widgets: {error}", file=sys.stderr)
        return 1
    parser.error(tr("give one file, or 'tutorial' and one folder"))


def _parser() -> argparse.ArgumentParser:
    usage = [
        tr("pgm-widgets [FILE] [server options]"),
        tr("pgm-widgets tutorial [FOLDER] [--copy-only] [server options]"),
        tr("pgm-widgets page FILE [PAGE.html]"),
        tr("pgm-widgets site FOLDER [--pyodide FOLDER]"),
    ]
    about = tr(
        "Opens FILE, or a blank canvas, in an editor in the browser. A .pgm.json file is created "
        "if need be, and saved after every edit; other files are only read, and a table such as a "
        'CSV file opens as data. "tutorial" copies the course into FOLDER (pgm-course by default), '
        "keeps any files already there, and opens it in JupyterLab. "
        '"page" writes FILE as one HTML file that works with no Python. '
        '"site" builds the course as a static web site, which runs in the browser. '
        "Server options, such as "
        "--port=8890, --ip=ADDRESS or --no-browser, come last."
    )
    parser = argparse.ArgumentParser(
        "pgm-widgets", "\n       ".join(usage), about, allow_abbrev=False
    )
    parser.add_argument("--copy-only", action="store_true", help=tr("copy the course, and stop"))
    parser.add_argument(
        "--pyodide",
        type=Path,
        metavar="FOLDER",
        help=tr("put this copy of Pyodide in the site, so that it needs no internet"),
    )
    return parser


def _tutorial(folder: Path, copy_only: bool, for_server: list[str]) -> int:
    notebooks, copied = copy_course(folder)
    if kept := len(notebooks) - copied:
        print(
            tr_n(
                "Copied {count} notebook to {folder}, and kept your {kept}.",
                "Copied {count} notebooks to {folder}, and kept your {kept}.",
                copied,
                folder=folder,
                kept=kept,
            )
        )
    else:
        print(
            tr_n(
                "Copied {count} notebook to {folder}.",
                "Copied {count} notebooks to {folder}.",
                copied,
                folder=folder,
            )
        )
    if copy_only:
        return 0
    first = f"--LabApp.default_url=/lab/tree/{notebooks[0].name}"
    # In a container, root is often the only user. The server is still local, and needs its token.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    return _serve("jupyterlab", "jupyterlab", [first, *as_root, *for_server], folder, {})


def _page(file: str, target: str | None = None) -> int:
    path = target or Path(file).with_name(f"{stem_of(Path(file).name)}.html")
    save_page(load_document(file), path)
    print(tr("Saved {path}.", path=path))
    return 0


def _site(folder: Path, pyodide: Path | None) -> int:
    if lacking := build_site(folder, pyodide):
        print(
            tr(
                "This Pyodide has no {packages}. Cells that sample, read data or learn may fail.",
                packages=", ".join(lacking),
            )
        )
    print(tr("Built the site in {folder}. Put that folder on a web server.", folder=folder))
    return 0


def _edit(file: str, for_server: list[str]) -> int:
    if file and (Path(file).exists() or not file.lower().endswith(".pgm.json")):
        Editor(file).close()  # A bad file is reported here, not in a page.
    elif file:
        LinkedFile(file)  # So is a missing folder.
    if not file.lower().endswith(".json"):
        print(tr("Edits go to the recovery store. To keep them, use File > Download the model."))
    cell = {"cell_type": "code", "id": "editor", "source": EDITOR_CELL, "metadata": {}}
    notebook = {
        "cells": [cell | {"outputs": [], "execution_count": None}],
        "metadata": {"title": Path(file).name or "pgm_widgets"},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    settings = {
        "PGM_WIDGETS_FILE": file,
        "PGM_WIDGETS_FOLDER": os.getcwd(),
        "JPY_SESSION_NAME": f"pgm-widgets {Path(file).name}".strip(),  # Shown in Earlier work.
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "editor.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        # Without a token, anyone else on this machine could open the page.
        options = ["editor.ipynb", "--Voila.auto_token=True", *for_server]
        return _serve("voila", "pgm_widgets.editor_server", options, Path(folder), settings)


def _serve(
    needed: str, module: str, options: list[str], folder: Path, settings: dict[str, str]
) -> int:
    if importlib.util.find_spec(needed) is None:
        raise PGMError(
            say(
                "missing_package",
                "This needs {package}. Install it with: pip install {package}",
                package=needed,
            )
        )
    if not any(re.match(r"--(\w+\.)?ip(=|$)", option) for option in options):
        options = [*options, "--ip=127.0.0.1"]
    # Kernels are started as "python", which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | settings | {"PATH": path}
    with subprocess.Popen(
        [sys.executable, "-m", module, *options], cwd=folder, env=environment
    ) as server:
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        while True:
            # The server hears Ctrl+C too, and decides for itself whether to stop.
            with suppress(KeyboardInterrupt):
                return server.wait()


if __name__ == "__main__":
    sys.exit(main())
