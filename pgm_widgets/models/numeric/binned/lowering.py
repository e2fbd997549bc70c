"""Cutting a model's equations into steps that each read at most two numbers.

Every step's variable is binned, which costs both time and accuracy, so there are as few as can be.
Observed values are put in as constants. A function of one number is written into the equations that
read it, which also keeps `X * X` and `X - X` right. Wide sums and gates are split into pairs.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import islice, pairwise, product
from typing import Any

import numpy as np

from ....core.errors import TooLarge
from ....core.evidence import Finding
from ....core.messages import Sentence, say
from ....core.ranges import Between, OneOf
from ....core.variable import Variable
from ...definitions.equation import Equation
from ...equations.chances import difference
from ...equations.collecting import Gap, collected, gap_between
from ...equations.distributions import BERNOULLI, DISTRIBUTIONS, NORMAL
from ...equations.evaluation import Rows, Undefined, evaluate
from ...equations.functions import COUNTING, KTH
from ...equations.tree import (
    Apply,
    Compare,
    Constant,
    Draw,
    Expression,
    If,
    InStates,
    Parent,
    Pick,
    Span,
    is_random,
    labels_of,
    parts,
    variables_in,
    walk,
    with_parts,
)
from ...family import Family
from ...pieces import Piece, cell_count
from ..question import Question
from .steps import ORDERS, Kind, Place, Program, Step, orders_for
from .sums import convolved

STEPPED = ("floor", "ceil", "round", "//", "%", "sin", "cos", "tan")
"""Functions that jump or turn again and again. Each is given one number to read."""
_FOLDED = ("+", "min", "max", "and", "or")
_TRUTHS = ("yes", "no")
AT_MOST = Variable("\0limit", _TRUTHS)  # verbatim
_MOST_COMBINATIONS = (4096, 256, 16)
"""How many combinations of discrete inputs go with no, one or two numeric inputs."""
_MOST_PARTS = 200
_MOST_ORDERED = 20
_ZERO, _ONE = Constant(0.0, kind="number"), Constant(1.0, kind="number")
_COUNTS = dict(zip(COUNTING, (">=", "<=", "=="), strict=True))


def lowered(question: Question, limit: float | None = None) -> Program:
    """The steps for the wanted nodes and the evidence. An observed number has none of its name.

    Given a `limit`, the step AT_MOST tests the one wanted number against it.
    """
    model = question.model
    needed = set(queue := [*question.wanted, *question.evidence])
    for name in queue:
        new = [each.name for each in _read_by(model.family(name)) if each.name not in needed]
        needed.update(new)
        queue += new
    families = [model.family(name) for name in model.graph.order if name in needed]
    noise_apart = _compared_with_parents(families) - question.evidence.keys()
    margins = _margins(families)

    def program(*, adds_in_pairs: bool) -> Program:
        lowering = _Lowering(noise_apart, margins, adds_in_pairs)
        for family in families:
            lowering.add(family, question.evidence.get(family.name))
        if limit is not None:
            lowering.add_limit(question.wanted[0], limit)
        return Program(lowering.steps, lowering.findings)

    return convolved(program(adds_in_pairs=False), question.wanted) or program(adds_in_pairs=True)


def _equation_of(family: Family) -> Equation | None:
    """The node's equation, if a number is involved so that it can have no table."""
    is_tabular = cell_count(family.parents, family.variable) > 0
    return family.rule if isinstance(family.rule, Equation) and not is_tabular else None


def _read_by(family: Family) -> Sequence[Variable]:
    return variables_in(equation.tree) if (equation := _equation_of(family)) else family.parents


def _compared_with_parents(families: Sequence[Family]) -> set[str]:
    """Nodes that are read together with a parent of their own, as in `Reading - Truth`."""
    reads = {f.name: {v.name for v in _read_by(f) if v.is_numeric} for f in families}
    return {name for read in reads.values() for name in read if reads[name] & read}


