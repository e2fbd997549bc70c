"""A newcomer can find each file, and Shift+Tab explains each public name."""

import inspect
import re
from collections import Counter
from functools import cached_property

import pgm_widgets as pw
from pgm_widgets.models.definitions.definition import Definition
from pgm_widgets.widgets.base.view import View
from tests.support import ROOT


def test_no_folder_but_the_course_has_more_than_twenty_modules():
    modules = [
        *(ROOT / "pgm_widgets").rglob("[!_]*.py"),
        *(path for path in (ROOT / "js").rglob("*.ts*") if ".test." not in path.name),
    ]
    counts = Counter(path.parent for path in modules if path.parent.name != "course")
    assert len(counts) > 30
    assert {str(folder): count for folder, count in counts.items() if count > 20} == {}


# What a definition or a widget does for the editor is no call for users.
PLUMBING = {
    Definition: set(vars(Definition)) | {"bound"},
    View: {"answer", "publish", "notify_change", "mirror", "set_state", "preview"}
    | {"get_state", "send"},
}


def is_plumbing(owner, member):
    return any(issubclass(owner, base) and member in names for base, names in PLUMBING.items())


def public_names():
    """Each public call with its name, and each method and property that a public class has."""
    for name in dir(pw):
        value = getattr(pw, name)
        if inspect.ismodule(value):
            for member, each in inspect.getmembers(value, inspect.isfunction):
                if each.__module__ == value.__name__ and not member.startswith("_"):
                    yield f"{name}.{member}", each
        elif callable(value):
            yield name, value
        for base in value.__mro__ if inspect.isclass(value) else ():
            for member in vars(base) if base.__module__.startswith("pgm_widgets") else ():
                each = getattr(value, member)
                is_documented_kind = inspect.isroutine(each) or isinstance(
                    each, property | cached_property
                )
                if (
                    not member.startswith("_")
                    and is_documented_kind
                    and not is_plumbing(value, member)
                ):
                    yield f"{name}.{member}", each


def documentation(value):
    if isinstance(value, cached_property):
        owners = [kind for kind in vars(pw).values() if inspect.isclass(kind)]
        docs = (
            vars(base).get(value.attrname).__doc__
            for kind in owners
            for base in kind.__mro__
            if value.attrname in vars(base)
        )
        return value.__doc__ or next(filter(None, docs), None)
    return inspect.getdoc(value)


def test_signatures_are_short_enough_to_read():
    """Aliases are spelt out unless their module has `from __future__ import annotations`."""
    calls = {name: value for name, value in public_names() if inspect.isfunction(value)}
    calls |= {name: value.__init__ for name, value in public_names() if inspect.isclass(value)}
    assert [name for name, call in calls.items() if len(str(inspect.signature(call))) > 700] == []


def test_every_public_name_says_what_it_does_and_explains_its_parameters():
    names, faults = dict(public_names()), []
    for name, value in names.items():
        if not (text := documentation(value)):
            faults.append(name)
        elif callable(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
            faults += [
                f"{name}({parameter})"
                for parameter in inspect.signature(value).parameters
                if parameter not in ("self", "cls") and not parameter.startswith("_")
                if not re.search(rf"^\s*\**{parameter}:|`{parameter}`", text, re.MULTILINE)
            ]
    assert len(names) > 400
    assert faults == []
