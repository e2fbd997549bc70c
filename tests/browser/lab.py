"""A real JupyterLab on 127.0.0.1, driven through Chromium. Benchmarks use it too."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAB_OPTIONS = [
    "--expose-app-in-browser",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--KernelRestarter.time_to_dead=0.2",  # How often the server looks for a killed kernel.
    "--KernelManager.shutdown_wait_time=0.2",
]


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    candidates = [*map(shutil.which, names), playwright.chromium.executable_path]
    return next((path for path in candidates if path and Path(path).exists()), None)


@contextmanager
def chromium():
    """Yields None where there is no Chromium."""
    with sync_playwright() as playwright:
        path = find_chromium(playwright)
        yield path and playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, folder, port, package=ROOT):
    """Run a server with throwaway settings until the block ends."""
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    env = os.environ | {name: str(folder / f".{name}") for name in [*homes, "XDG_CONFIG_HOME"]}
    env |= {"PGM_WIDGETS_DATA": str(folder / ".data"), "PYTHONPATH": str(package)}
    env.pop("PGM_WIDGETS_EMBED", None)  # The chapters set it for the whole run. Users do not.
    settings = folder / ".JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (folder / ".server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while True:
                try:
                    socket.create_connection(("127.0.0.1", port), 1).close()
                    break
                except OSError:
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError((folder / ".server.log").read_text()) from None
                    time.sleep(0.1)
            yield
        finally:
            server.terminate()
            server.wait(30)


def server_options(port, token):
    return [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--ServerApp.port_retries=0",
        f"--IdentityProvider.token={token}",
    ]


def write_notebook(folder, *cells):
    """Write a notebook of these cells, with pgm_widgets as pw, and give its name."""
    sources = [f"import pgm_widgets as pw\n{cells[0]}", *cells[1:]]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    name = f"{secrets.token_hex(4)}.ipynb"
    nbformat.write(notebook, folder / name)
    return name


@contextmanager
def lab_server(folder, package=ROOT):
    """Yields the address and the token."""
    port, token = free_port(), secrets.token_hex(16)
    command = [sys.executable, "-m", "jupyterlab", *server_options(port, token), *LAB_OPTIONS]
    with serving(command, folder, port, package):
        yield f"http://127.0.0.1:{port}", token


@contextmanager
def jupyterlab(browser, folder, package=ROOT):
    with lab_server(folder, package) as (url, token):
        lab = Lab(browser, url, token, folder)
        yield lab
        lab.page.context.close()


class Lab:
    """One browser tab, in which notebooks are opened one after another."""

    def __init__(self, browser, url, token, folder, proxy=None):
        self.url, self.token, self.folder = url, token, folder
        context = browser.new_context(
            viewport={"width": 1280, "height": 1100}, has_touch=True, proxy=proxy
        )
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.set_default_timeout(30_000)
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error.stack or error)))
        self.page.goto(f"{url}/lab?token={token}", timeout=120_000)
        self._wait_for_app()
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def _wait_for_app(self):
        self.page.wait_for_function("window.jupyterapp", timeout=120_000)
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        self.page.wait_for_function("!document.getElementById('jupyterlab-splash')")

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)",
            [name, arguments],
        )

    def run(self, *cells):
        """Open a new notebook of these cells, with pgm_widgets as pw, and run it."""
        self.open(write_notebook(self.folder, *cells))
        self.run_all()
        return self.page.locator(".pgmw").first

    def open(self, name):
        self.path = self.folder / name
        self.command("docmanager:open", path=name)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(f"{_KERNEL}?.connectionStatus === 'connected'", timeout=90_000)
        self.python("None")

    def run_all(self):
        self.command("notebook:run-all-cells")
        failures = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert not [text for text in failures.all_inner_texts() if "Traceback" in text], (
            failures.all_inner_texts()
        )

    def python(self, expression, first=""):
        """Run statements, then give the value of an expression. Edits sent earlier come first."""
        self.page.wait_for_function("!document.querySelector('[data-working=true]')")
        wrapped = f"__import__('json').dumps({expression}, default=list).encode().hex()"
        reply = self.page.evaluate(
            f"""async ([code, value]) => (await {_KERNEL}.requestExecute(
                {{code, user_expressions: {{value}}, store_history: false}}).done).content""",
            [first, wrapped],
        )
        result = reply.get("user_expressions", {}).get("value", reply)
        assert result["status"] == "ok", result
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def execute(self, code):
        self.python("None", code)

    def start(self, code):
        """Start running code, without waiting for it."""
        self.page.evaluate(f"code => {{ {_KERNEL}.requestExecute({{code}}) }}", code)

    def cell_sources(self):
        return self.page.evaluate(
            "jupyterapp.shell.currentWidget.model.toJSON().cells.map(cell => cell.source)"
        )

    def saved_notebook(self):
        """The file on disk. The server writes it in place, so a read can meet half of a save."""
        for _ in range(100):
            with suppress(nbformat.reader.NotJSONError):
                return nbformat.read(self.path, 4)
            self.page.wait_for_timeout(20)
        return nbformat.read(self.path, 4)

    def reload(self):
        self.command("docmanager:save")
        self.page.wait_for_timeout(1200)  # JupyterLab stores its open tabs after a pause.
        self.page.reload()
        self._wait_for_app()
        self.wait_for_kernel()

    def reset(self):
        """Close every notebook and kernel, and empty the recovery store."""
        self.page.evaluate(
            """async () => {
                for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
                await jupyterapp.serviceManager.sessions.shutdownAll();
                // Closing during a save shows an error, which would keep the focus from then on.
                document.querySelector(".jp-Dialog-button")?.click();
            }"""
        )
        shutil.rmtree(self.folder / ".data", ignore_errors=True)
        self.page.mouse.move(0, 0)  # Or it would hover over whatever is drawn next.
        self.errors.clear()


class LiteLab(Lab):
    """JupyterLite, whose kernel ignores `user_expressions`, so values are printed instead."""

    def python(self, expression, first=""):
        code = f"{first}\nprint(__import__('json').dumps({expression}))"
        return json.loads(self.printed(code).splitlines()[-1])

    def printed(self, code):
        """Run a cell, and give what it prints, warnings included, and the text of its value."""
        self.page.wait_for_function("!document.querySelector('[data-working=true]')")
        reply, printed = self.page.evaluate(
            f"""async code => {{
                const future = {_KERNEL}.requestExecute({{code, store_history: false}});
                let printed = "";
                future.onIOPub = ({{header, content}}) => {{
                    if (header.msg_type === "stream") printed += content.text;
                    if (header.msg_type === "execute_result")
                        printed += content.data["text/plain"] ?? "";
                }};
                return [(await future.done).content, printed];
            }}""",
            code,
        )
        assert reply["status"] == "ok", reply
        return printed


_KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
