"""Chinese typed by an input method, whose Enter and Escape are not the editor's."""

from playwright.sync_api import expect

from tests.browser.gestures import bar, button, card, equation, expect_bar, select


class InputMethod:
    """Sends Chromium what a system's input method does, so the page gets real events."""

    def __init__(self, page):
        self.session = page.context.new_cdp_session(page)

    def compose(self, text):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        self.session.send("Input.imeSetComposition", {"text": text, **caret})

    def confirm(self, text):
        self._key("rawKeyDown", "Enter")
        self.session.send("Input.insertText", {"text": text})
        self._key("keyUp", "Enter")

    def cancel(self):
        self._key("rawKeyDown", "Escape")
        self.compose("")
        self._key("keyUp", "Escape")

    def _key(self, kind, key):
        # 229 is the code of any key that an input method takes.
        event = {"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": 229}
        self.session.send("Input.dispatchKeyEvent", event)

    def write(self, field, pinyin, text):
        """Begin wrongly and cancel, then pick a candidate. The field must stay open throughout."""
        expect(field).to_be_focused()
        self.compose("cuo")
        self.cancel()
        expect(field).to_be_focused()
        self.compose(pinyin)
        self.compose(text)
        self.confirm(text)
        expect(field).to_be_focused()


def test_only_a_second_enter_commits_a_name_a_state_a_search_or_an_equation(lab):
    widget = lab.run("ed = pw.Editor(pw.BayesNet('Hose -> Wet')); ed")
    method = InputMethod(lab.page)

    button(widget, "Node").click()
    field = widget.get_by_label("Name of the new node")
    method.write(field, "xia yu", "下雨")
    assert lab.python("ed.model.variables") == ["Hose", "Wet"]
    lab.page.keyboard.press("Enter")
    card(widget, "下雨").wait_for()

    select(widget, "Hose")
    field = widget.get_by_label("Find a node")
    field.click()
    method.write(field, "xia", "下")
    expect(widget.get_by_role("listbox").get_by_role("option")).to_have_text(["下雨"])
    expect(card(widget, "下雨")).not_to_have_attribute("data-selected", "true")
    lab.page.keyboard.press("Enter")
    expect(card(widget, "下雨")).to_have_attribute("data-selected", "true")

    field = equation(widget, "Wet")
    widget.get_by_label("Form of the table").select_option("equation")
    field.fill("Hose or ")
    method.write(field, "xia yu", "下雨")
    expect(field).to_have_value("Hose or 下雨")
    assert lab.python("ed.model.parents('Wet')") == ["Hose"]
    lab.page.keyboard.press("Enter")
    expect_bar(widget, "Wet", "yes", 0.75)

    select(widget, "Hose")
    field = widget.get_by_label("State 1")
    field.fill("")
    method.write(field, "kai", "开")
    assert lab.python("ed.model.states('Hose')") == ["yes", "no"]
    lab.page.keyboard.press("Enter")
    expect(bar(widget, "Hose", "开")).to_be_visible()
