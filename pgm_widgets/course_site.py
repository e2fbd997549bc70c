"""The course as a static JupyterLite site, in which Python runs in the reader's browser.

JupyterLite's own builder does the work. It is given the notebooks, and wheels that are packed from
what is installed here. So it needs no network, and the widgets' two halves have the same versions.
"""

import base64
import csv
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from .core.errors import PGMError
from .core.messages import say
from .course.notebooks import copy_course
from .workspace.built import built_file

BUILDERS = ("jupyterlite-core", "jupyterlite-pyodide-kernel", "jupyter-server")
BUNDLED = (
    *("anywidget", "comm", "ipywidgets", "jupyterlab-widgets", "psygnal"),
    *("chardet", "defusedxml", "et-xmlfile", "openpyxl"),
)
"""The dependencies that Pyodide does not have. All can run as plain Python."""
FOR_DATA = ("joblib", "narwhals", "pandas", "pillow", "pyarrow", "scipy", "tqdm")
"""The dependencies that drawing, exact inference and explanation can do without."""
MARK = ".pgm-widgets-site"
"""A file with the digest of each file that was built. Nothing else is ever deleted."""

_EXTENSIONS = ("anywidget", "jupyterlab-widgets", "jupyterlite-pyodide-kernel")
_INSTALL = "%pip install -q pgm-widgets"  # verbatim
_WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"  # verbatim


def build_site(folder: Path, pyodide: Path | None = None) -> list[str]:
    """Build the site, and name the packages of `FOR_DATA` that its Pyodide lacks.

    Args:
        folder: A new or empty folder, or one that holds an earlier site.
        pyodide: A folder with Pyodide, to be served from the site and not from the internet.
    """
    folder = folder.resolve()
    _earlier_files(folder)  # To refuse before the work is done.
    _check_builders()
    lacking = [] if pyodide is None else _lacking(pyodide)
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary)
        _write_notebooks(source / "files")
        _write_wheels(source / "pypi", lacking)
        if pyodide is not None:
            shutil.copytree(pyodide, source / "static" / "pyodide")
        built = _run_builder(source, is_offline=pyodide is not None)
        (built / ".nojekyll").touch()  # Or GitHub Pages leaves out names that start with "_".
        _replace_site(folder, built)
    return lacking


