"""Collecting like terms, so that a sum reads each number once.

With `end = max(a, b) + c`, the sum `2 * end + a + b + c` reads four numbers that depend on each
other. Written as `2 * max(a, b) + a + b + 3 * c` it is the same, and far easier to solve over bins.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...core.arrays import added
from .tree import Apply, Constant, Expression, Parent, is_random, variables_in

_Term = tuple[Expression, float]
Gap = frozenset[_Term]


def collected(total: Apply, functions: Mapping[str, Expression]) -> Apply:
    """The same sum with its like terms together, or the very same tree if that gains nothing.

    `functions` has, parents first, the equations of nodes that have no draws. Such a node is
    written out where it shares numbers with the other terms, unless the sum would then read more.
    """
    terms = list(_terms(total, 1.0))
    if len(read := _numbers(terms)) < 3:
        return total
    merged, varying = _merged(terms), [term for term in terms if _numbers([term])]
    is_changed = len(_merged(varying)) < len(varying)
    for name in reversed([*functions]):
        if name not in read:
            continue
        own = [t for t in merged if isinstance(t[0], Parent) and t[0].variable.name == name]
        if not own:
            continue
        rest = [term for term in merged if term is not own[0]]
        inner = list(_terms(functions[name], own[0][1]))
        after = _numbers(rest + inner)
        if _numbers(inner) & _numbers(rest) and len(after) <= len(read):
            merged, read, is_changed = _merged(inner + rest), after, True
    if not is_changed:
        return total
    return replace(total, arguments=tuple(_scaled(*term) for term in merged))


def gap_between(left: Expression, right: Expression) -> Gap:
    """A key that is the same however the difference is arranged, and by whatever it is scaled."""
    terms = _merged([*_terms(left, 1.0), *_terms(right, -1.0)])
    constant = sum(float(tree.value) * by for tree, by in terms if isinstance(tree, Constant))
    terms = [(tree, by) for tree, by in terms if by and not isinstance(tree, Constant)]
    scale = max((abs(by) for _, by in terms), default=1.0)
    pairs = [*terms, (Constant(1.0, kind="number"), constant)]
    return frozenset((tree, float(f"{by / scale:.15g}")) for tree, by in pairs)


def _terms(tree: Expression, factor: float) -> Iterator[_Term]:
    match tree:
        case Apply("+", parts):
            for part in parts:
                yield from _terms(part, factor)
        case Apply("negative", (part,)):
            yield from _terms(part, -factor)
        case Apply("*", (Constant(by), part)) | Apply("*", (part, Constant(by))):
            yield from _terms(part, factor * float(by))
        case Apply("/", (part, Constant(by))) if by:
            yield from _terms(part, factor / float(by))
        case _:
            yield tree, factor


def _merged(terms: Iterable[_Term]) -> list[_Term]:
    """Draws stay apart even if they are written alike, since each is independent."""
    found: dict[Expression | int, tuple[Expression, list[float]]] = {}
    for at, (tree, factor) in enumerate(terms):
        found.setdefault(at if is_random(tree) else tree, (tree, []))[1].append(factor)
    return [(tree, float(added([*map(np.array, own)]))) for tree, own in found.values()]


def _numbers(terms: Iterable[_Term]) -> set[str]:
    return {each.name for tree, _ in terms for each in variables_in(tree) if each.is_numeric}


def _scaled(tree: Expression, factor: float) -> Expression:
    if factor == 1:
        return tree
    return Apply("*", (Constant(factor, kind="number"), tree), kind="number", span=tree.span)
