"""The base of every widget: channels down, requests up, and a preview for saved notebooks.

Down, state travels in traits that only Python writes, so a page reload restores the view. Up,
the page sends numbered requests (see requests.py), and gets `{client, id}` back with a `result`
or an `error`. Bytes at the top level of either travel as binary buffers.

The shapes of both are declared as workspace/protocol.py describes.
"""

import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypedDict

import anywidget
import numpy as np
import traitlets

from ...core.errors import PGMError
from ...document.answers import in_words
from ...workspace.built import built_file
from ...workspace.operations import Operations
from ...workspace.protocol import Declared
from ...workspace.storage.storage import SaveWarning
from .pacing import PACER
from .page_code import page_code
from .preview import Preview, PreviewContent, PreviewOutput, follow_cells
from .pyodide import for_page, from_page
from .requests import Reply, ReplyMessage, Request, RequestLog, read_request

_sent_digests: set[str] = set()


def _channel() -> Any:
    """A trait for `publish`. The page knows the trait `_answers` as the channel "answers"."""
    return traitlets.Any(None).tag(sync=True, echo_update=False, is_channel=True)


class Mirrored(traitlets.Any):
    """A public trait whose value the widget holds, so that `mirror` can set several at once."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._mirrored.get(self.name, self.default_value)

    def set(self, obj: Any, value: Any) -> None:
        obj.mirror({self.name: value})


def _differs(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        return not np.array_equal(old, new)
    return old is not new and bool(old != new)


def _notices(caught: list[warnings.WarningMessage]) -> list[str]:
    """A request's warnings, for the page. A failed save has a banner there, so it warns Python."""
    notices = []
    for warning in caught:
        if issubclass(warning.category, SaveWarning):
            warnings.warn(warning.message, stacklevel=1)
        elif issubclass(warning.category, UserWarning):
            notices.append(str(warning.message))
    return notices


def opening_traits(channels: Declared) -> dict[str, Any]:
    """Arguments for a widget's constructor, with which it opens with these channels set."""
    return {f"_{name}": value for name, value in channels.items()}


