"""Gaussian networks against pgmpy, pyAgrum and R's bnlearn, by CPU time.

Posteriors: a quarter of the nodes are observed, at new values in each call, and the mean and spread
of every other node are read. Models are built before the clock starts. Learning runs from a frame
in memory to a graph, and all graphs are scored by our BIC. pyAgrum has no Gaussian search to set
beside it, only PC. bnlearn's exact imputation gives the posterior means alone.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pgmpy.causal_discovery import HillClimbSearch
from pgmpy.models import LinearGaussianBayesianNetwork
from pyagrum import clg
from threadpoolctl import threadpool_limits

import pgm_widgets as pw

from ..timing import Folders, Row

ROWS = 2000
PGMPY_COLUMNS = 14
"""pgmpy's search takes minutes on a whole network, so it gets only the first columns."""
PYAGRUM_NODES = 50
"""pyAgrum eliminates afresh for each posterior, which takes too long on larger networks."""

# It prints the seconds for a search, those for one case's posterior means, and then the edges.
R_SCRIPT = """
suppressMessages(library(bnlearn))
files <- commandArgs(TRUE)
rows <- read.csv(files[1], check.names = FALSE)
cpu <- function(call, times) sum(system.time(for (i in 1:times) call())[1:2]) / times
search <- cpu(function() graph <<- hc(rows, score = "bic-g"), 1)
truth <- empty.graph(names(rows))
arcs(truth) <- as.matrix(read.csv(files[2], colClasses = "character"))
fitted <- bn.fit(truth, rows)
case <- rows[1, ]
case[-seq(1, ncol(rows), 4)] <- NA_real_
means <- function() impute(fitted, case, method = "exact")
invisible(means())
cat(search, cpu(means, 5), paste(arcs(graph)[, 1], arcs(graph)[, 2]), sep = "\\n")
"""


def cpu_seconds(call: Callable[[], object], budget: float = 0.3, least: int = 3) -> float:
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return statistics.median(times)


def rows(folders: Folders) -> Iterator[Row]:
    # Idle BLAS threads spin, and would count as CPU time.
    with threadpool_limits(1):
        yield from measured(folders)


def measured(folders: Folders) -> Iterator[Row]:
    has_r = shutil.which("Rscript") and not run_r("-e", "library(bnlearn)").returncode
    if not has_r:
        print("Skipping bnlearn: there is no Rscript that has it.", file=sys.stderr)
    for name in ("ecoli70", "magic-niab", "arth150"):
        file = folders.networks.parent / "models" / "gaussian" / f"{name}.json"
        nodes = json.loads(file.read_text())["cpds"]
        model = our_network(nodes)
        frame = model.sample(ROWS, seed=0)
        cases = frame.iloc[:50, ::4]
        ours = posterior_seconds(model, cases)
        peer = by_pgmpy(file, model, cases)
        yield Row("Gaussian posteriors, pgmpy", name, ours, peer, "pgmpy")
        moving = moving_seconds(model, frame)
        yield Row("Gaussian posteriors, other nodes observed", name, moving, peer, "pgmpy")
        if len(nodes) <= PYAGRUM_NODES:
            peer = by_pyagrum(nodes, model, cases)
            yield Row("Gaussian posteriors, pyAgrum", name, ours, peer, "pyAgrum")
        if has_r:
            searching, imputing, edges = by_bnlearn(frame, model)
            yield Row("Gaussian posteriors, bnlearn", name, ours, imputing, "bnlearn", "means only")
            yield search(name, frame, searching, edges, "bnlearn")
        if name == "ecoli70":
            part = frame.iloc[:, :PGMPY_COLUMNS]
            yield search(f"{PGMPY_COLUMNS} columns of {name}", part, *pgmpy_search(part), "pgmpy")


def our_network(nodes: dict[str, Any]) -> Any:
    def equation(node: dict[str, Any]) -> Any:
        numbers = node["coefficients"]
        terms = "".join(f" + {numbers[p][0]} * `{p}`" for p in node["parents"])
        sd = node["variance"][0] ** 0.5
        return pw.Equation(f"Normal({numbers['(Intercept)'][0]}{terms}, {sd})")

    edges = [(parent, name) for name, node in nodes.items() for parent in node["parents"]]
    return pw.BayesNet([*nodes, *edges], cpts={n: equation(node) for n, node in nodes.items()})