def _margins(families: Sequence[Family]) -> dict[Gap, Expression]:
    """The sums of numbers within branches, as in `2 * (Load - Limit) if Load > Limit else 0`."""
    trees = (equation.tree for family in families if (equation := _equation_of(family)))
    choices = (part for tree in trees for part in walk(tree) if isinstance(part, If))
    sides = (side for each in choices for side in (each.then, each.otherwise) if _is_small(side))
    sums = (part for side in sides for part in walk(side) if _is_margin(part))
    return {gap_between(each, _ZERO): each for each in sums}


def _is_margin(tree: Expression) -> bool:
    is_sum = isinstance(tree, Apply) and tree.function == "+"
    return is_sum and _numbers(tree) > 1 and not is_random(tree)


def _turned(sign: str) -> str:
    return sign.translate(str.maketrans("<>", "><"))


def _inputs(*trees: Expression) -> tuple[Variable, ...]:
    return tuple({each.name: each for tree in trees for each in variables_in(tree)}.values())


def _numbers(*trees: Expression) -> int:
    return sum(each.is_numeric for each in _inputs(*trees))


def _fits(*trees: Expression, most: int = 2) -> bool:
    sizes = [len(each.states) for each in _inputs(*trees)]
    count = sizes.count(0)
    return count <= most and math.prod(filter(None, sizes)) <= _MOST_COMBINATIONS[count]


def _is_small(tree: Expression) -> bool:
    return next(islice(walk(tree), _MOST_PARTS, None), None) is None


def _may_lose_digits(tree: Expression) -> bool:
    """Whether a number is added to a huge constant. Only bins of its own show what that costs."""
    return _numbers(tree) > 0 and any(
        isinstance(term, Constant) and isinstance(term.value, float) and abs(term.value) > 1e8
        for part in walk(tree)
        if isinstance(part, Apply) and part.function in ("+", "-")
        for term in part.arguments
    )


def _is_normal(tree: Expression) -> bool:
    return isinstance(tree, Draw) and tree.distribution == NORMAL


def _negated(test: Expression) -> Expression:
    return Apply("not", (test,), kind="truth")


def count_instead() -> Sentence:
    return say(
        "loosen_model",
        "A median takes three continuous numbers, and a k-th value four. For more, count "
        "those that pass a limit, as in at_least(2, A > 500, B > 500, C > 500).",
    )


def _as_kth(tree: Apply) -> Apply | None:
    """A k-of-n system that is written as the best of its paths, or as the worst of its cuts."""
    inner = "min" if tree.function == "max" else "max"
    sets = {
        frozenset(part.arguments if isinstance(part, Apply) and part.function == inner else ())
        for part in tree.arguments
    }
    k = max(map(len, sets))
    if k < 2 or any(len(each) != k for each in sets) or is_random(tree):
        return None
    values = dict.fromkeys(value for part in tree.arguments for value in parts(part))
    if len(sets) != math.comb(len(values), k):
        return None
    arguments = Constant(float(k), kind="number"), *values
    return replace(tree, function=KTH[tree.function == "max"], arguments=arguments)


