"""The native format: versioned JSON that holds a whole document exactly.

It has one table row to a line, so that a small edit makes a small diff. Edited models share their
unchanged families, whose text is kept, so saving after an edit formats only what changed.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any
from weakref import WeakKeyDictionary

from ...core.errors import FormatError, PGMError
from ...core.evidence import (
    Evidence,
    Finding,
    Likelihood,
    SoftFinding,
    Target,
    check_evidence,
    check_finding,
)
from ...core.messages import say
from ...core.ranges import Between, OneOf
from ...core.variable import Variable, first_repeat
from ...document.document import Document
from ...document.settings import LearningSettings, StepLabels, TimeSettings
from ...document.timeline import checked_time
from ...learning.classifiers.naive_bayes import BernoulliNaiveBayes, MultinomialNaiveBayes
from ...learning.classifiers.network import BayesNetClassifier
from ...models.bayes_net import BayesNet
from ...models.chain_graph import ChainGraph
from ...models.decisions.network import DecisionNet
from ...models.definitions.equation import Equation
from ...models.definitions.noisy_max import NoisyMax
from ...models.definitions.ranked import Ranked
from ...models.directed import DirectedModel
from ...models.dynamic.lags import split_lag
from ...models.dynamic.network import DynamicNet
from ...models.family import Family
from ...models.markov_net import MarkovNet
from ...models.model import Model
from ...models.notes import as_roles
from ...models.pieces import MOST_EAGER_CELLS
from ...models.sequences.crf import CRF
from ...models.sequences.gaussian_hmm import GaussianHMM
from ...models.sequences.hmm import HMM
from ..limits import FileTooLarge, check_cells
from ..reporting import at_line

TAG = "pgm-widgets"
VERSION = 2
"""Version 2 only adds entries to version 1, so one reader serves both."""
KINDS: dict[str, Any] = {
    cls.kind: cls
    for cls in (
        BayesNet,
        DecisionNet,
        DynamicNet,
        MarkovNet,
        ChainGraph,
        HMM,
        GaussianHMM,
        CRF,
        BayesNetClassifier,
        BernoulliNaiveBayes,
        MultinomialNaiveBayes,
    )
}

_ENTRIES = {"format", "version", "kind", *(f.name for f in fields(Document) if f.compare)}
_COMMENTED_ROLES = {"latent": "hidden"} | {
    role: role for role in ("selected", "adjusted", "exposure", "outcome")
}
_FINDINGS: dict[str, Callable[[Any], Finding]] = {
    "likelihood": Likelihood,
    "target": Target,
    "between": lambda ends: Between(*ends),
    "oneof": OneOf,
}
_family_texts: WeakKeyDictionary[Family, str] = WeakKeyDictionary()
_one_line = json.JSONEncoder(ensure_ascii=False).encode


def write(document: Document, remarks: list[str]) -> str:
    model = document.model
    if getattr(model, "kind", None) not in KINDS:
        raise FormatError(
            say(
                "wrong_type",
                "A {type} is not a model that can be saved.",
                type=type(model).__name__,
            )
        )
    work = {
        "evidence": _plain_evidence(document.evidence),
        "source": document.source,
        "actions": dict(document.actions),
        "scenarios": {name: _plain_evidence(each) for name, each in document.scenarios.items()},
        "collapsed": sorted(document.collapsed),
        "learning": document.learning and document.learning.to_dict(),
        "time": _plain_time(document.time),
    }
    content = (
        {"nodes": model.families, "notes": model.notes.to_dict()}
        if isinstance(model, DirectedModel)
        else model.to_dict()
    )
    if isinstance(model, DynamicNet):
        content |= {"start": model.start_families, "static": model.static}
    head = {"format": TAG, "version": VERSION, "kind": model.kind}
    pieces: list[str] = []
    _lay_out(head | {key: v for key, v in work.items() if v} | {"model": content}, "\n", pieces)
    return "".join([*pieces, "\n"])


def _lay_out(value: Any, indent: str, pieces: list[str]) -> None:
    """JSON with each innermost list on one line."""
    inner = indent + " "
    if isinstance(value, Family):
        if value not in _family_texts:
            own: list[str] = []
            _lay_out(value.to_dict(), indent, own)
            _family_texts[value] = "".join(own)
        pieces.append(_family_texts[value])
    elif isinstance(value, Mapping) and value:
        for at, (key, item) in enumerate(value.items()):
            pieces.append(f"{',' if at else '{'}{inner}{_one_line(str(key))}: ")
            _lay_out(item, inner, pieces)
        pieces.append(indent + "}")
    elif isinstance(value, list | tuple) and value and isinstance(value[0], _NESTED):
        for at, item in enumerate(value):
            pieces.append(("," if at else "[") + inner)
            _lay_out(item, inner, pieces)
        pieces.append(indent + "]")
    else:
        pieces.append(_one_line(value))


_NESTED = (list, tuple, dict, Family)


def _plain_evidence(evidence: Evidence) -> dict[str, Any]:
    return {name: _plain_finding(finding) for name, finding in evidence.items()}


def _plain_time(time: TimeSettings) -> dict[str, Any]:
    findings = {name: list(map(_plain_finding, own)) for name, own in time.findings.items()}
    plain = vars(time) | {"findings": findings, "labels": time.labels and vars(time.labels)}
    usual = vars(TimeSettings())
    return {key: value for key, value in plain.items() if value != usual[key]}


def _plain_finding(finding: Finding | None) -> Any:
    kind = type(finding).__name__.lower()
    if isinstance(finding, Between | OneOf):
        return {kind: finding.arguments}
    return {kind: finding.values} if isinstance(finding, SoftFinding) else finding


def read(text: str, remarks: list[str]) -> Document:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise at_line(
            error.lineno, say("malformed_json", "The JSON is malformed: {cause}.", cause=error.msg)
        ) from None
    except RecursionError:
        raise FileTooLarge(say("too_deep", "The JSON is nested too deeply.")) from None
    except FormatError:
        raise
    except ValueError as error:
        raise FormatError(
            say("malformed_json", "The JSON is malformed: {cause}.", cause=str(error))
        ) from None
    if not isinstance(data, dict) or data.get("format") != TAG:
        raise FormatError(
            say(
                "not_a_model",
                'This JSON is not a saved model: it lacks "format": "{tag}".',
                tag=TAG,
            )
        )
    if type(version := data.get("version")) is not int or version < 1:
        raise FormatError(
            say(
                "bad_version",
                "The version must be a whole number from 1, not {version!r}.",
                version=version,
            )
        )
    if version > VERSION:
        raise FormatError(
            say(
                "newer_version",
                "This is version {version} of the format, and this release reads up to version "
                "{newest}. Upgrade pgm-widgets to open it.",
                version=version,
                newest=VERSION,
            )
        )
    try:
        if unknown := [key for key in data if key not in _ENTRIES]:
            remarks.append(
                say(
                    "unknown_entries",
                    "Unknown entries were left out: {entries:and}.",
                    entries=unknown,
                )
            )
        document = _document(data)
        return _with_commented_roles(document, remarks) if version == 1 else document
    except PGMError:
        raise
    except KeyError as missing:
        raise FormatError(
            say("missing_entry", "The entry {entry!r} is missing.", entry=missing.args[0])
        ) from None
    except (
        TypeError,
        ValueError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise FormatError(
            say("bad_entry", "An entry has the wrong form: {cause}.", cause=str(error))
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        twice = first_repeat([key for key, _ in pairs])
        raise FormatError(
            say("repeated_entry", "The JSON has the entry {name!r} twice.", name=twice)
        )
    return entries


def _document(data: dict[str, Any]) -> Document:
    if data["kind"] not in KINDS:
        raise FormatError(
            say("unknown_kind", "There is no kind of model called {name!r}.", name=data["kind"])
        )
    if data["kind"] in (BayesNet.kind, DecisionNet.kind, BayesNetClassifier.kind):
        # Short rules imply large tables.
        nodes = data["model"].get("network", data["model"])["nodes"]
        sizes = {node["name"]: 0 if node.get("numeric") else len(node["states"]) for node in nodes}
        check_cells(sum(_compiled_cells(node, sizes) for node in nodes))
    if data["kind"] == DynamicNet.kind:
        nodes = [*data["model"]["nodes"], *data["model"].get("start", ())]
        sizes = {node["name"]: len(node.get("states", ())) for node in nodes}
        parents = [name for node in nodes for name in node["parents"]]
        sizes |= {name: sizes.get(split_lag(name)[0], 1) for name in parents}
        check_cells(sum(_compiled_cells(node, sizes) for node in nodes))
    model = KINDS[data["kind"]].from_dict(data["model"])
    if not isinstance(model, Model):
        return Document(model)
    source, domain = data.get("source"), model.domain
    time = data.get("time", {})
    columns = {
        name: tuple(_finding(name, each) for each in column)
        for name, column in time.get("findings", {}).items()
    }
    labels = StepLabels(**time["labels"]) if "labels" in time else None
    document = Document(
        model,
        _evidence(model, data.get("evidence", {})),
        None if source is None else domain[source].name,
        {n: _action(domain[n], value) for n, value in data.get("actions", {}).items()},
        {name: _evidence(model, each) for name, each in data.get("scenarios", {}).items()},
        frozenset(model.names(data.get("collapsed", []))),
        LearningSettings.from_dict(data["learning"]) if "learning" in data else None,
        TimeSettings(**time | {"findings": columns, "labels": labels}),
    )
    return checked_time(document)


def _compiled_cells(node: Mapping[str, Any], sizes: Mapping[str, int]) -> int:
    """The cells that loading a node will make. A wide rule that can be split makes none."""
    cells = math.prod(sizes.get(name, 1) for name in (node["name"], *node["parents"]))
    can_split = any(node.get(kind.key) for kind in (NoisyMax, Ranked, Equation))
    return 0 if can_split and cells > MOST_EAGER_CELLS else cells


def _action(variable: Variable, value: object) -> Any:
    if variable.is_numeric:
        return check_finding(variable, value)
    return variable.states[variable.index(value)]


def _with_commented_roles(document: Document, remarks: list[str]) -> Document:
    """Version 1 kept DAGitty's marks and pgmpy's latents as comments, such as "latent, outcome"."""
    if not isinstance(model := document.model, Model):
        return document
    roles = dict(model.notes.roles)
    for name, comment in model.notes.comments.items():
        if _COMMENTED_ROLES.keys() >= set(words := comment.split(", ")):
            try:
                roles.setdefault(name, as_roles(name, [_COMMENTED_ROLES[word] for word in words]))
            except PGMError as clash:
                kept = say("role_dropped", "Its comment is kept, and it has no role.")
                remarks.append(clash.sentence.then(kept))
    return replace(document, model=model.with_notes(roles=roles))


def _evidence(model: Model, plain: dict[str, Any]) -> Evidence:
    return check_evidence(model.domain, {n: _finding(n, each) for n, each in plain.items()})


def _finding(name: str, plain: Any) -> Any:
    if not isinstance(plain, dict):
        return plain
    if len(plain) != 1 or (kind := next(iter(plain))) not in _FINDINGS:
        raise FormatError(
            say(
                "bad_finding",
                "The finding on {variable} must be a state, likelihood or target.",
                variable=name,
            )
        )
    return _FINDINGS[kind](plain[kind])
