"""Which findings make evidence impossible."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from ...core.errors import TooLarge
from ...core.factors import Weights
from .engine import Engine


def minimal_conflict(engine: Engine, weights: Weights) -> list[int]:
    """Given impossible evidence, findings that conflict and of which none can be spared.

    The list is empty if Z is zero with no evidence at all.
    """

    def are_impossible(chosen: list[int]) -> bool:
        try:
            return engine.log_total({v: weights[v] for v in chosen}) == -math.inf
        except TooLarge:  # Fewer findings cut fewer loops. Keeping a suspect is the safe side.
            return False

    suspects = [v for v, w in weights.items() if not (isinstance(w, np.ndarray) and w.all())]
    return culprits_among(suspects, are_impossible)


def culprits_among(findings: list[int], are_impossible: Callable[[list[int]], bool]) -> list[int]:
    """Of findings that are impossible together, some that still are, with none to spare.

    The shortest impossible prefix of the findings must end in a culprit, so each culprit costs
    one binary search.
    """
    suspects, culprits = list(findings), list[int]()

    def impossible_with(count: int) -> bool:
        return are_impossible([*culprits, *suspects[:count]])

    while suspects and not impossible_with(0):
        last = len(suspects) - 1
        if impossible_with(last):
            last = bisect_left(range(last), True, lo=1, key=impossible_with) - 1
        culprits.append(suspects[last])
        del suspects[last:]
    return culprits[::-1]
