"""Saved pages in Chromium, opened from file:// with the network refused. Benchmarks use it too."""

from contextlib import contextmanager
from urllib.parse import quote

import pgm_widgets as pw


@contextmanager
def offline_tab(browser, **options):
    """Fails if a page asks for anything, breaks its own security policy, or throws."""
    context = browser.new_context(offline=True, **options)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))

    def note(request):
        if not (request.url.startswith("blob:") or request.is_navigation_request()):
            faults.append(request.url)

    context.on("request", note)
    try:
        yield tab
    finally:
        context.close()
    assert faults == []


def open_page(tab, model, path, fragment="", **options):
    pw.save_page(model, path, **options)
    tab.goto("about:blank")
    tab.goto(path.as_uri() + fragment)
    tab.locator(".pgmw-page").wait_for()
    return tab.locator(".pgmw-page")


def fragment_of(model, given, actions=()):
    """The address as the manual describes it."""
    parts = [f"do({quote(name)})={quote(state)}" for name, state in dict(actions).items()]
    for name, finding in given.items():
        if isinstance(finding, str):
            parts.append(f"{quote(name)}={quote(finding)}")
        else:
            pairs = zip(model.states(name), finding.values, strict=True)
            weights = ",".join(f"{quote(state)}:{weight!r}" for state, weight in pairs)
            parts.append(f"likelihood({quote(name)})={weights}")
    return "#" + ("&".join(parts) or "none")


def follow(tab, fragment):
    """Change the address, and wait until the page has answered and written it back."""
    tab.evaluate(
        """fragment => new Promise(done => {
            history.replaceState = (...details) => {
                History.prototype.replaceState.apply(history, details);
                setTimeout(done);
            };
            History.prototype.replaceState.call(history, null, "", fragment);
            dispatchEvent(new HashChangeEvent("hashchange"));
        })""",
        fragment,
    )
