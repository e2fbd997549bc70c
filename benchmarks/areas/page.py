"""A saved page in Chromium, from file:// with no network: its size, its opening and its clicks.

Opening is timed from the start of navigation to the end of the first frame with numbers, beside a
page with one line of text. A click is timed as in the editor's area, beside the time that Python
takes for the posteriors alone. Frames are watched meanwhile, to show whether the page froze.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page

import pgm_widgets as pw
from tests.browser.lab import chromium
from tests.browser.saved_pages import offline_tab

from ..timing import Folders, Row, median_seconds
from .editor import CLICKS, median

NETWORKS = ("asia", "alarm", "hepar2", "andes", "munin")
WATCH = """
window.opened = new Promise(done => {
    const look = () => requestAnimationFrame(() => document.querySelector("[aria-valuenow]")
        ? setTimeout(() => done(performance.now())) : look());
    look();
});
window.freezes = [];
new PerformanceObserver(list => freezes.push(...list.getEntries().map(task => task.duration)))
    .observe({ type: "longtask" });
"""
UNCERTAIN_BARS = """bars => bars
    .filter(bar => bar.ariaValueNow > 0.01 && bar.ariaValueNow < 0.99)
    .slice(0, 10).map(bar => [bar.closest("[data-node]").dataset.node, bar.dataset.state])"""


def rows(folders: Folders) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if browser is None:
            raise SystemExit("This benchmark needs Chromium.")
        path, plain = Path(folder, "page.html"), Path(folder, "plain.html")
        plain.write_text("<!doctype html><p aria-valuenow=1>Text")
        with offline_tab(browser) as tab:
            tab.add_init_script(WATCH)
            for name in NETWORKS:
                model = pw.load(folders.networks / f"{name}.bif.gz")
                seconds = median_seconds(partial(pw.save_page, model, path), least=1)
                yield Row(
                    "Save a page", name, seconds, remark=f"{path.stat().st_size / 1e3:.0f} KB"
                )
                peer = opening(tab, plain)
                yield Row("Open a page", name, opening(tab, path), peer, "a line of text")
                yield clicks(tab, model, name)


def opening(tab: Page, path: Path) -> float:
    times = []
    for _ in range(5):
        tab.goto("about:blank")
        tab.goto(path.as_uri())
        times.append(tab.evaluate("opened"))
    return median(times)


def clicks(tab: Page, model: pw.BayesNet, name: str) -> Row:
    findings = tab.eval_on_selector_all("[data-state]", UNCERTAIN_BARS)
    bars = [f'[data-node="{node}"] [data-state="{state}"]' for node, state in findings]
    tab.evaluate("freezes.length = 0")
    ours = median(tab.evaluate(CLICKS, [bars, ".pgmw-world"]))
    freeze = tab.evaluate("Math.max(0, ...freezes)")
    evidence = cycle(findings)
    peer = median_seconds(lambda: model.marginals(dict([next(evidence)])))
    remark = f"longest task {freeze:.0f} ms" if freeze else "no task over 50 ms"
    return Row("Click to all bars", name, ours, peer, "Python, with no drawing", remark)