class View(anywidget.AnyWidget):
    """A widget whose state only Python writes. A subclass publishes channels and answers."""

    entry: ClassVar[str]
    """The widget's module in js/entries."""

    operations: ClassVar[Operations] = Operations()
    """Subclasses make their own, and decorate with it the methods that the page may call."""

    channels: ClassVar[type[Declared]]
    """A TypedDict with a key for each channel. Each gets a trait, as do those of the bases."""

    preview_follows_theme: ClassVar[bool] = False
    """Whether a dark theme inverts the preview's PNG, as it must not where the shades are data."""

    _embed_page: Callable[[], str | None] | None = None
    """A method, in a widget that an exported notebook shows as a live page."""

    _code = _channel()
    _code_digest = _channel()
    _serial = _channel()  # Counts updates, so that a page can tell when it has missed one.
    _preview_token = _channel()
    # Written by the page, and never read: it makes marimo re-run cells.
    _last_edit = _channel().tag(is_channel=False)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in cls.channels.__annotations__ if "channels" in vars(cls) else ():
            trait = _channel()
            setattr(cls, f"_{name}", trait)
            trait.class_init(cls, f"_{name}")

    def __init__(self, **traits: Any) -> None:
        self._esm = built_file("loader.js")
        code = self._page_code = page_code(self.entry)
        self._mirrored: dict[str, Any] = {}
        self._requests = RequestLog()
        self._sending = threading.Lock()
        self._unsent: set[str] = set()
        self._published: set[str] = set()
        self._preview = Preview(self.draw_preview, self.preview_follows_theme, self._embed_page)
        # nbconvert saves the state that a widget opens with, so only the first opens with the code.
        super().__init__(
            _code=None if code.digest in _sent_digests else code.parts,
            _code_digest=code.digest,
            _serial=[0, True],
            _preview_token=self._preview.token,
            **traits,
        )
        _sent_digests.add(code.digest)
        self._code = code.parts  # For a page that asks for the whole state.
        self.on_msg(self._receive)
        follow_cells()

    def draw_preview(self) -> PreviewContent:
        """What a reader without a kernel sees: a PNG with its width, or HTML."""
        raise NotImplementedError

    def publish(self, channels: Declared) -> None:
        """Send some of the widget's `channels` to the page in one message."""
        with self._sending:  # The pacer's timer flushes on a thread of its own.
            for name, value in channels.items():
                if getattr(self, f"_{name}") != value:
                    setattr(self, f"_{name}", value)
                    self._unsent.add(f"_{name}")
        if self._unsent:
            self._preview.outdate()
            PACER.submit(self._flush)

    def notify_change(self, change: Any) -> None:
        """A channel is not sent when it is set, but together with the others."""
        if not self.trait_metadata(change["name"], "is_channel"):
            super().notify_change(change)

    def _flush(self, *, whole: bool = False) -> None:
        with self._sending:
            names, self._unsent = self._unsent, set()
            self._published |= names
            if (names or whole) and self.comm is not None:
                self._serial = [self._serial[0] + 1, whole]
                self.send_state([*(self._published if whole else names), "_serial"])

    def mirror(self, values: Mapping[str, Any]) -> None:
        """Set `Mirrored` traits, all before any observer runs, so that none sees half a change."""
        before = {name: getattr(self, name) for name in values}
        self._mirrored.update(values)
        for name, old in before.items():
            new = self._mirrored[name]  # An observer may have changed it again by now.
            if _differs(old, new):
                change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
                self.notify_change(change)

    def answer(self, operation: str, arguments: dict[str, Any]) -> Any:
        """Carry out one of the `operations` for the page, and return what it is sent back."""
        return self.operations.run(operation, self, arguments)

    def _receive(self, _: object, message: Any, buffers: list[Any] | None) -> None:
        fields = from_page(message) if isinstance(message, dict) else {}
        address = {key: fields[key] for key in ("client", "id", "probe") if key in fields}
        if "wantsCode" in fields:
            self.send({"code": self._code}, [])
        elif "probe" in fields:
            self._flush(whole=fields.get("serial") != self._serial[0])
            self.send(address, [])
        else:
            try:
                reply = self._requests.reply(read_request(fields, buffers or []), self._carry_out)
                self._flush()
                if reply is not None:
                    self.send({**address, **reply[0]}, reply[1])
            except (TypeError, ValueError) as error:  # A bad request, or a result that is not JSON.
                self.send(address | {"error": str(error)}, [])

    def _carry_out(self, request: Request) -> Reply:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                result = self._answer_any(request.operation, request.arguments)
            reply = ReplyMessage(notices=_notices(caught), result=result)
        except PGMError as error:
            return {"error": in_words(error)}, []
        except (Exception, KeyboardInterrupt) as error:  # Otherwise the page would wait for ever.
            return {"error": f"{type(error).__name__}: {error}"}, []
        if not isinstance(result, dict):
            return reply, []
        binary = {key: value for key, value in result.items() if isinstance(value, bytes)}
        plain = {key: value for key, value in result.items() if key not in binary}
        return reply | {"result": plain, "binary": list(binary)}, list(binary.values())

    def _answer_any(self, operation: str, arguments: dict[str, Any]) -> Any:
        if operation in UPKEEP:
            return UPKEEP.run(operation, self, arguments)
        return self.answer(operation, arguments)

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Any:
        """The synced traits, in the form in which this kernel can send them."""
        return for_page(super().get_state(key, drop_defaults))

    def send(self, content: Any, buffers: list[bytes] | None = None) -> None:
        """Send a message to the page, in a form that this kernel can carry."""
        super().send(for_page(content), buffers)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """A page cannot write any other trait: it is told the true value again."""
        if "_last_edit" in sync_data:
            super().set_state({"_last_edit": sync_data["_last_edit"]})
        if known := [name for name in sync_data if name in self.keys and name != "_last_edit"]:
            self.send_state(known)

    def close(self) -> None:
        """Remove the widget from every page, and let its memory go."""
        if getattr(self, "comm", None) is not None:
            self._preview.close()
            self.layout.close()
        super().close()

    def _ipython_display_(self) -> None:
        self._preview.display_beside(self._repr_mimebundle_())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


UPKEEP = Operations()
"""What the page of any widget may ask. Each takes the View."""


@UPKEEP
def panel_code(view: View) -> tuple[str, ...]:
    """The script and the style of the panels that are loaded on demand."""
    return view._page_code.panels


class Refreshed(TypedDict):
    seconds: float
    preview: PreviewOutput | None


@UPKEEP
def refresh_preview(view: View) -> Refreshed:
    start = time.perf_counter()
    view._preview.refresh()
    return {"seconds": time.perf_counter() - start, "preview": view._preview.latest}
