"""One sitting at the editor, in JupyterLab in Firefox and in WebKit."""

from contextlib import suppress

import numpy as np
import pytest
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.lab import lab_server, write_notebook
from tests.browser.webdriver import DrivenLab, firefox, mouse, program, screen, webkit


@pytest.fixture(params=[firefox, webkit])
def user(request, tmp_path, monkeypatch):
    program("xdotool")  # Skip before anything starts.
    (tmp_path / "browser").mkdir()
    browser = request.param(tmp_path / "browser")
    with screen() as display:
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)  # Or a window opens on the desktop.
        monkeypatch.setenv("GDK_BACKEND", "x11")
        with lab_server(tmp_path) as (url, token), browser as driver:
            yield User(driver, DrivenLab(driver, url, token, tmp_path))


class User:
    def __init__(self, driver, lab):
        self.driver, self.lab = driver, lab

    def eventually(self, read, expected):
        with suppress(TimeoutException):
            WebDriverWait(self.driver, 20, 0.05).until(lambda _: read() == expected)
        assert read() == expected

    def find(self, selector):
        wait = WebDriverWait(self.driver, 30, 0.05)
        return wait.until(lambda _: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def at(self, selector, across=0.5, down=0.5):
        """Begin a gesture at a point of an element."""
        return self.move(ActionChains(self.driver, duration=0), selector, across, down)

    def move(self, gesture, selector, across=0.5, down=0.5):
        element = self.find(selector)
        size = element.size
        offset = round((across - 0.5) * size["width"]), round((down - 0.5) * size["height"])
        return gesture.move_to_element_with_offset(element, *offset)

    def drag(self, start, *end):
        self.move(start.click_and_hold().move_by_offset(6, 0), *end).release().perform()

    def drag_and_drop(self, start, end):
        """WebDriver's own pointer cannot finish an HTML drag, so this moves the display's."""
        page = self.lab.page
        page.evaluate("addEventListener('mousemove', e => { window.pointerAt = e }, true)")
        mouse("mousemove", 600, 600, "sleep", 0.1, "mousemove", 601, 601)
        page.wait_for_function("window.pointerAt")
        left, top = page.evaluate(
            "[pointerAt.screenX - pointerAt.x, pointerAt.screenY - pointerAt.y]"
        )
        boxes = [self.find(selector).rect for selector in (start, end)]
        ends = [(left + b["x"] + b["width"] / 2, top + b["y"] + b["height"] / 2) for b in boxes]
        path = np.linspace(*ends, 10).round().astype(int)
        mouse("mousemove", *path[0], "sleep", 0.1, "mousedown", 1)
        for place in path[1:]:
            mouse("mousemove", *place, "sleep", 0.05)
        page.evaluate("addEventListener('dragover', e => { window.draggedOver = e.target }, true)")

        def is_over_the_end():
            mouse("mousemove", *path[-1] + 1, "sleep", 0.05, "mousemove", *path[-1], "sleep", 0.05)
            return page.evaluate("end => window.draggedOver?.matches(end)", end)

        self.eventually(is_over_the_end, True)
        mouse("mouseup", 1)

    def press(self, title):
        path = f"//*[contains(@class, 'pgmw')]//button[normalize-space()='{title}']"
        WebDriverWait(self.driver, 20, 0.05).until(lambda d: d.find_element(By.XPATH, path)).click()

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def control(self, key):
        held = ActionChains(self.driver).key_down(Keys.CONTROL)
        held.send_keys(key).key_up(Keys.CONTROL).perform()

    def read(self, selector, name):
        return self.lab.page.evaluate(
            "([selector, name]) => [...document.querySelectorAll(selector)].map(e => e[name])",
            [selector, name],
        )

    def expect_bar(self, name, probability, tolerance=5e-5):
        self.eventually(
            lambda: [float(value or "nan") for value in self.read(bar(name), "ariaValueNow")],
            pytest.approx([probability], abs=tolerance),
        )


def bar(name):
    return f"[data-node={name}] [data-state=yes]"


def test_a_network_is_drawn_filled_in_and_asked(user):
    lab = user.lab
    lab.open(write_notebook(lab.folder, "ed = pw.Editor(pw.BayesNet('Cloudy -> Rain')); ed"))
    lab.command("notebook:run-all-cells")

    # Draw a node and an edge.
    user.find("[data-node=Rain]")
    user.at(".pgmw-canvas", 0.8, 0.6).double_click().perform()
    user.find("[aria-label='Name of the new node']:focus")
    user.type("Wet", Keys.ENTER)
    user.find("[data-node=Wet]")
    user.drag(user.at("[data-node=Rain] .pgmw-handle"), "[data-node=Wet]")
    user.eventually(lambda: lab.python("ed.model.parents('Wet')"), ["Rain"])

    # Type a table, and paste it into another.
    user.at("[data-node=Wet] .pgmw-card-head", 0.1).click().perform()
    user.at("[aria-label='Table of Wet'] [data-cell='0,0']", down=0.3).click().perform()
    user.type("0.9", Keys.ENTER, "0.2", Keys.ENTER)
    user.expect_bar("Wet", 0.55)
    user.control("a")
    user.control("c")
    user.at("[data-node=Rain] .pgmw-card-head", 0.1).click().perform()
    user.at("[aria-label='Table of Rain'] [data-cell='0,0']", down=0.3).click().perform()
    user.control("v")
    user.expect_bar("Rain", 0.55)

    # Click and drag evidence.
    user.at(bar("Wet")).click().perform()
    user.expect_bar("Rain", 0.55 * 0.9 / (0.55 * 0.9 + 0.45 * 0.2))
    assert lab.python("ed.evidence") == {"Wet": "yes"}
    user.drag(user.at(bar("Cloudy"), 0.6), bar("Cloudy"), 0.25)
    user.expect_bar("Cloudy", 0.25, tolerance=0.03)
    user.eventually(lambda: lab.python("'Cloudy' in ed.evidence"), True)
    user.expect_bar("Rain", lab.python("ed.posteriors['Rain']['yes']"))

    # Reorder an elimination.
    lab.execute("ed.evidence = {}")
    user.press("Explain")
    user.press("Variable elimination")
    chips = ".pgmw-order button"
    user.eventually(lambda: len(user.read(chips, "textContent")), 2)
    order = user.read(chips, "textContent")
    user.drag_and_drop(f"{chips}:last-child", f"{chips}:first-child")
    user.eventually(lambda: user.read(chips, "textContent"), order[::-1])
    assert user.read(".pgmw [role=alert]", "textContent") == []
    assert len(lab.cell_sources()) == 1
