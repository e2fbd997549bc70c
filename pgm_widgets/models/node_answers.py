"""What a model answers for each node. A card or a picture picks its body by the answer's type."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..core.arrays import Floats
from ..core.marginals import Marginals

AnswerType: TypeAlias = Literal["probabilities", "options", "utility", "density"]


@dataclass(frozen=True)
class Probabilities:
    """A probability for each of a node's states."""

    values: list[float]
    type: Literal["probabilities"] = "probabilities"


@dataclass(frozen=True)
class OptionValues:
    """A decision's answer: the total expected utility if each option were taken now.

    An option has None where the evidence rules it out. `best` are the places of the highest.
    `waits_for` names what the best policy looks at, if it does better than any one option.
    """

    values: list[float | None]
    best: list[int]
    waits_for: list[str]
    type: Literal["options"] = "options"


@dataclass(frozen=True)
class ExpectedValue:
    """A utility node's expectation, and the least and the greatest number in its table."""

    value: float
    low: float
    high: float
    type: Literal["utility"] = "utility"


@dataclass(frozen=True)
class Density:
    """A number's mean, its 90% interval from `low` to `high`, and its outline.

    `heights` are those of equal cells from `start` to `stop`, and `stems` has each point mass's
    value and height. Heights run from 0 to 1. `mean` is None where it may not exist,
    and a card then shows the `median`. `mean_error` is in the number's own unit.
    `is_whole` says that it takes several values, all of them whole numbers.
    """

    mean: float | None
    median: float
    low: float
    high: float
    start: float
    stop: float
    heights: list[float]
    stems: list[tuple[float, float]]
    is_whole: bool = False
    mean_error: float = 0.0
    type: Literal["density"] = "density"


@dataclass(frozen=True)
class Refusal:
    """Why one node has no answer, though others have."""

    reason: str
    type: Literal["refused"] = "refused"


NodeAnswer: TypeAlias = Probabilities | OptionValues | ExpectedValue | Density | Refusal


@dataclass(frozen=True)
class NodeAnswers:
    """Every node's answer under some evidence.

    Probabilities lie in one vector, `posteriors`, so that a thousand nodes cost no more to send
    than one array. `others` has the answers of any other type. `weights` is the evidence as the
    engine took it, and `log_total` is log Z(evidence) where the evidence is an event.
    `expected_utility` is a decision network's total under its best policies.
    """

    posteriors: Marginals
    weights: Mapping[int, int | Floats] = field(default_factory=dict)
    log_total: float | None = None
    others: Mapping[str, NodeAnswer] = field(default_factory=dict)
    expected_utility: float | None = None
