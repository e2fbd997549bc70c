"""Structure search, EM and counting against pyAgrum, and how they grow with the rows.

Both sides of a search are timed from one pandas frame of text to a graph. pyAgrum reads a frame
by way of a file, which is slow, so a remark gives the ratio of the searches alone.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
import pyagrum as gum

import pgm_widgets as pw

from ..timing import Folders, Row, median_seconds

ROWS = 20_000
PEER_SECONDS = 15
"""pyAgrum's search is stopped here. It needs several times as long to finish on andes."""

SEARCHED = (
    *("cancer", "earthquake", "asia", "sachs", "child", "insurance", "water", "alarm", "barley"),
    *("hepar2", "pathfinder", "munin1", "andes"),
)
TASKS = {
    "order": "BIC order search",
    "hc": "BIC hill climbing",
    "tabu": "BIC tabu search",
    "pc": "PC",
}


def rows(folders: Folders) -> Iterator[Row]:
    networks = {name: pw.load(folders.networks / f"{name}.bif.gz") for name in SEARCHED}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rows.csv"
        for name, model in networks.items():
            yield from search(name, model, "hc", ["order", "hc"])
        frame = networks["alarm"].sample(ROWS, seed=0)
        for method in ("tabu", "pc"):
            yield from search("alarm", networks["alarm"], method, [method])
        yield from counting(networks["alarm"], frame, file)
        yield em_iteration(networks["alarm"], file)
        yield from reading(frame, Path(folder))
    yield from growth(networks["alarm"])


def reading(states: Any, folder: Path) -> Iterator[Row]:
    """pandas only parses. Ours also finds the layout and the states, and cuts numbers into bins."""
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 10))).add_prefix("X")
    for title, frame, name in [
        (f"alarm, {ROWS:,} rows", states, "states.csv"),
        (f"alarm, {ROWS:,} rows, gzip", states, "states.csv.gz"),
        ("30,000 rows of 10 floats", numbers, "numbers.csv"),
    ]:
        frame.to_csv(file := folder / name, index=False)
        times = (median_seconds(partial(read, file)) for read in (pw.read_table, pd.read_csv))
        yield Row("Read CSV", title, *times, "pandas")
    states.iloc[:100, :10].to_excel(file := folder / "stray.xlsx", index=False)
    book = openpyxl.load_workbook(file)
    book.active["A1048576"] = "x"
    book.save(file)
    times = (median_seconds(partial(read, file)) for read in (pw.read_table, pd.read_excel))
    yield Row("Read a workbook", "100 rows, and a stray cell in the last row", *times, "pandas")


def peer_learner(frame: Any, file: Path, *template: Any) -> Any:
    frame.astype(object).fillna("?").to_csv(file, index=False)
    return gum.BNLearner(str(file), *template)


def peer_edges(learner: Any, method: str) -> list[tuple[str, str]]:
    learner.useNoPrior()
    if method == "pc":
        learner.usePC()
        learner.useG2Test()
    else:
        learner.useGreedyHillClimbing() if method == "hc" else learner.useLocalSearchWithTabuList()
        learner.useScoreBIC()
    return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()]


def from_text(frame: Any, method: Any) -> Any:
    """Some networks have a state called NA, which pyAgrum does not take for a gap either."""
    return pw.learn_structure(pw.read_table(frame, gaps=[]), method)


def search(name: str, model: Any, peer: str, methods: list[str]) -> Iterator[Row]:
    """Our methods against one of pyAgrum's, and over three samples against the true graph."""
    frames = [model.sample(ROWS, seed=seed).astype(str) for seed in range(3)]
    reading = median_seconds(lambda: gum.BNLearner(frames[0]), budget=0)
    our_reading = median_seconds(lambda: pw.read_table(frames[0], gaps=[]), budget=0.1)
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        learner = gum.BNLearner(frames[0])
        learner.setMaxTime(PEER_SECONDS)
        start = time.perf_counter()
        edges = peer_edges(learner, peer)
        times.append(time.perf_counter() - start)
    theirs = float(np.median(times))
    for method in methods:
        results = [from_text(frame, method) for frame in frames]
        ours = median_seconds(partial(from_text, frames[0], method), least=1)
        lead = min(each.score - each.scorer.score(model.edges) for each in results)
        remark = (
            f"BIC {results[0].score - results[0].scorer.score(edges):+,.0f} on pyAgrum's, and at "
            f"worst {round(lead):+,} on the true graph's; "
            f"{theirs / (ours - our_reading):.1f}x without either side's reading"
        )
        if times[-1] >= PEER_SECONDS:
            remark = f"pyAgrum was stopped unfinished, so the ratio is a lower bound; {remark}"
        title = f"{name}, {ROWS:,} rows"
        yield Row(TASKS[method], title, ours, reading + theirs, "pyAgrum", remark)


def peer_network(model: Any) -> Any:
    network = gum.BayesNet()
    for name in model.variables:
        network.add(gum.LabelizedVariable(name, name, list(model.states(name))))
    for edge in model.edges:
        network.addArc(*edge)
    network.generateCPTs()
    return network


def counting(model: Any, frame: Any, file: Path) -> Iterator[Row]:
    network = peer_network(model)
    loaded, data = peer_learner(frame, file, network), pw.read_table(frame)

    def peer_fit(learner: Any) -> None:
        learner.useSmoothingPrior(1)
        learner.learnParameters(network.dag())

    for source, ours, theirs in [
        ("read and counted before", data, lambda: peer_fit(loaded)),
        ("from CSV", file, lambda: peer_fit(gum.BNLearner(str(file), network))),
    ]:
        times = median_seconds(partial(pw.fit, model, ours, prior=1)), median_seconds(theirs)
        yield Row("Fit by counting", f"alarm, {ROWS:,} rows, {source}", *times, "pyAgrum")


def with_gaps(frame: Any) -> Any:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def em_iteration(model: Any, file: Path, iterations: int = 2) -> Row:
    frame, network = with_gaps(model.sample(2000, seed=0)), peer_network(model)
    learner = peer_learner(frame, file, network)
    learner.useSmoothingPrior(1)
    learner.useEM(1e-12)
    learner.EMsetMaxIter(iterations)
    start = time.perf_counter()
    learner.learnParameters(network.dag())
    theirs = (time.perf_counter() - start) / learner.EMnbrIterations()
    steps = pw.em_steps(model, frame, prior=1)
    next(steps)
    ours = median_seconds(lambda: next(steps))
    return Row("EM iteration", "alarm, 2,000 rows, 20% missing", ours, theirs, "pyAgrum")


def growth(model: Any) -> Iterator[Row]:
    large = model.sample(2_000_000, seed=0)
    tasks: dict[str, tuple[Any, Callable[[Any], object]]] = {
        "Hill climbing": (large, lambda frame: pw.learn_structure(frame, "hc").model),
        "Fit by counting": (large, lambda frame: pw.fit(model, frame, prior=1)),
        "First EM step": (
            with_gaps(large),
            lambda frame: list(islice(pw.em_steps(model, frame, prior=1), 1)),
        ),
    }
    for task, (frame, call) in tasks.items():
        for count in (200_000, 2_000_000):
            part = frame.iloc[:count]
            tracemalloc.start()
            start = time.perf_counter()
            call(part)
            seconds = time.perf_counter() - start
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield Row(
                f"{task}, growth",
                f"alarm, {count:,} rows",
                seconds,
                remark=f"peak {peak / 1e6:,.0f} MB, timed while tracing",
            )
