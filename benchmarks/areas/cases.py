"""`predict` on 100,000 rows of text with 30% gaps, beside a loop over pyAgrum's fastest engine.

Both sides start from the same frame and have been used once. pyAgrum is timed on the first rows
only, and its time is scaled up. Its answers are checked against ours. Each time is the mean over
four targets, spread evenly from the network's first variable to its last.
"""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyagrum as gum

import pgm_widgets as pw

from ..timing import Folders, Row, median_seconds

NETWORKS = ("alarm", "barley", "hepar2", "pathfinder", "andes")
ENGINES = ("LazyPropagation", "VariableElimination")
ROWS, PEER_ROWS, GAPS, TARGETS = 100_000, 300, 0.3, 4


def looped(network: gum.BayesNet, engine: str, cases: pd.DataFrame, target: str) -> np.ndarray:
    inference = getattr(gum, engine)(network)
    inference.setNumberOfThreads(1)
    inference.addTarget(target)
    answers = []
    for row in cases.drop(columns=target).to_dict("records"):
        inference.setEvidence({name: cell for name, cell in row.items() if isinstance(cell, str)})
        inference.makeInference()
        answers.append(inference.posterior(target).toarray())
    return np.array(answers)


def compared(model: pw.BayesNet, cases: pd.DataFrame, target: str) -> tuple[float, float]:
    network, few, times = pw.to_pyagrum(model), cases.head(PEER_ROWS), []
    expected = model.predict(cases, target).head(PEER_ROWS)
    for engine in ENGINES:
        looped(network, engine, few.head(1), target)
        start = time.perf_counter()
        found = looped(network, engine, few, target)
        times.append((time.perf_counter() - start) * ROWS / PEER_ROWS)
        np.testing.assert_allclose(found, expected, atol=1e-6)
    return median_seconds(lambda: model.predict(cases, target), 0.3), min(times)


def rows(folders: Folders) -> Iterator[Row]:
    for name in NETWORKS:
        model = pw.load(folders.networks / f"{name}.bif.gz")
        cases = model.sample(ROWS, seed=0).astype("string")
        cases = cases.mask(np.random.default_rng(0).random(cases.shape) < GAPS)
        places = np.linspace(0, len(model.variables) - 1, TARGETS).astype(int)
        ours, peer = np.array([compared(model, cases, model.variables[at]) for at in places]).T
        yield Row(
            f"predict, {ROWS:,} rows with {GAPS:.0%} gaps",
            f"{name}, {len(model.variables)} nodes",
            ours.mean(),
            peer.mean(),
            "pyAgrum",
            f"pyAgrum timed on {PEER_ROWS} rows; {min(peer / ours):.0f}x to "
            f"{max(peer / ours):.0f}x by target",
        )