def moments(model: Any, given: dict[str, float]) -> dict[str, tuple[float, float]]:
    posteriors = model.marginals(given).items()
    return {name: (each.mean(), each.std()) for name, each in posteriors if name not in given}


def posterior_seconds(model: Any, cases: Any) -> float:
    findings = cycle(cases.to_dict("records"))
    return cpu_seconds(lambda: moments(model, next(findings)))


def moving_seconds(model: Any, frame: Any) -> float:
    """With another quarter of the nodes observed in each call, so that no plan can be reused."""
    rng, count = np.random.default_rng(0), frame.shape[1]
    chosen = (rng.permutation(count)[::4] for _ in range(50))
    findings = cycle([frame.iloc[0, places].to_dict() for places in chosen])
    return cpu_seconds(lambda: moments(model, next(findings)))


def check_agreement(model: Any, cases: Any, theirs: dict[str, Any]) -> None:
    ours = moments(model, cases.iloc[0].to_dict())
    np.testing.assert_allclose([theirs[name] for name in ours], list(ours.values()), atol=1e-4)


def by_pgmpy(file: Path, model: Any, cases: Any) -> float:
    network = LinearGaussianBayesianNetwork.load(str(file))
    findings = cycle([cases.iloc[[at]] for at in range(len(cases))])
    names, means, covariance = network.predict_probability(next(findings))
    found = zip(means[0], np.diag(covariance) ** 0.5, strict=True)
    check_agreement(model, cases, dict(zip(names, found, strict=True)))
    return cpu_seconds(lambda: network.predict_probability(next(findings)))


def by_pyagrum(nodes: dict[str, Any], model: Any, cases: Any) -> float:
    network = clg.CLG()
    for name, node in nodes.items():
        mean, sd = node["coefficients"]["(Intercept)"][0], node["variance"][0] ** 0.5
        network.add(clg.GaussianVariable(name, mean, sd))
    for parent, child in model.edges:
        network.addArc(parent, child, nodes[child]["coefficients"][parent][0])
    engine, found = clg.CLGVariableElimination(network), {}

    def answer() -> None:
        engine.updateEvidence(cases.iloc[0].to_dict())
        found.update((name, engine.posterior(name)) for name in nodes if name not in cases)

    seconds = cpu_seconds(answer, least=1)
    check_agreement(model, cases, {name: (each.mu(), each.sigma()) for name, each in found.items()})
    return seconds


def run_r(*arguments: object) -> subprocess.CompletedProcess[str]:
    command, settings = (
        ["Rscript", *map(str, arguments)],
        os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    return subprocess.run(command, capture_output=True, text=True, env=settings)


def by_bnlearn(frame: Any, model: Any) -> tuple[float, float, list[tuple[str, ...]]]:
    with tempfile.TemporaryDirectory() as folder:
        script, table, arcs = (Path(folder) / name for name in ("run.R", "rows.csv", "arcs.csv"))
        script.write_text(R_SCRIPT)
        frame.to_csv(table, index=False)
        pd.DataFrame(model.edges, columns=["from", "to"]).to_csv(arcs, index=False)
        result = run_r(script, table, arcs)
    if result.returncode:
        raise RuntimeError(result.stderr)
    searching, imputing, *edges = result.stdout.splitlines()
    return float(searching), float(imputing), [tuple(edge.split()) for edge in edges]


def pgmpy_search(frame: Any) -> tuple[float, list[tuple[str, ...]]]:
    learner = HillClimbSearch(scoring_method="bic-g", return_type="dag", show_progress=False)
    with warnings.catch_warnings(action="ignore"):
        seconds = cpu_seconds(lambda: learner.fit(frame), budget=0, least=1)
    return seconds, list(learner.causal_graph_.edges())


def search(name: str, frame: Any, seconds: float, edges: Any, peer: str) -> Row:
    learned = pw.learn_structure(frame, "hc", numeric="gaussian")
    ours = cpu_seconds(lambda: pw.learn_structure(frame, "hc", numeric="gaussian"))
    remark = f"BIC {learned.score:,.0f} against {learned.scorer.score(edges):,.0f}"
    return Row(
        f"Gaussian hill climbing, {peer}", f"{name}, {ROWS:,} rows", ours, seconds, peer, remark
    )
