"""Slips in graph text. Each makes a new node and loses an edge, which can change a causal verdict.

Only nodes without a table are doubted: whoever gave a node its numbers meant it to be there.
"""

import re
from unicodedata import normalize

from ...core.errors import PGMError
from ...core.graphs.graph import MixedGraph
from ...core.messages import say, tr
from ...models.bayes_net import BayesNet

# Between digits a separator counts, since X1_11 is not X11_1.
_SEPARATORS = re.compile(r"(?<!\d)[\s_]+|[\s_]+(?!\d)|[\u200b-\u200d\ufeff]")
_SIGNS = re.compile(r"\s*[^\w\s][^\w]*")
_LONG_WORD = re.compile(r"[a-zA-Z]{5,}")


def _key(name: str) -> str:
    return _SEPARATORS.sub("", normalize("NFKC", name).casefold())


def check_spelling(model: BayesNet, graph: MixedGraph) -> None:
    """Refuse two spellings of one name, and a lone node that reads as an edge."""
    first: dict[str, str] = {}
    for name in model.variables:
        twin = first.setdefault(_key(name), name)
        if twin != name and (model.family(name).is_blank or model.family(twin).is_blank):
            raise PGMError(
                say(
                    "twin_names",
                    "The graph has both {first!r} and {second!r}. If they are one variable, spell "
                    "it one way. If they are two, give one of them another name.",
                    first=twin,
                    second=name,
                )
            )
        is_lone = not graph.parents[name] and not graph.children[name]
        if is_lone and model.family(name).is_blank and _joins_two_nodes(name, model):
            raise PGMError(
                say(
                    "edge_as_name",
                    "{name!r} was read as a variable with no edges. If it is an edge, write it "
                    "with -> or <-> in graph text. If it is a variable, give it another name.",
                    name=name,
                )
            )


def _joins_two_nodes(name: str, model: BayesNet) -> bool:
    return any(
        name[:at] in model.domain and name[end:] in model.domain
        for signs in _SIGNS.finditer(name)
        for at in range(*signs.span())
        for end in range(at + 1, signs.end() + 1)
    )


def spelling_remarks(model: BayesNet) -> list[str]:
    """A sentence on the first two names that one slip of a key could turn into each other."""
    first: dict[str, str] = {}
    for name in model.variables:
        if model.family(name).is_blank and " <-> " not in name:
            letters = [at for word in _LONG_WORD.finditer(name) for at in range(*word.span())]
            for shorter in [name, *(name[:at] + name[at + 1 :] for at in letters)]:
                if (other := first.setdefault(_key(shorter), name)) != name:
                    remark = tr(
                        "{first!r} and {second!r} were taken as two variables.",
                        first=other,
                        second=name,
                    )
                    return [remark]
    return []
