"""Named functions that a page may call, with arguments checked against their annotations."""

import inspect
import math
from collections.abc import Callable, Iterator
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from ..core.errors import PGMError, unknown_name
from ..core.messages import say, tr_later

F = TypeVar("F", bound=Callable[..., Any])


class Operations:
    """A decorator that collects functions, besides those `inherited`.

    The page gives every argument but the first, which is the subject that `run` is given.
    The annotations, that of the result too, are the request's declaration: see protocol.py.
    """

    def __init__(self, inherited: "Operations | None" = None) -> None:
        self._functions: dict[str, tuple[Callable[..., Any], inspect.Signature]] = (
            {} if inherited is None else dict(inherited._functions)
        )

    def __call__(self, function: F) -> F:
        assert function.__name__ not in self._functions, function.__name__
        self._functions[function.__name__] = function, inspect.signature(function, eval_str=True)
        return function

    def __contains__(self, name: object) -> bool:
        return name in self._functions

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return self._functions[name][0]

    def run(self, name: str, subject: object, arguments: dict[str, Any]) -> Any:
        if name not in self._functions:
            raise unknown_name(
                say("unknown_operation", "There is no operation {name!r}.", name=name),
                name,
                self._functions,
            )
        function, signature = self._functions[name]
        try:
            signature.bind(subject, **arguments)
        except TypeError as error:
            raise PGMError(
                say("bad_request", "{operation}: {cause}.", operation=name, cause=str(error))
            ) from None
        for key, value in arguments.items():
            if not _fits(value, signature.parameters[key].annotation):
                raise PGMError(
                    say(
                        "bad_request",
                        "{operation}: {argument} cannot be {value!r:.80}.",
                        operation=name,
                        argument=key,
                        value=value,
                    )
                )
        return function(subject, **arguments)


def _fits(value: Any, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind is Any:
        return True
    if kind is UnionType:
        return any(_fits(value, part) for part in parts)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    if type(value) is not kind:
        return False
    if kind is list:
        return all(_fits(item, parts[0]) for item in value)
    return kind is not dict or all(_fits(item, parts[1]) for item in value.values())


EDITS = Operations()
"""Each takes a Document and returns the edited one."""

QUESTIONS = Operations()
"""Each takes a Workspace, leaves its document alone, and returns a declared shape."""

COMMANDS = Operations()
"""Each takes a Workspace and changes it in some other way than by one edit."""

UNDO_LABELS = {
    "add_columns": tr_later("add columns"),
    "add_edge": tr_later("add edge"),
    "add_lagged_edge": tr_later("add edge"),
    "add_node": tr_later("add node"),
    "add_state": tr_later("add state"),
    "add_states": tr_later("add states"),
    "apply_scenario": tr_later("apply scenario"),
    "auto_layout": tr_later("auto layout"),
    "ban_edge": tr_later("ban edge"),
    "change_kind": tr_later("change kind"),
    "collapse": tr_later("collapse"),
    "continue_fitting": tr_later("continue fitting"),
    "delete": tr_later("delete"),
    "delete_scenario": tr_later("delete scenario"),
    "edit_table": tr_later("edit table"),
    "go_back_in_search": tr_later("go back in search"),
    "intervene": tr_later("intervene"),
    "lift_tiers": tr_later("lift tiers"),
    "move": tr_later("move"),
    "move_state": tr_later("move state"),
    "observe": tr_later("observe"),
    "observe_steps": tr_later("observe"),
    "open_data": tr_later("open data"),
    "open_file": tr_later("open file"),
    "open_rows": tr_later("open rows"),
    "paste": tr_later("paste"),
    "paste_rows": tr_later("paste rows"),
    "pin_edge": tr_later("pin edge"),
    "refit_tables": tr_later("refit tables"),
    "remove_state": tr_later("remove state"),
    "rename_node": tr_later("rename node"),
    "rename_state": tr_later("rename state"),
    "retract": tr_later("retract"),
    "reverse_edge": tr_later("reverse edge"),
    "save_scenario": tr_later("save scenario"),
    "search": tr_later("search"),
    "set_comment": tr_later("set comment"),
    "set_equation": tr_later("set equation"),
    "set_form": tr_later("set form"),
    "set_hidden": tr_later("set hidden"),
    "set_in_time": tr_later("change what is in time"),
    "set_lag": tr_later("set lag"),
    "set_learning": tr_later("set learning"),
    "set_likelihood": tr_later("set likelihood"),
    "set_node_kind": tr_later("change node kind"),
    "set_number": tr_later("set number"),
    "set_off": tr_later("set off"),
    "set_probability": tr_later("set probability"),
    "set_roles": tr_later("set roles"),
    "set_smoothed": tr_later("switch smoothing"),
    "set_source": tr_later("set source"),
    "set_states": tr_later("set states"),
    "set_steps": tr_later("set steps"),
    "set_unrolled": tr_later("switch unrolling"),
    "switch_edge": tr_later("switch edge"),
}
"""What Undo calls each of the `EDITS`."""

WHILE_UNROLLED = {
    *("observe", "observe_steps", "open_rows", "paste_rows", "retract", "set_likelihood"),
    *("set_probability", "set_source", "set_steps", "set_unrolled", "open_file", "apply_scenario"),
}
"""The edits that a dynamic network takes while its unrolled graph is shown."""

REPLACING: set[str] = set()
"""The names of the edits that are marked `replacing`."""


def replacing(edit: F) -> F:
    """Marks an edit that puts other work in place of the present, which is set aside first."""
    REPLACING.add(edit.__name__)
    return edit
