"""Smoothing a 10-variable template, against pyAgrum on the unrolled network, and pgmpy.

Each side starts from its own built model, with nothing compiled, and ends with the posterior of
every unobserved node at every step. Unrolling is not charged to pyAgrum, whose quicker engine
counts. Left alone it underflows and calls a long run of evidence impossible, so the sensors' tables
are scaled for it to give a total of one. Answers are compared, and times are of the processor.

pgmpy is asked for all the steps in one call, which is its quickest way. Its answers are then wrong:
they agree with enumeration only when each call asks about one step, at the cost of a pass for each.
"""

import math
import signal
import time
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pyagrum as gum

import pgm_widgets as pw

from ..agrum import ENGINES, in_child
from ..timing import Folders, Row

Rows = dict[str, list[str]]

PEER_SECONDS = 5


def template(chains: int) -> pw.DynamicNet:
    """Ten binary nodes: coupled hidden chains first, and then sensors on them."""
    rng = np.random.default_rng(chains)
    parents = {f"V{i}": [f"V{j}[t-1]" for j in (i, i - 1) if j >= 0] for i in range(chains)}
    parents |= {f"V{i}": [f"V{(-1 - i) % chains}"] for i in range(chains, 10)}
    return pw.DynamicNet(
        [*parents, *[(parent, name) for name, own in parents.items() for parent in own]],
        cpts={name: rng.dirichlet([1, 1], [2] * len(own)) for name, own in parents.items()},
        start={f"V{i}": rng.dirichlet([1, 1]) for i in range(chains)},
    )


@cache
def lone_nodes(steps: int) -> gum.BayesNet:
    """pyAgrum takes many seconds to add these, so they are made once and each fork fills them."""
    return pw.to_pyagrum(pw.DynamicNet(template(2).variables).unroll(steps))


def unseen(model: pw.DynamicNet, rows: Rows) -> list[str]:
    return [name for name in model.variables if name not in rows]


def ours(model: pw.DynamicNet, rows: Rows) -> Callable[[], object]:
    from pgm_widgets.inference.dynamic import step
    from pgm_widgets.inference.exact import sweep

    def run() -> object:
        for cached in (step._plan, step._batch_plan, sweep._pattern):
            cached.cache_clear()
        found = model.uncompiled().posterior(rows)
        return [found[name].values for name in unseen(model, rows)]

    return run


def agrum(model: pw.DynamicNet, rows: Rows, engine: str) -> Callable[[], object]:
    steps = len(rows["V9"])
    network, evidence = lone_nodes(steps), model.unrolled_evidence(rows)
    scale = math.exp(-model.log_likelihood(rows) / len(evidence))
    for family in model.unroll(steps).families:
        for parent in reversed(family.parent_names):
            network.addArc(parent, family.name)
        table = family.table * (scale if family.name in evidence else 1)
        network.cpt(family.name).fillWith(table.ravel().tolist())

    def run() -> object:
        inference = getattr(gum, engine)(network)
        inference.setNumberOfThreads(1)
        inference.setEvidence(evidence)
        inference.makeInference()
        return [
            [inference.posterior(f"{name}[{t}]").toarray() for t in range(steps)]
            for name in unseen(model, rows)
        ]

    return run


def pgmpy(model: pw.DynamicNet, rows: Rows) -> Callable[[], object]:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import DBNInference
    from pgmpy.models import DynamicBayesianNetwork

    network, tables, steps = DynamicBayesianNetwork(), [], len(rows["V9"])
    network.add_edges_from([((a, 0), (b, 0)) for a, b in model.edges])
    network.add_edges_from([((a, 0), (b, 1)) for a, b, _ in model.lagged_edges])
    for name in model.variables:
        for t in (0, 1):
            family = model.family(name, t)
            parents = [(p[:-5], 0) if "[" in p else (p, t) for p in family.parent_names]
            *sizes, size = family.table.shape
            values = family.table.reshape(-1, size).T
            tables.append(TabularCPD((name, t), size, values, parents or None, sizes or None))
    network.add_cpds(*tables)
    evidence = {(n, t): model.states(n).index(s) for n in rows for t, s in enumerate(rows[n])}
    asked = [[(name, t) for t in range(steps)] for name in unseen(model, rows)]

    def run() -> object:
        found = DBNInference(network).backward_inference([n for a in asked for n in a], evidence)
        return [[found[each].values for each in own] for own in asked]

    return run


def timed(side: Callable, *arguments) -> tuple[float, object]:
    """The median seconds of runs that take a third of a second in all, and the answer or error."""
    run, times = side(*arguments), []
    while sum(times) < 0.3:
        before = time.process_time()
        try:
            answer = run()
        except (ValueError, KeyError, gum.GumException) as error:
            return math.nan, type(error).__name__
        times.append(time.process_time() - before)
    return float(np.median(times)), np.array(answer)


def capped(side: Callable, *arguments) -> tuple[float, object]:
    """As `timed`, but the process ends if the peer is too slow. Building its model is free."""
    run = side(*arguments)
    signal.setitimer(signal.ITIMER_PROF, PEER_SECONDS)
    return timed(lambda: run)


def compared(name: str, own: tuple, peer_name: str, results: list) -> Row:
    task, answered = f"Smoothing, against {peer_name}", [r for r in results if r and r[0] == r[0]]
    if not answered:
        errors = [f"raised {result[1]}" for result in results if result]
        why = errors[0] if errors else f"took over {PEER_SECONDS} s"
        return Row(task, name, own[0], remark=f"{peer_name} {why}")
    seconds, answer = min(answered, key=lambda result: result[0])
    gap = np.abs(answer - own[1]).max()
    remark = "" if gap < 1e-9 else f"{peer_name} is out by {gap:.2g}"
    return Row(task, name, own[0], seconds, peer_name, remark)


def rows(folders: Folders) -> Iterator[Row]:
    import pgmpy.inference as _  # noqa: F401  Loaded once, before the forks.

    for chains, steps in [(2, 1000), (5, 1000), (8, 1000), (2, 50)]:
        model = template(chains)
        drawn = model.sample(steps, seed=0)
        seen = {name: drawn[name].tolist() for name in model.variables[chains:]}
        name, own = f"{chains} chains, {steps:,} steps", timed(ours, model, seen)
        lone_nodes(steps)
        results = [in_child(capped, agrum, model, seen, engine, seconds=60) for engine in ENGINES]
        yield compared(name, own, "pyAgrum", results)
        if chains == 2:
            yield compared(name, own, "pgmpy", [in_child(capped, pgmpy, model, seen, seconds=60)])
