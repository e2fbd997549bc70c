"""Copying the notebooks of the course."""

from contextlib import suppress
from pathlib import Path


def copy_course(folder: Path) -> tuple[list[Path], int]:
    """Copy the notebooks that are not there yet. Returns all of them, and how many were new."""
    package = Path(__file__).resolve().parents[1]
    source = package / "course_notebooks"  # In a clone, they lie beside the package instead.
    source = source if source.is_dir() else package.parent / "notebooks"
    folder.mkdir(parents=True, exist_ok=True)
    notebooks, copied = sorted(source.glob("*.ipynb")), 0
    for notebook in notebooks:
        with suppress(FileExistsError), (folder / notebook.name).open("xb") as copy:
            copy.write(notebook.read_bytes())
            copied += 1
    return [folder / notebook.name for notebook in notebooks], copied
