"""A network's numeric nodes as blocks of linear Gaussian networks.

Numeric nodes that are joined by arrows form a block. Its *switches* are the discrete variables
that its equations read. For each combination of their states the block is one Gaussian network.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, added
from ...core.errors import PGMError
from ...core.messages import magnitude, say
from ...core.variable import Variable
from ...inference.gaussian.conditioning import Gaussians, joint
from ..definitions.equation import Equation
from ..equations.chances import difference
from ..equations.evaluation import Rows, Values
from ..equations.linear import Linear, NotLinear, linear_form
from ..equations.tree import Compare, Constant, Expression, If, variables_in
from ..family import Family
from .question import NotExact

MAX_COMPONENTS = 2**16
"""The most combinations of switches in one mixture."""
MAX_BLOCK_CELLS = 2**24
"""The most that combinations times the square of a block's nodes may come to."""
_ORDERS = [("<",), ("<=",), (">",), (">=",)]


class LinearNode(NamedTuple):
    """A numeric node, with a row of `form` for each combination of its own switches.

    A *threshold* is a discrete node such as `Load > Strength`. It stands here as the difference of
    its two sides, and `sign` says how that is compared with zero. `places` has its states where the
    test holds and where it fails.
    """

    name: str
    unit: str
    switches: tuple[Variable, ...]
    parents: tuple[str, ...]
    form: Linear
    sign: str | None
    places: tuple[int, ...]


class Block(NamedTuple):
    """Nodes, parents first, with a Gaussian network for each combination of the switches."""

    nodes: tuple[LinearNode, ...]
    switches: tuple[Variable, ...]
    prior: Gaussians
    has_thresholds: bool
    places: Mapping[str, int]


def linear_node(family: Family) -> LinearNode | None:
    """A numeric node or a threshold in linear form, or None if it has no such form."""
    if not isinstance(equation := family.rule, Equation):
        return None
    tree: Expression = equation.tree
    sign, places = None, tuple[int, ...]()
    if not family.variable.is_numeric:
        # A test that gives one of two labels is a threshold too.
        sides: Sequence[Expression] = ()
        if isinstance(tree, If):
            sides, tree = (tree.then, tree.otherwise), tree.test
        labels = [str(s.value) for s in sides if isinstance(s, Constant) and s.kind == "label"]
        if not (isinstance(tree, Compare) and tree.operators in _ORDERS):
            return None
        if len(labels) == 2:
            places = tuple(map(family.variable.index, labels))
        elif not sides and (true := family.variable.true_place) is not None:
            places = (true, 1 - true)
        else:
            return None
        sign, tree = tree.operators[0], difference(*tree.arguments)
    read = variables_in(tree)
    switches = tuple(each for each in read if not each.is_numeric)
    parents = tuple(each.name for each in read if each.is_numeric)
    if math.prod(map(len, switches)) > MAX_COMPONENTS:
        raise too_many(switches)
    try:
        with equation.explaining(family.name):
            form = linear_form(tree, Rows.every(switches), parents)
    except NotLinear:
        return None
    return LinearNode(family.name, equation.unit, switches, parents, form, sign, places)


def too_many(switches: Sequence[Variable], most: int = MAX_COMPONENTS) -> NotExact:
    return NotExact(
        say(
            "mixture_too_large",
            "It needs a mixture of {count} Gaussians, one for each combination of {variables:and}, "
            "and the limit is {most:,}.",
            count=magnitude(math.prod(map(len, switches))),
            variables=[each.name for each in switches],
            most=most,
        )
    )


def row_numbers(variables: Sequence[Variable], rows: Rows) -> Values:
    """Each row's place among all the combinations of these variables' states."""
    numbers = np.zeros(rows.size, np.intp)
    for variable in variables:
        numbers = numbers * len(variable) + rows.column(variable.name)
    return numbers


def blocks_of(nodes: Sequence[LinearNode], known: Mapping[str, int]) -> list[Block]:
    """Group nodes, which come parents first. A switch whose state is `known` is not varied."""
    groups: dict[str, list[LinearNode]] = {}
    for node in nodes:
        group = groups[node.name] = [node]
        for parent in node.parents:
            if (other := groups[parent]) is not group:
                smaller, group = sorted((group, other), key=len)
                group += smaller
                groups.update((member.name, group) for member in smaller)
    in_order: dict[int, list[LinearNode]] = {}
    for node in nodes:
        in_order.setdefault(id(groups[node.name]), []).append(node)
    return [_block(members, known) for members in in_order.values()]


def _block(nodes: Sequence[LinearNode], known: Mapping[str, int]) -> Block:
    switches = tuple({s.name: s for n in nodes for s in n.switches if s.name not in known}.values())
    if not (most := min(MAX_COMPONENTS, MAX_BLOCK_CELLS // len(nodes) ** 2)):
        raise NotExact(
            say(
                "block_too_large",
                "It joins {count:,} numeric nodes, and the limit is {most:,}.",
                count=len(nodes),
                most=math.isqrt(MAX_BLOCK_CELLS),
            )
        )
    if (count := math.prod(map(len, switches))) > most:
        raise too_many(switches, most)
    varied = Rows.every(switches)
    rows = Rows(count, lambda n: np.full(count, known[n]) if n in known else varied.column(n))
    places = {node.name: at for at, node in enumerate(nodes)}
    constants, sds = np.empty((2, count, len(nodes)))
    slopes = np.zeros((count, len(nodes), len(nodes)))
    for at, node in enumerate(nodes):
        own = row_numbers(node.switches, rows) if node.switches else 0
        constants[:, at], sds[:, at] = node.form.constant[own], node.form.sd[own]
        for parent, slope in node.form.slopes.items():
            slopes[:, at, places[parent]] = slope[own]
    with np.errstate(all="ignore"):
        prior = joint(constants, slopes, sds)
        if not np.isfinite([prior.means**2, prior.sds]).all():
            raise PGMError(
                say(
                    "float_range",
                    "The values of {variables:and} pass the range of a float. Use larger units.",
                    variables=list(places),
                )
            )
    fixed = np.flatnonzero(~prior.sds.all(axis=0)).tolist()
    add_up_points(prior, ((at, (constants[:, at], slopes[:, at])) for at in fixed))
    return Block(tuple(nodes), switches, prior, any(node.sign for node in nodes), places)


def add_up_points(networks: Gaussians, sums: Iterable[tuple[int, tuple[Floats, Floats]]]) -> None:
    """Where these nodes are point masses, add up their means in place as an equation would.

    Each node comes with its constant and its slopes, parents first.
    """
    means = networks.means
    for node, (constant, slopes) in sums:
        if (is_point := networks.sds[:, node] == 0).any():
            read = slopes.any(axis=0)
            total = added([constant, *(slopes[:, read] * means[:, read]).T])
            means[is_point, node] = total[is_point]
