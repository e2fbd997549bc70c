"""What a user does in the editor, and reads from it."""

import json

import pytest

BLOCK = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)\nos.remove('go')"
PIXEL = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"


def release_kernel(lab):
    (lab.folder / "go").touch()


def card(widget, name):
    return widget.locator(f"[data-node={json.dumps(name, ensure_ascii=False)}]")


def bar(widget, name, state):
    return card(widget, name).locator(f"[data-state={json.dumps(state, ensure_ascii=False)}]")


def button(widget, name):
    return widget.get_by_role("button", name=name, exact=True)


def point(locator, across=0.5, down=0.5):
    locator.wait_for()
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(page, start, end, release=True):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    if release:
        page.mouse.up()


def select(widget, name):
    card(widget, name).locator(".pgmw-card-head").click(position={"x": 14, "y": 6})
    widget.get_by_role("grid", name=f"Table of {name}").wait_for()


def equation(widget, name):
    card(widget, name).locator(".pgmw-card-head").click(position={"x": 60, "y": 6})
    return widget.get_by_label(f"Equation of {name}")


def open_panel(widget, title, wait=True):
    button(widget, "Explain").click()
    button(widget.locator(".pgmw-popover"), title).click()
    panel = widget.get_by_role("complementary", name=title)
    if wait:
        panel.wait_for()
        panel.locator("[data-loading]").wait_for(state="detached")
    return panel


def cell(widget, row, column):
    return widget.locator(f"[data-cell='{row},{column}']")


def type_cells(widget, row, column, *texts, key="Enter"):
    cell(widget, row, column).click(position={"x": 30, "y": 8})
    for text in texts:
        widget.page.keyboard.type(text)
        widget.page.keyboard.press(key)


def eventually(page, read, expected, seconds=20):
    for _ in range(int(seconds / 0.05)):
        if read() == expected:
            return
        page.wait_for_timeout(50)
    assert read() == expected


def shown(widget, name, state):
    value = bar(widget, name, state).get_attribute("aria-valuenow")
    return value and float(value)


def expect_bar(widget, name, state, probability, tolerance=5e-5):
    expected = probability and pytest.approx(probability, abs=tolerance)
    eventually(widget.page, lambda: shown(widget, name, state), expected)


def all_shown(widget):
    """Every bar in the page, as [node, state, probability]."""
    return widget.evaluate(
        """root => [...root.querySelectorAll("[data-node] [data-state]")].map(bar => [
            bar.closest("[data-node]").dataset.node, bar.dataset.state, +bar.ariaValueNow])"""
    )


def drop_file(widget, name, data):
    transfer = widget.page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [name, list(data)],
    )
    widget.locator(".pgmw-canvas").dispatch_event("drop", {"dataTransfer": transfer})
