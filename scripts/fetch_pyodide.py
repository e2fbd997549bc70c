"""Put together, in .pyodide, a small Pyodide for the test of the JupyterLite site.

The runtime comes from npm and the wheels from PyPI, in the versions of Pyodide's own lock file.
It has no pandas and no SciPy, so the test also shows that the editor needs neither.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from bundle_hook import ROOT, npm
from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

FOLDER = ROOT / ".pyodide" / PYODIDE_VERSION
WANTED = [
    *("ipython", "jedi", "micropip"),  # For the kernel.
    *("lazy-loader", "networkx", "numpy", "platformdirs", "tqdm", "typing-extensions"),
]
# Pyodide's networkx asks for these only to draw.
UNWANTED = {"matplotlib", "setuptools"}


def fetch(temporary: Path) -> Path:
    pack = npm("pack", "--silent", f"pyodide@{PYODIDE_VERSION}")
    subprocess.run(pack, cwd=temporary, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(next(temporary.glob("*.tgz"))) as archive:
        archive.extractall(temporary, filter="data")
    folder = temporary / "package"
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    (folder / "full-lock.json").write_text(json.dumps(lock))
    packages, waiting = {}, list(WANTED)
    while waiting:
        name = waiting.pop().replace("_", "-")
        package = packages[name] = lock["packages"][name]
        package["depends"] = [each for each in package["depends"] if each not in UNWANTED]
        waiting += package["depends"]
    # PyPI has NumPy for the browser only in later versions.
    pins = [n if n == "numpy" else f"{n}=={each['version']}" for n, each in packages.items()]
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    target = [f"--python-version={PYODIDE_PYTHON_VERSION}", f"--platform={platform}"]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    subprocess.run([*download, "--only-binary=:all:", *target, *pins], cwd=folder, check=True)
    for wheel in folder.glob("*.whl"):
        name, version, *_ = wheel.name.split("-")
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        packages[name.lower().replace("_", "-")].update(
            file_name=wheel.name, version=version, sha256=digest
        )
    (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": packages}))
    return folder


if not FOLDER.exists():
    FOLDER.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as temporary:
        shutil.move(fetch(Path(temporary)), FOLDER)
