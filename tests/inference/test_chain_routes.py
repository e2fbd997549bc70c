"""When numba is started, and what happens where it cannot be."""

import subprocess
import sys

import numpy as np
import pytest

from pgm_widgets.inference import chains


def run(code):
    subprocess.run([sys.executable, "-c", f"import sys, pgm_widgets as pw\n{code}"], check=True)


def test_short_jobs_never_import_numba():
    run("pw.examples.casino().posterior([1, 6] * 50)\nassert 'numba' not in sys.modules")


def test_nor_does_a_fit_to_one_long_sequence():
    run(
        "rolls = pw.examples.casino().sample(3000, seed=0)['symbol']\n"
        "pw.HMM.random(4, range(1, 7)).baum_welch([rolls])\n"
        "assert 'numba' not in sys.modules"
    )


def test_without_numba_the_sweep_answers():
    run(
        "from pgm_widgets.inference import chains\n"
        "sys.modules['numba'], chains.START_UP = None, 0\n"
        "assert len(pw.examples.casino().decode([1, 6])) == 2"
    )


def test_repeated_jobs_add_up_to_starting_it(monkeypatch):
    monkeypatch.setattr(chains, "_swept", 0.0)
    monkeypatch.setattr(chains, "_compiled", lambda: None)
    chain = chains.Chain(
        np.zeros(2), np.zeros((2, 2)), np.zeros((1, 2)), np.array([0, 1000]), np.zeros(1000, int)
    )
    assert [chains._route(chain, 1000) for _ in range(2000)][::1999] == [chains.sweep, None]


def test_a_job_that_needs_logs_counts_for_more(monkeypatch):
    def counted(moves):
        monkeypatch.setattr(chains, "_swept", 0.0)
        steps = np.array([0, 1000]), np.zeros(1000, int)
        chains.smoothed(chains.Chain(np.zeros(2), moves, np.array([[0, -1.0]]), *steps))
        return chains._swept

    assert counted(np.where(np.eye(2), 0, -np.inf)) > 10 * counted(np.zeros((2, 2)))


def test_loops_compile_with_nowhere_to_cache():
    pytest.importorskip("numba")
    from pgm_widgets.inference.chains import compiled

    # A function with no file fails to find a cache, just as one in a read-only install may.
    assert compiled.compile_loop(eval("lambda x: x + 1"))(1) == 2
