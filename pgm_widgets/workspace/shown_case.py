"""A row of the linked data, shown as evidence. The document keeps the user's own findings."""

from dataclasses import dataclass, replace

from ..core.errors import PGMError
from ..core.messages import say
from ..document.document import Document
from .data_link import Link, link_in, linked_parts

_FINDING_EDITS = {
    *("observe", "retract", "set_likelihood", "set_probability", "set_number", "intervene"),
    *("save_scenario", "apply_scenario"),
}


@dataclass(frozen=True)
class ShownCase:
    """`row` counts from 0. The `target` is left out of the evidence."""

    row: int
    target: str | None


def cells_of(document: Document, row: int) -> dict[str, str]:
    """The state of each node that this row shows."""
    model, link, _ = linked_parts(document)
    if not 0 <= row < len(link.data):
        raise PGMError(
            say(
                "no_such_row",
                "There is no row {row:,}. The rows go from 1 to {last:,}.",
                row=row + 1,
                last=len(link.data),
            )
        )
    codes = {name: binding.codes.item(row) for name, binding in link.bindings.items()}
    return {name: model.states(name)[code] for name, code in codes.items() if code >= 0}


def line_of(link: Link, row: int) -> int | None:
    """The row's line in its file, if it came from one."""
    lines = link.data.raw[0].lines if link.data.raw else None
    return None if lines is None else int(lines[row])


def identifiers_of(link: Link, row: int) -> list[tuple[str, str]]:
    """The row's cells in the columns that the reader left out, such as names and serial numbers."""
    unused = link.data.left_out.keys() - link.nodes.keys()
    raws = (raw for raw in link.data.raw if raw.name in unused and raw.codes[row] >= 0)
    return [(raw.name, raw.text(raw.codes[row])) for raw in raws]


def with_case(document: Document, case: ShownCase) -> Document:
    """The rows were observed, so no `do` is in force either."""
    cells = cells_of(document, case.row)
    if case.target is not None:
        cells.pop(document.model.domain[case.target].name, None)
    return replace(document, evidence=cells, actions={})


def case_after(case: ShownCase | None, before: Document, after: Document) -> ShownCase | None:
    """The case under its target's new name, or None where it would hide new findings."""
    old, new = link_in(before), link_in(after)
    if case is None or old is None or new is None:
        return None
    is_same = (before.evidence, before.actions) == (after.evidence, after.actions)
    if not is_same and before.renames == after.renames:
        return None
    if case.target is None:
        return case
    binding = old.bindings.get(case.target)
    target = new.nodes.get(binding.column) if binding else None
    return None if target is None else replace(case, target=target)


def check_keeps_findings(case: ShownCase | None, edit: str) -> None:
    """Refuse an edit that would change findings which the page is not showing."""
    if case is not None and edit in _FINDING_EDITS:
        raise PGMError(
            say(
                "case_shown",
                "Row {row:,} of the data is shown in place of your evidence. To change findings, "
                "first close the label of that row.",
                row=case.row + 1,
            )
        )
