"""Firefox and WebKit as Debian builds them, which Selenium can drive and Playwright cannot."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.lab import Lab, free_port, serving


def program(name):
    """Skips the test where this is not installed. scripts/test.py puts geckodriver in .venv."""
    folders = [str(Path(sys.prefix, "geckodriver", "bin")), *os.get_exec_path()]
    path = shutil.which(name, path=os.pathsep.join(folders))
    return path or pytest.skip(f"{name} is not installed; on Debian, scripts/test.py installs it")


@contextmanager
def screen():
    """An X display that nobody sees. Yields its name."""
    command = [
        program("Xvfb"),
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1280x1200x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def mouse(*words):
    """Work the pointer of the display that DISPLAY names."""
    subprocess.run([program("xdotool"), *map(str, words)], check=True)


@contextmanager
def driving(command, options, folder):
    port = free_port()
    with (
        serving([*command, "--host=127.0.0.1", f"--port={port}"], folder, port),
        webdriver.Remote(f"http://127.0.0.1:{port}", options=options) as driver,
    ):
        driver.set_window_rect(0, 0, 1280, 1200)
        driver.set_script_timeout(120)
        yield driver


def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    return driving([program("geckodriver"), "--websocket-port=0"], options, folder)


def webkit(folder):
    return driving([program("WebKitWebDriver")], webdriver.WebKitGTKOptions(), folder)


class Page:
    """The two methods of Playwright's page by which a Lab reaches its kernel."""

    def __init__(self, driver):
        self.driver = driver

    def evaluate(self, source, argument=None):
        return self.driver.execute_script(
            f"const value = ({source}); "
            "return typeof value === 'function' ? value(arguments[0]) : value",
            argument,
        )

    def wait_for_function(self, source, timeout=30_000):
        wait = WebDriverWait(self.driver, timeout / 1000, 0.05)
        wait.until(lambda _: self.evaluate(f"!!({source})"), source)


class DrivenLab(Lab):
    """JupyterLab in a browser that Selenium drives."""

    def __init__(self, driver, url, token, folder):
        self.page, self.folder = Page(driver), folder
        driver.get(f"{url}/lab?token={token}")
        self._wait_for_app()
        self.page.evaluate("jupyterapp.shell.collapseLeft()")
