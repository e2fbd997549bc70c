"""Sachs's protein network as we and pyAgrum recover it: `python -m benchmarks.sachs [FOLDER]`."""

import re
import sys
import tempfile
from pathlib import Path

import pandas as pd

import pgm_widgets as pw

from .__main__ import SHARED
from .areas.learning import peer_edges, peer_learner


def main(folder: Path, scratch: Path) -> None:
    frame = pd.read_csv(folder / "sachs_discrete.tsv", sep="\t")
    truth = re.findall(r"(\w+) --> (\w+)", (folder / "sachs_ground_truth.txt").read_text("utf-8"))
    ours = pw.learn_structure(frame, "hc")
    graphs = [truth, ours.edges, peer_edges(peer_learner(frame, scratch), "hc")]
    print("| Pair | Reference | pgm_widgets | pyAgrum |\n|---|---|---|---|")
    for a, b in sorted({tuple(sorted(edge)) for edges in graphs for edge in edges}):
        marks = ["→" if (a, b) in edges else "←" if (b, a) in edges else "" for edges in graphs]
        print(f"| {a}, {b} | {' | '.join(marks)} |")
    comparisons = [pw.compare_graphs(edges, truth) for edges in graphs]
    for title, cells in {
        "Reference pairs found": [len(c.same) + len(c.reversed) for c in comparisons],
        "Other pairs": [len(c.added) for c in comparisons],
        "Structural Hamming distance": [c.shd for c in comparisons],
        "BIC": [f"{ours.scorer.score(edges):,.0f}" for edges in graphs],
    }.items():
        print(f"| **{title}** | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else SHARED / "data", Path(scratch) / "rows.csv")