def _by_state(variable: Variable, outcomes: Sequence[Any], kind: Any, first: int = 0) -> Expression:
    """A tree that gives an outcome for each of a variable's states."""
    if (half := len(outcomes) // 2) == 0:
        return Constant(outcomes[0], kind=kind)
    test = InStates(variable, tuple(range(first, first + half)), kind="truth")
    rest = _by_state(variable, outcomes[half:], kind, first + half)
    return If(test, _by_state(variable, outcomes[:half], kind, first), rest, kind=kind)


class _Lowering:
    """A lowered tree reads only steps. It may still be a draw, or choose among draws."""

    def __init__(
        self, noise_apart: set[str], margins: Mapping[Gap, Expression], adds_in_pairs: bool
    ) -> None:
        """The nodes in `noise_apart` get a step for their Normal noise, which may be tiny."""
        self.steps: dict[str, Step] = {}
        self.findings: dict[str, Finding] = {}
        self._noise_apart, self._adds_in_pairs = noise_apart, adds_in_pairs
        self._margins = margins
        self._values: dict[str, Expression] = {}
        self._functions: dict[str, Expression] = {}
        self._states: dict[str, int] = {}
        self._made: dict[tuple[Expression, ...], Expression] = {}
        self._tests: dict[tuple[Gap, tuple[Expression, ...]], Variable | Compare] = {}
        self._guards: tuple[Expression, ...] = ()
        self._node = ""

    def add(self, family: Family, finding: Finding | None) -> None:
        """Add the steps of a node whose parents have theirs."""
        name, variable = family.name, family.variable
        self._node = name
        if not (equation := _equation_of(family)):
            self._add_tables(family)
        elif variable.is_numeric:
            self._add_number(variable, self._lower(equation.tree), finding)
            if finding is None and not is_random(equation.tree) and _is_small(equation.tree):
                self._functions[name] = self._placed(equation.tree)
            return
        else:
            tree = self._plain(self._lower(equation.tree))
            if tree.kind == "number" and _numbers(tree) > 1:
                tree = self._apart(tree)
            self._step("state", replace(tree, span=self._place(equation.tree.span)), variable)
        if finding is not None:
            self.findings[name] = finding
            if isinstance(finding, str):
                self._states[name] = variable.index(finding)

    def add_limit(self, name: str, limit: float) -> None:
        sides = (self._values[name], Constant(limit, kind="number"))
        self._step("state", Compare(("<=",), sides, kind="truth"), AT_MOST)

    def _add_tables(self, family: Family) -> None:
        variables = list(family.parents)
        pieces = family.pieces or (Piece(tuple(range(len(variables))), family.table),)
        for at, (places, table) in enumerate(pieces, 1):
            states = [str(state) for state in range(table.shape[-1])]
            own = family.variable if at == len(pieces) else self._new_variable(states)
            inputs = tuple(variables[place] for place in places)
            self.steps[own.name] = Step(own, family.name, "table", inputs, table=table)
            variables.append(own)

    def _add_number(self, variable: Variable, tree: Expression, finding: Finding | None) -> None:
        name = variable.name
        if isinstance(finding, float):
            self._observe(self._step("observed", tree, observed=(finding,)))
            self._values[name] = Constant(finding, kind="number")
            return
        value: Expression = Parent(variable, kind="number")
        if self._is_own_sum(tree):  # A copy of it would need its many values squared.
            self.steps[name] = self.steps.popitem()[1]._replace(variable=variable)
            tree = value
        else:
            self._step("number", tree, variable)
        is_plain = not is_random(tree) and _numbers(tree) < 2 and _is_small(tree) and _fits(tree)
        if is_plain and not _may_lose_digits(tree):
            value = replace(tree, kind="number") if isinstance(tree, Constant) else tree
        self._values[name] = value
        if isinstance(finding, OneOf):
            self._observe(self._step("observed", value, observed=finding.arguments))
        elif isinstance(finding, Between):
            tests = [
                Compare((sign,), (value, Constant(end, kind="number")), kind="truth")
                for sign, end in zip((">=", "<="), finding.arguments, strict=True)
                if end is not None
            ]
            if tests:
                self._observe(self._step("state", Apply("and", tuple(tests), kind="truth")))

    def _is_own_sum(self, tree: Expression) -> bool:
        """Whether the tree is just the latest step, and that is a sum in this node's equation."""
        last = next(reversed(self.steps.values()), None)
        if not (last and last.kind == "sum" and last.node == self._node):
            return False
        return tree == Parent(last.variable, kind="number")

    def _observe(self, variable: Variable) -> None:
        self.findings[variable.name] = _TRUTHS[0]

    def _place(self, span: Span) -> Place:
        if isinstance(span, Place):
            return span
        place = Place(span)
        place.node = self._node
        return place

    def _placed(self, tree: Expression) -> Expression:
        """The tree, marked throughout as this node's so that it can be written into another."""
        tree = with_parts(tree, [self._placed(part) for part in parts(tree)])
        return replace(tree, span=self._place(tree.span))

    def _reads_counts(self, tree: Expression) -> bool:
        steps = (self.steps.get(each.name) for each in variables_in(tree))
        return any(step and step.is_whole for step in steps)

    def _new_variable(self, states: Sequence[str]) -> Variable:
        return Variable(f"\0{len(self.steps)}", tuple(states))

    def _step(
        self,
        kind: Kind,
        tree: Expression,
        variable: Variable | None = None,
        observed: tuple[float, ...] = (),
    ) -> Variable:
        if variable is None:
            variable = self._new_variable(() if kind in ("number", "sum") else _TRUTHS)
        is_whole = kind in ("number", "observed", "sum") and self._is_whole(tree)
        self.steps[variable.name] = Step(
            variable, self._node, kind, _inputs(tree), tree, None, observed, self._guards, is_whole
        )
        return variable

    def _is_whole(self, tree: Expression) -> bool:
        """Whether it is a count, or adds and subtracts counts, so that it skips no integers."""
        return self._gives_integers(tree) and bool(is_random(tree) or _numbers(tree))

    def _gives_integers(self, tree: Expression) -> bool:
        match tree:
            case Constant(value):
                return float(value).is_integer()
            case Draw(name):
                return DISTRIBUTIONS[name].is_whole
            case Parent(variable) if variable.is_numeric:
                return self.steps[variable.name].is_whole
            case If(_, then, otherwise):
                return self._gives_integers(then) and self._gives_integers(otherwise)
            case Apply("+" | "negative", terms):
                return len({*terms}) == len(terms) and all(map(self._gives_integers, terms))
        return tree.kind == "truth"

    @contextmanager
    def _given(self, *tests: Expression) -> Iterator[None]:
        before, self._guards = self._guards, (*self._guards, *tests)
        yield
        self._guards = before

    def _apart(self, tree: Expression) -> Expression:
        """The tree's value, read from a step of its own."""
        if isinstance(tree, Constant | Parent | InStates):
            return tree
        if made := self._made_for(tree):
            return made
        if tree.kind == "number":
            made = Parent(self._step("number", tree), kind="number")
        elif tree.kind == "truth":
            made = InStates(self._step("state", tree), (0,), kind="truth")
        else:
            variable = self._new_variable(labels_of(tree))
            made = Parent(self._step("state", tree, variable), kind="label")
        if not is_random(tree):
            self._made[tree, *self._guards] = made
        return made

    def _made_for(self, tree: Expression) -> Expression | None:
        """The step that has this value already. One made under fewer guards serves too."""
        keys = ((tree, *self._guards[:count]) for count in range(len(self._guards) + 1))
        return next(filter(None, map(self._made.get, keys)), None)

    def _one_number(self, tree: Expression) -> Expression:
        """The same value from at most one number."""
        return self._apart(tree) if _numbers(tree) > 1 else tree

    def _plain(self, tree: Expression) -> Expression:
        """The same value with no draw in it."""
        return self._apart(tree) if is_random(tree) else tree

    def _lower(self, tree: Expression) -> Expression:
        tree = replace(tree, span=self._place(tree.span))
        match tree:
            case Parent(variable) if variable.is_numeric:
                return self._values[variable.name]
            case Parent(variable) | InStates(variable) if variable.name in self._states:
                rows = Rows.of(1, {variable.name: np.array([self._states[variable.name]])})
                return Constant(evaluate(tree, rows).item(), kind=tree.kind, span=tree.span)
            case Constant() | Parent() | InStates():
                return tree
            case If():
                return self._choice(tree)
            case Compare((sign,), (left, right)) if self._margins and left.kind != "label":
                # A test apart from its margin would let the margin have the wrong sign in a cell.
                for own, sides in ((sign, (left, right)), (_turned(sign), (right, left))):
                    margin = self._margins.get(gap_between(*sides))
                    if margin and {*_inputs(margin)} <= {*_inputs(tree)}:
                        value = self._one_number(self._lower(margin))
                        return self._test(replace(tree, operators=(own,)), (value, _ZERO))
            case Apply("+") if not self._reads_counts(tree):  # Twice a count is not a count.
                tree = collected(tree, self._functions)
            case Apply("min" | "max") if kth := _as_kth(tree):
                tree = kth
            case Apply("and" | "or" as function, tests):
                done: list[Expression] = []
                for test in tests:
                    with self._given(*(t if function == "and" else _negated(t) for t in done[-2:])):
                        done.append(self._lower(test))
                return self._folded(tree, done)
        built = self._built(tree, [self._lower(part) for part in tree.arguments])
        may_be_margin = self._guards and self._margins and _is_margin(tree)
        return (may_be_margin and self._made_for(built)) or built

    def _choice(self, tree: If) -> Expression:
        test = self._lower(tree.test)
        if isinstance(test, Constant):
            return self._lower(tree.then if test.value else tree.otherwise)
        test = self._one_number(test)
        guards, sides = (test, _negated(test)), []
        for guard, side in zip(guards, (tree.then, tree.otherwise), strict=True):
            with self._given(guard):
                sides.append(self._lower(side))
        are_whole = all(map(self._gives_integers, sides)) if tree.kind == "number" else True
        for at in (0, 1):
            counts = (p for p in walk(sides[at]) if isinstance(p, Draw) and self._is_whole(p))
            if not are_whole and any(counts):
                with self._given(guards[at]):
                    sides[at] = self._apart(sides[at])
        if not _fits(test, *sides):
            test = self._apart(test)
        for at in sorted((0, 1), key=lambda at: -len(_inputs(sides[at]))):
            if not _fits(test, *sides):
                with self._given(guards[at]):
                    sides[at] = self._apart(sides[at])
        return with_parts(tree, [test, *sides])

    def _built(self, tree: Apply | Compare | Draw | Pick, given: list[Expression]) -> Expression:
        """The tree with these lowered arguments."""
        if isinstance(tree, Apply) and tree.function == "+":
            return self._sum(tree, given)
        given = [self._plain(each) for each in given]
        match tree:
            case Draw(name) if name == BERNOULLI:
                (p,) = self._fitted(given)
                chances = (p, difference(_ONE, p))
                pick = Pick((True, False), chances, kind="truth", span=tree.span)
                return InStates(self._step("chance", pick), (0,), kind="truth")
            case Pick(outcomes):
                variable = self._new_variable([str(at) for at in range(len(outcomes))])
                self._step("chance", with_parts(tree, self._fitted(given)), variable)
                return _by_state(variable, outcomes, tree.kind)
            case Draw():
                return self._draw(tree, given)
            case Compare(signs):
                pairs = zip(signs, pairwise(given), strict=True)
                tests = [self._test(replace(tree, operators=(s,)), sides) for s, sides in pairs]
                return self._folded(Apply("and", (), kind="truth", span=tree.span), tests)
            case Apply(function) if function in COUNTING:
                total = self._folded(Apply("+", (), kind="number", span=tree.span), given[1:])
                test = Compare((_COUNTS[function],), (), kind="truth", span=tree.span)
                return self._test(test, (total, given[0]))
            case Apply(function) if function in ("median", *KTH) and _inputs(*given):
                return self._order_statistic(tree, given)
            case Apply("in") if _numbers(*given) > 1:
                test = Compare(("==",), (), kind="truth", span=tree.span)
                tests = [self._test(test, (given[0], each)) for each in given[1:]]
                return self._folded(replace(tree, function="or"), tests)
            case Apply("//" | "%" as function) if _numbers(*given) > 1:
                ratio = self._built(replace(tree, function="/"), given)
                times = self._built(replace(tree, function="floor"), [ratio])
                if function == "//":
                    return times
                taken = self._built(replace(tree, function="*"), [given[1], times])
                negative = self._built(replace(tree, function="negative"), [taken])
                return self._sum(replace(tree, function="+"), [given[0], negative])
            case Apply("min" | "max") if sum(_numbers(each) > 0 for each in given) == 1:
                # The point mass of `max(X - Y, 0)` needs an edge, which only one number can have.
                return self._folded(tree, [self._one_number(each) for each in given])
            case Apply(function) if function in _FOLDED:
                return self._folded(tree, given)
        # A turn or a pole gets an edge only if it lies at one value of one number.
        turns = tree.function in ("abs", "**") or (tree.function == "/" and not _numbers(given[0]))
        most = 1 if turns or tree.function in STEPPED else 2
        return self._applied(tree, self._fitted(given, most))

    def _order_statistic(self, tree: Apply, given: list[Expression]) -> Expression:
        """By min and max over halves, so that few numbers depend on each other at once."""
        values = given[1:] if tree.function in KTH else given

        def joined(function: str, *terms: Expression) -> Expression:
            whole = self._built(replace(tree, function=function), list(terms))
            return whole if _is_small(whole) else self._apart(whole)

        @cache
        def kth(k: int, start: int, stop: int, first: str, last: str) -> Expression:
            """Of these values, the k-th from the end that the function `first` picks."""
            if k in (1, stop - start):
                return joined(first if k == 1 else last, *values[start:stop])
            # Some of the first k lie in each half. Every other split gives a later value.
            middle, splits = (start + stop + 1) // 2, []
            for left in range(max(0, k - (stop - middle)), min(k, middle - start) + 1):
                halves = (left, start, middle), (k - left, middle, stop)
                splits.append(joined(last, *(kth(*h, first, last) for h in halves if h[0])))
            return reduce(partial(joined, first), splits[1:] + splits[:1])

        def smallest(k: int, count: int) -> Expression:
            if 2 * k <= count:
                return kth(k, 0, count, "min", "max")
            return kth(count + 1 - k, 0, count, "max", "min")

        if (count := len(values)) > _MOST_ORDERED:
            raise TooLarge(
                say(
                    "too_many_ordered",
                    "The equation of {node} puts {count} values in order, which is too many.",
                    node=self._node,
                    count=count,
                ).then(count_instead())
            )
        if tree.function in KTH:
            assert isinstance(given[0], Constant)
            k = int(given[0].value)
            return smallest(k if tree.function == KTH[0] else count + 1 - k, count)
        if count % 2:
            return smallest(count // 2 + 1, count)
        total = joined("+", smallest(count // 2, count), smallest(count // 2 + 1, count))
        return joined("*", Constant(0.5, kind="number"), total)

    def _draw(self, tree: Draw, given: list[Expression]) -> Expression:
        if _is_normal(tree) and self._node in self._noise_apart and _numbers(given[0]):
            noise = self._plain(self._draw(tree, [_ZERO, given[1]]))
            return self._folded(Apply("+", (), kind="number", span=tree.span), [given[0], noise])
        given = self._fitted([self._one_number(each) for each in given])
        draw = with_parts(tree, given)
        if not _is_normal(tree):
            return draw
        mean, sd = given
        if isinstance(sd, Constant):
            return draw if sd.value else mean
        return If(Compare(("==",), (sd, _ZERO), kind="truth"), mean, draw, kind="number")

    def _sum(self, tree: Apply, terms: list[Expression]) -> Expression:
        """One Normal term takes the others into its mean, which saves it a step."""
        at = next((at for at, term in enumerate(terms) if _is_normal(term)), None)
        if at is None:
            return self._folded(tree, [self._plain(each) for each in terms])
        normal = terms.pop(at)
        assert isinstance(normal, Draw)
        mean, sd = normal.arguments
        return self._draw(normal, [self._folded(tree, [mean, *map(self._plain, terms)]), sd])

    def _test(self, tree: Compare, sides: Sequence[Expression]) -> Expression:
        """Tests of the same gap share a step. Apart, they could disagree within a cell."""
        test = self._applied(tree, self._fitted(list(sides)))
        if not (_numbers(test) and isinstance(test, Compare)) or sides[0].kind == "label":
            return test
        (sign,), (left, right) = test.operators, map(self._expanded, test.arguments)
        if _numbers(left, right) < 2:
            return test
        gap = gap_between(left, right)
        turned = gap_between(right, left), _turned(sign)
        for (key, own), guards in product([(gap, sign), turned], [(), self._guards]):
            if made := self._tests.get((key, guards)):
                sign = own
                break
        else:
            is_step = _numbers(test) > 1
            made = self._step("test", test, self._new_variable(ORDERS)) if is_step else test
            self._tests[gap, self._guards] = made
        if isinstance(made, Compare):
            return replace(made, operators=(sign,))
        return InStates(made, orders_for(sign), kind="truth")

    def _folded(self, tree: Apply, terms: list[Expression]) -> Expression:
        """Terms that read the same inputs go together, and then the groups in pairs."""
        if len(terms) == 1:
            return terms[0]
        if tree.function == "+" and not _fits(*terms):
            terms = self._with_running_total(tree, terms)
            if len(terms) == 1:
                return terms[0]
        if not _fits(*terms):
            groups: dict[frozenset[Variable], list[Expression]] = {}
            for term in terms:
                groups.setdefault(frozenset(_inputs(term)), []).append(term)
            if len(groups) > 2:
                terms = [self._folded(tree, group) for group in groups.values()]
                half = len(terms) // 2
                terms = [self._folded(tree, terms[:half]), self._folded(tree, terms[half:])]
            elif len(groups) == 2:
                terms = [self._folded(tree, group) for group in groups.values()]
        return self._applied(tree, self._fitted(terms))

    def _with_running_total(self, tree: Apply, terms: list[Expression]) -> list[Expression]:
        """Many terms that read only states make one step, or else are added one by one.

        Two halves would each have about as many separate values as the whole.
        """
        discrete = [term for term in terms if not _numbers(term)]
        if len(discrete) < 3 or _fits(*discrete):
            return terms
        if not self._adds_in_pairs:
            whole = self._step("sum", with_parts(tree, discrete))
            return [Parent(whole, kind="number"), *filter(_numbers, terms)]
        first = max(next(n for n in range(len(discrete)) if not _fits(*discrete[: n + 1])), 1)
        total = self._applied(tree, discrete[:first]) if first > 1 else discrete[0]
        for term in discrete[first:]:
            total = self._apart(total) if _inputs(term) else total
            total = self._applied(tree, self._fitted([total, term]))
        return [total, *filter(_numbers, terms)]

    def _fitted(self, given: list[Expression], most: int = 2) -> list[Expression]:
        """Arguments that fit one step together. The widest get steps of their own."""
        if (count := _numbers(*given)) > 1:
            expanded = [self._expanded(each) for each in given]
            if _numbers(*expanded) <= count and _fits(*expanded, most=most):
                return expanded if all(map(_is_small, expanded)) else given
        for at in sorted(range(len(given)), key=lambda at: -len(_inputs(given[at]))):
            if not _fits(*given, most=most) and len(_inputs(given[at])) > 1:
                given[at] = self._apart(given[at])
        return given

    def _expanded(self, tree: Expression) -> Expression:
        """With each function of two numbers written out, so that `max(X, Y) - X` can be 0."""
        if isinstance(tree, Parent) and tree.variable.is_numeric:
            step = self.steps[tree.variable.name]
            is_function = len(step.numeric_inputs) == 2 and not is_random(step.tree)
            return step.tree if is_function else tree
        return with_parts(tree, [self._expanded(part) for part in parts(tree)])

    def _applied(self, tree: Apply | Compare, given: Sequence[Expression]) -> Expression:
        """The tree with these arguments, worked out now if they are all constant."""
        whole = with_parts(tree, given)
        if all(isinstance(each, Constant) for each in given):
            with suppress(Undefined):
                value = evaluate(whole, Rows.every(())).item()
                return Constant(value, kind=tree.kind, span=tree.span)
        return whole
