"""Set everything up and run every test: Vitest, pytest, the notebooks, and a real JupyterLab."""

import os
import shutil
import subprocess
import sys

from bundle_hook import npm
from environment import PYTHON, ROOT, VENV, prepare

FIND_CHROMIUM = """
from playwright.sync_api import sync_playwright
from tests.browser.lab import find_chromium
with sync_playwright() as playwright:
    raise SystemExit(find_chromium(playwright) is None)
"""
DEBIAN_PROGRAMS = {
    "firefox-esr": "firefox-esr",
    "WebKitWebDriver": "webkit2gtk-driver",
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
}


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def install_from_debian(*packages: str) -> bool:
    if not shutil.which("apt-get"):
        return False
    apt = ["apt-get", "-qq", "-y"] if os.geteuid() == 0 else ["sudo", "-n", "apt-get", "-qq", "-y"]
    return (
        shutil.which(apt[0]) is not None
        and succeeds(*apt, "update")
        and succeeds(*apt, "install", "--no-install-recommends", *packages, "fonts-dejavu-core")
    )


def provide_chromium() -> bool:
    attempts = [
        lambda: True,
        lambda: install_from_debian("chromium"),
        lambda: succeeds(PYTHON, "-m", "playwright", "install", "chromium"),
    ]
    return any(attempt() and succeeds(PYTHON, "-c", FIND_CHROMIUM) for attempt in attempts)


def provide_other_browsers() -> None:
    """Firefox and WebKit. A test whose programs are missing skips, and says so."""
    missing = [package for name, package in DEBIAN_PROGRAMS.items() if not shutil.which(name)]
    if missing:
        install_from_debian(*missing)
    folder = VENV / "geckodriver"  # Debian does not have it.
    has_driver = shutil.which("geckodriver") or (folder / "bin/geckodriver").exists()
    if shutil.which("firefox-esr") and shutil.which("micromamba") and not has_driver:
        channel = ["--override-channels", "--channel=conda-forge"]
        succeeds("micromamba", "create", "-qy", f"--prefix={folder}", *channel, "geckodriver")


def main() -> bool:
    prepare("test")
    has_browser = provide_chromium()
    provide_other_browsers()
    succeeds(PYTHON, "scripts/fetch_pyodide.py")  # If this fails, the test of the site says so.
    pytest = [PYTHON, "-m", "pytest", "-q", "-rs", "--numprocesses=2", "--dist=loadfile"]
    results = [
        succeeds(*npm("test")),
        succeeds(
            *pytest,
            "--nbval",
            "--doctest-modules",
            "tests",
            "notebooks",
            "pgm_widgets",
            *sys.argv[1:],
        ),
    ]
    if not has_browser:
        print(f"\n{'!' * 72}\nBROWSER TESTS WERE SKIPPED: no Chromium could be had.\n{'!' * 72}")
    return all(results) and (has_browser or not os.environ.get("CI"))


sys.exit(0 if main() else 1)
