"""Networks made from a seed, in shapes that the public ones do not have."""

from itertools import pairwise

import numpy as np

import pgm_widgets as pw


def with_random_tables(parents: list[list[int]], sizes: list[int], seed: int = 0) -> pw.BayesNet:
    rng = np.random.default_rng(seed)
    names = [f"V{node}" for node in range(len(sizes))]
    edges = [(names[p], name) for name, some in zip(names, parents, strict=True) for p in some]
    states = {name: [f"s{at}" for at in range(k)] for name, k in zip(names, sizes, strict=True)}
    cpts = {
        name: rng.dirichlet(np.ones(size), [sizes[p] for p in some])
        for name, size, some in zip(names, sizes, parents, strict=True)
    }
    return pw.BayesNet(names + edges, states, cpts)


def random_network(nodes: int, reach: int, least: int = 2, most: int = 4) -> pw.BayesNet:
    """Nodes have up to three parents among the `reach` before, and `least` to `most` states."""
    rng = np.random.default_rng(nodes)
    parents = [
        (node - 1 - rng.permutation(min(node, reach))[: rng.integers(1, 4)]).tolist()
        for node in range(nodes)
    ]
    return with_random_tables(parents, rng.integers(least, most + 1, nodes).tolist())


def grid(side: int) -> pw.BayesNet:
    nodes = range(side * side)
    parents = [[n - side] * (n >= side) + [n - 1] * (n % side > 0) for n in nodes]
    return with_random_tables(parents, [2] * len(nodes))


def naive_bayes(features: int) -> pw.BayesNet:
    return with_random_tables([[]] + [[0]] * features, [4] + [2] * features)


def chain(nodes: int) -> pw.BayesNet:
    return with_random_tables([[]] + [[node] for node in range(nodes - 1)], [3] * nodes)


def layered(widths: list[int], states: list[int], most_parents: int, certain: float) -> pw.BayesNet:
    """Layers of causes and effects as experts build them, with a share of rows that are certain."""
    rng = np.random.default_rng(widths)
    parents: list[list[int]] = [[] for _ in range(widths[0])]
    for before, width in pairwise(widths):
        start = len(parents) - before
        for place in np.linspace(0, before - 1, width):
            nearest = np.abs(np.arange(before) - place + rng.normal(0, 2, before)).argsort()
            parents.append((start + nearest[: rng.integers(1, most_parents + 1)]).tolist())
    model = with_random_tables(parents, rng.choice(states, len(parents)).tolist())
    for name in model.variables[widths[0] :]:
        table = model.cpt(name).values
        sure = rng.random((*table.shape[:-1], 1)) < certain
        model = model.with_cpt(name, np.where(sure, table == table.max(-1, keepdims=True), table))
    return model


def nearly_deterministic(nodes: int, seed: int) -> pw.BayesNet:
    """Each node is near the mean of up to three of the ten before it, which misleads a climb."""
    rng = np.random.default_rng([nodes, seed])
    parents = [
        (
            node - 1 - rng.permutation(min(node, 10))[: rng.choice(4, p=[0.1, 0.3, 0.4, 0.2])]
        ).tolist()
        for node in range(nodes)
    ]
    model = with_random_tables(parents, rng.integers(2, 5, nodes).tolist(), seed)
    for name in model.variables:
        *sizes, states = model.cpt(name).values.shape
        if sizes:
            levels = np.meshgrid(*(np.linspace(0, states - 1, k) for k in sizes), indexing="ij")
            table = np.exp(-((np.arange(states) - np.mean(levels, axis=0)[..., None]) ** 2) / 0.15)
            model = model.with_cpt(name, table / table.sum(axis=-1, keepdims=True))
    return model
