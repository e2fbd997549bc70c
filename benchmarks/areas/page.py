"""A saved page in Chromium, from file:// with no network: its size, its opening and its clicks.

Opening is timed from the start of navigation to the end of the first frame with numbers, and a
click as in the editor's area. The peer is a page with one line of text, which is the browser's own
share. Long tasks are watched meanwhile, to show whether the page froze.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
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


PLAIN = "<!doctype html><p aria-valuenow=1 onpointerdown='this.ariaValueNow++'>Text"
PEER = "plain HTML"


def rows(folders: Folders) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if browser is None:
            raise SystemExit("This benchmark needs Chromium.")
        path, plain = Path(folder, "page.html"), Path(folder, "plain.html")
        plain.write_text(PLAIN)
        with offline_tab(browser) as tab:
            tab.add_init_script(WATCH)
            for name in NETWORKS:
                model = pw.load(folders.networks / f"{name}.bif.gz")
                saving = median_seconds(partial(pw.save_page, model, path), least=1)
                yield Row("Save a page", name, saving, remark=f"{path.stat().st_size / 1e3:.0f} KB")
                opened = opening(tab, plain)
                clicked = median(tab.evaluate(CLICKS, [["p"], "p"]))
                yield Row("Open a page", name, opening(tab, path), opened, PEER)
                seconds, remark = clicks(tab)
                yield Row("Click to all bars", name, seconds, clicked, PEER, remark)


def opening(tab: Page, path: Path) -> float:
    times = []
    for _ in range(5):
        tab.goto("about:blank")
        tab.goto(path.as_uri())
        times.append(tab.evaluate("opened"))
    return median(times)


def clicks(tab: Page) -> tuple[float, str]:
    findings = tab.eval_on_selector_all("[data-state]", UNCERTAIN_BARS)
    bars = [f'[data-node="{node}"] [data-state="{state}"]' for node, state in findings]
    tab.evaluate("freezes.length = 0")
    # The main thread's own time does not depend on what else the machine is doing.
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = tab.evaluate(CLICKS, [bars, ".pgmw-world"])
    used = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    freeze = tab.evaluate("Math.max(0, ...freezes)")
    longest = f"longest task {freeze:.0f} ms" if freeze else "no task over 50 ms"
    return median(
        times
    ), f"main thread {1000 * used['TaskDuration'] / len(times):.0f} ms; {longest}"
