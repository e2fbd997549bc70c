"""The trails between two sets of nodes, each open or blocked, with the reason in words.

A trail is cut at its arrows into undirected sections; in a DAG each section is one node. A section
with an arrowhead at both ends is a collider, and is open when it is observed or leads to evidence.
Any other section is open unless it holds an observed node.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from ..checks import as_integer
from ..display import Listing
from ..errors import PGMError
from ..messages import braced, say, tr, tr_later, tr_n
from .graph import Edge, MixedGraph, common_cause
from .separation import anterior, reachable
from .trail_search import Path, TrailSearch

DEFAULT_TRAILS, MAX_TRAILS = 200, 10_000


class _Note(NamedTuple):
    """Why a trail passes or stops at one section. `opener` is what opens a collider."""

    kind: Literal["chain", "fork", "linked", "closed", "soft", "opened", "softly_opened"]
    section: Path
    opener: str = ""


@dataclass(frozen=True, repr=False)
class Trail:
    """A path between two variables that may run against the arrows.

    Attributes:
        nodes: The variables on it, in order.
        joints: `joints[i]`, one of "->", "<-" and "--", joins `nodes[i]` to `nodes[i + 1]`.
        blockers: The nodes at which it is blocked.
        openers: The evidence that opens its colliders.
    """

    nodes: tuple[str, ...]
    joints: tuple[str, ...]
    blockers: tuple[str, ...]
    openers: tuple[str, ...]
    _notes: tuple[_Note, ...]

    @property
    def is_open(self) -> bool:
        """Whether nothing blocks it."""
        return not self.blockers

    @property
    def reason(self) -> str:
        """Why it is open or blocked, in words."""
        if self.blockers:
            places = [(" -- ".join(note.section), _explained(note)) for note in self._notes]
            first = tr("blocked at {node}: {reason}", node=places[0][0], reason=places[0][1])
            others = [tr("also at {node}: {reason}", node=n, reason=why) for n, why in places[1:]]
            return _in_turn([first, *others])
        if self._notes:
            return tr("open: {reasons}", reasons=_in_turn(map(_explained, self._notes)))
        if not self.joints:
            return tr("open: {node} is on both sides", node=self.nodes[0])
        if len(self.joints) == 1:
            return tr("open: a direct edge")
        return tr("open: no collider, and nothing on it is observed")

    @property
    def edges(self) -> tuple[Edge, ...]:
        """Arcs from parent to child, and links in the order walked."""
        steps = zip(pairwise(self.nodes), self.joints, strict=True)
        return tuple((b, a) if joint == "<-" else (a, b) for (a, b), joint in steps)

    def __str__(self) -> str:
        words = [self.nodes[0]]
        for joint, node in zip(self.joints, self.nodes[1:], strict=True):
            is_fork = joint == "->" and words[-2:-1] == ["<-"]
            if is_fork and words[-1] in (
                common_cause(words[-3], node),
                common_cause(node, words[-3]),
            ):
                words[-2:] = ["<->", node]
            else:
                words += [joint, node]
        return " ".join(words)

    def __repr__(self) -> str:
        return f"{self} ({self.reason})"


class Trails(Listing[Trail]):
    """Open trails first, then blocked ones, each from short to long.

    Attributes:
        separated: Whether no open trail exists. It comes from a search of the whole graph, so it
            holds even when the list is not complete.
        complete: Whether every trail is listed.
        verdict: Whether the two ends are separated, in words.
    """

    def __init__(
        self, trails: Iterable[Trail], separated: bool, complete: bool, verdict: str
    ) -> None:
        super().__init__(trails)
        self.separated = separated
        self.complete = complete
        self.verdict = verdict

    @property
    def open(self) -> tuple[Trail, ...]:
        """The listed trails that nothing blocks."""
        return tuple(trail for trail in self if trail.is_open)

    @property
    def blocked(self) -> tuple[Trail, ...]:
        """The listed trails that are blocked."""
        return tuple(trail for trail in self if not trail.is_open)

    def _caption(self) -> str:
        if self.complete:
            return tr_n(
                "{verdict}: {count:,} trail, {open:,} open",
                "{verdict}: {count:,} trails, {open:,} open",
                len(self),
                verdict=self.verdict,
                open=len(self.open),
            )
        cut = tr_n(
            "This list is cut short at {count:,} trail, {open:,} open; the verdict covers them "
            "all.",
            "This list is cut short at {count:,} trails, {open:,} open; the verdict covers them "
            "all.",
            len(self),
            open=len(self.open),
        )
        return f"{self.verdict}\n{cut}"

    def _columns(self) -> Sequence[str]:
        return [tr_later("trail"), tr_later("reason")]

    def _row(self, item: Trail) -> Sequence[object]:
        return str(item), item.reason


def find_trails(
    graph: MixedGraph,
    first: Sequence[str],
    second: Sequence[str],
    observed: Collection[str] = (),
    soft: Collection[str] = (),
    limit: int = DEFAULT_TRAILS,
) -> Trails:
    """Up to `limit` trails between two sets, which share no member with `observed` or `soft`."""
    as_integer(limit, tr("The limit"), 1, MAX_TRAILS)
    if not first or not second:
        raise PGMError(say("no_variables", "Trails need at least one variable at each end."))
    evidence = [node for node in graph.nodes if node in observed or node in soft]
    opened = anterior(graph, evidence)
    separated = reachable(graph, first, observed, soft).isdisjoint(second)
    search = TrailSearch(graph, first, second, observed, opened)
    paths, complete = search.open_paths(limit + 1)[0], False
    if len(paths) <= limit:
        others, complete = search.all_paths(limit + 1)
        paths += others
    trails = [_judged(graph, path, observed, soft, opened) for path in dict.fromkeys(paths)]
    trails.sort(key=lambda trail: (not trail.is_open, len(trail.nodes)))
    # Soft evidence comes last, or "soft evidence on A and B" would seem to cover both.
    given = [node for node in evidence if node not in soft]
    given += [tr("soft evidence on {node}", node=node) for node in evidence if node in soft]
    verdict = _verdict(first, second, given, separated)
    return Trails(trails[:limit], separated, complete and len(trails) <= limit, verdict)


def _verdict(first: Sequence[str], second: Sequence[str], given: list[str], separated: bool) -> str:
    one, other = (side[0] if len(side) == 1 else braced(side) for side in (first, second))
    fields = {"first": one, "second": other, "given": given}
    if separated and given:
        return tr("{first} and {second} are separated given {given:and}", **fields)
    if separated:
        return tr("{first} and {second} are separated", **fields)
    if given:
        return tr("{first} and {second} are connected given {given:and}", **fields)
    return tr("{first} and {second} are connected", **fields)


def _judged(
    graph: MixedGraph,
    path: Path,
    observed: Collection[str],
    soft: Collection[str],
    opened: Mapping[str, str],
) -> Trail:
    joints = tuple(
        "->" if a in graph.parents[b] else "<-" if b in graph.parents[a] else "--"
        for a, b in pairwise(path)
    )
    blocks: dict[str, _Note] = {}
    passes: list[_Note] = []
    for section, before, after in _sections(path, joints):
        if (before, after) != ("->", "<-"):
            for node in section:
                if node in observed and len(section) > 1:
                    blocks[node] = _Note("linked", (node,))
                elif node in observed:
                    blocks[node] = _Note("chain" if before == after else "fork", section)
                elif node in soft:
                    passes.append(_Note("soft", (node,)))
        elif section[0] not in opened:
            blocks[section[0]] = _Note("closed", section)
        else:
            opener = next((node for node in section if opened[node] == node), opened[section[0]])
            passes.append(_Note("softly_opened" if opener in soft else "opened", section, opener))
    openers = tuple(dict.fromkeys(note.opener for note in passes if note.opener))
    return Trail(path, joints, tuple(blocks), openers, tuple(blocks.values() or passes))


def _sections(path: Path, joints: Sequence[str]) -> Iterator[tuple[Path, str, str]]:
    """Each run of linked nodes, with the arrow before and after it ("" at an end of the trail)."""
    start, before = 0, ""
    for stop, after in enumerate([*joints, ""], 1):
        if after != "--":
            yield path[start:stop], before, after
            start, before = stop, after


def _explained(note: _Note) -> str:
    """A statement that stands by itself, after a colon or a semicolon."""
    match note.kind:
        case "chain":
            return tr("a chain, and it is observed")
        case "fork":
            return tr("a fork, and it is observed")
        case "linked":
            return tr("it is observed")
        case "closed":
            return tr("a collider, and neither it nor a descendant is observed")
        case "soft":
            return tr("soft evidence on {node} does not block it", node=note.section[0])
    fields = {"collider": " -- ".join(note.section), "node": note.opener}
    is_soft = note.kind == "softly_opened"
    if note.section == (note.opener,):
        if is_soft:
            return tr("the collider {collider} has soft evidence", **fields)
        return tr("the collider {collider} is observed", **fields)
    if note.opener in note.section:
        if is_soft:
            return tr("in the collider {collider}, {node} has soft evidence", **fields)
        return tr("in the collider {collider}, {node} is observed", **fields)
    if is_soft:
        return tr("the collider {collider} leads to {node}, which has soft evidence", **fields)
    return tr("the collider {collider} leads to {node}, which is observed", **fields)


def _in_turn(statements: Iterable[str]) -> str:
    # Translators: what stands between two statements of one reason.
    return tr("{first}; {second}", first="", second="").join(statements)