def _replace_site(folder: Path, built: Path) -> None:
    """Other files in the folder, such as .git or CNAME, stay."""
    earlier, digests = _earlier_files(folder), {n: _digest(built / n) for n in _files_in(built)}
    for name in digests:
        if name not in earlier and os.path.lexists(folder / name):
            raise _folder_in_use(folder, name)
    for name in earlier:
        (folder / name).unlink()
    folder.mkdir(parents=True, exist_ok=True)
    # First, so that an interrupted copy can be replaced.
    (folder / MARK).write_text(json.dumps(digests), encoding="utf-8")
    for name in digests:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _earlier_files(folder: Path) -> set[str]:
    """The files of an earlier site. Refuses if one was changed, or the folder is not a site."""
    try:
        digests = dict(json.loads((folder / MARK).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        if folder.exists() and (names := sorted(os.listdir(folder))):
            raise _folder_in_use(folder, names[0]) from None
        return set()
    earlier = digests.keys() & _files_in(folder)
    for name in sorted(earlier):
        if (folder / name).is_symlink() or _digest(folder / name) != digests[name]:
            raise PGMError(
                say(
                    "site_changed",
                    "{name} in {folder} has been changed, and a new site would replace it. "
                    "Move it away, or choose a new folder.",
                    folder=str(folder),
                    name=name,
                )
            )
    return earlier


def _folder_in_use(folder: Path, name: str) -> PGMError:
    return PGMError(
        say(
            "folder_in_use",
            "{folder} holds {name}, which this command did not make. "
            "Move it away, or choose a new folder.",
            folder=str(folder),
            name=name,
        )
    )


def _check_builders() -> None:
    try:
        for name in (*BUILDERS, *BUNDLED):
            metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise PGMError(
            say(
                "missing_package",
                "This needs {package}. Install it with: pip install {extra}",
                package=name,
                extra='"pgm-widgets[site]"',
            )
        ) from None


def _lacking(pyodide: Path) -> list[str]:
    """The packages of `FOR_DATA` that are not in this Pyodide. One that cannot run is refused."""
    lock = pyodide / "pyodide-lock.json"
    needed = [pyodide / "pyodide.mjs", lock]
    packages = json.loads(lock.read_bytes())["packages"] if lock.is_file() else {}
    files = {name: pyodide / package["file_name"] for name, package in packages.items()}
    needed += [files.get(name, pyodide / name) for name in ("micropip", "ipython", "numpy")]
    if absent := [path for path in needed if not path.is_file()]:
        raise PGMError(
            say(
                "not_pyodide",
                "{folder} has no {name}. Give the folder of Pyodide's full distribution.",
                folder=str(pyodide),
                name=absent[0].name,
            )
        )
    return [name for name in FOR_DATA if name not in files or not files[name].is_file()]


def _write_notebooks(folder: Path) -> None:
    """The course, with a first cell that installs this package in the browser."""
    cell = {"cell_type": "code", "id": "install", "source": _INSTALL, "metadata": {}}
    for path in copy_course(folder)[0]:
        notebook = json.loads(path.read_bytes())
        cells = notebook["cells"]
        if code := [at for at, each in enumerate(cells) if each["cell_type"] == "code"]:
            cells.insert(code[0], cell | {"outputs": [], "execution_count": None})
        kernel = {"name": "python", "display_name": "Python", "language": "python"}  # verbatim
        notebook["metadata"]["kernelspec"] = kernel
        path.write_text(json.dumps(notebook), encoding="utf-8")


def _write_wheels(folder: Path, lacking: list[str]) -> None:
    folder.mkdir()
    for name in BUNDLED:
        installed = metadata.distribution(name)
        paths = (path for path in installed.files or () if path.parts[0] != "..")
        files = {path.as_posix(): Path(path.locate()) for path in paths}
        _write_wheel(folder, installed, files, [])
    # A clone's record lists no modules, so this package's are taken from where it runs.
    own, package = metadata.distribution("pgm-widgets"), Path(__file__).resolve().parent
    built_file("editor.js")  # A clone may not have built it.
    files = {
        f"{package.name}/{name}": package / name
        for name in _files_in(package)
        if not name.startswith("course_notebooks/")
    }
    licences = (path for path in own.files or () if "licenses" in path.parts)
    files |= {path.as_posix(): Path(path.locate()) for path in licences}
    _write_wheel(folder, own, files, lacking)


def _write_wheel(
    folder: Path, installed: metadata.Distribution, files: dict[str, Path], without: Iterable[str]
) -> None:
    """Pack files as a wheel of plain Python, which does not ask for the packages `without`."""
    stem = f"{re.sub(r'[-.]', '_', installed.name).lower()}-{installed.version}"
    contents = {
        name: path.read_bytes()
        for name, path in files.items()
        if path.suffix not in (".pyc", ".so", ".pyd")
        if ".dist-info/" not in name or "licen" in name.lower()
    }
    about = installed.read_text("METADATA") or ""
    for name in without:
        about = re.sub(rf"(?m)^Requires-Dist: {name}(?![\w.-]).*\n", "", about)
    contents[f"{stem}.dist-info/METADATA"] = about.encode()
    contents[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record_name, record = f"{stem}.dist-info/RECORD", io.StringIO()
    rows = csv.writer(record)
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in contents.items():
            wheel.writestr(name, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            rows.writerow([name, f"sha256={digest}", len(data)])
        rows.writerow([record_name, "", ""])
        wheel.writestr(record_name, record.getvalue())


def _extension_folder(name: str) -> str:
    """Where a package keeps its JupyterLab extension."""
    files = metadata.distribution(name).files or ()
    found = (
        path for path in files if "labextensions" in path.parts and path.name == "package.json"
    )
    return str(Path(min(found, key=lambda path: len(path.parts)).locate()).resolve().parent)


def _run_builder(source: Path, is_offline: bool) -> Path:
    build = {
        "apps": ["lab"],
        "no_sourcemaps": True,
        "output_dir": "built",
        # Other extensions that are installed here may need a server.
        "ignore_sys_prefix": ["federated_extensions"],
        "federated_extensions": list(map(_extension_folder, _EXTENSIONS)),
    }
    kernel = {"@jupyterlite/pyodide-kernel-extension:kernel": {"disablePyPIFallback": is_offline}}
    settings = {
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
        "jupyter-lite.json": {"jupyter-config-data": {"litePluginSettings": kernel}},
    }
    for name, values in settings.items():
        (source / name).write_text(json.dumps(values), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=source, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise PGMError(
            say(
                "site_not_built",
                "JupyterLite could not build the site. It said: {output}",
                output=(done.stdout + done.stderr)[-2000:],
            )
        )
    return source / "built"
