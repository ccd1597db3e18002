"""The library behaves well in someone else's process."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import descent_lab
from descent_lab.library import guest

ROWS = np.random.default_rng(0).random((3_000, 4))


def python(script, **options):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, **options
    )


def test_it_changes_no_setting_of_the_process_and_loads_no_web_or_storage_library():
    python("""
import gc, os, signal, sys, warnings
import numba, numpy, threadpoolctl

def settings():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    flags = {name: value for name, value in vars(numba.config).items() if name.isupper()}
    state = numpy.random.get_state()[1].tolist(), gc.get_threshold(), sys.getswitchinterval()
    return pools, dict(os.environ), flags, numpy.geterr(), signal.getsignal(signal.SIGINT), state

before = settings()
import descent_lab
descent_lab.fit([0, 1, 10, 11], 2)
after = settings()
assert before[0].items() <= after[0].items() and before[1:] == after[1:]
assert not {"fastapi", "starlette", "uvicorn", "jinja2", "apsw", "polars"} & sys.modules.keys()
""")


def fitted(seed):
    return descent_lab.fit(ROWS, 20, seed=seed)


def in_threads(seeds):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(fitted, seeds))


def in_joblib(seeds):
    return joblib.Parallel(2)(joblib.delayed(descent_lab.fit)(ROWS, 20, seed=seed) for seed in seeds)


def in_forks(seeds):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map_async(fitted, seeds).get(120)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("spread", [in_threads, in_joblib, in_forks])
def test_it_gives_the_same_answers_side_by_side(spread):
    expected = [fitted(seed).labels.tolist() for seed in range(4)]
    pools = threadpool_info()
    assert [result.labels.tolist() for result in spread(range(4))] == expected
    assert threadpool_info() == pools


def test_ctrl_c_stops_it_and_its_threads():
    script = """
import numpy, descent_lab
def progress(done, doing):
    if done and done > 0.003:
        print(flush=True)
rows = numpy.random.default_rng(0).random((20_000, 8))
descent_lab.sweep(rows, 200, 205, effort="thorough", progress=progress)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")


def test_only_long_work_shows_progress(capsys, monkeypatch):
    fitted(0)
    capsys.readouterr()
    monkeypatch.setattr(guest, "_QUIET_SECONDS", 600)
    fitted(0)
    monkeypatch.setattr(guest, "_QUIET_SECONDS", 0)
    descent_lab.fit(ROWS, progress=False)
    assert capsys.readouterr() == ("", "")
    fitted(0)
    assert capsys.readouterr().err.startswith("Descent Lab: ")


def test_a_first_compile_says_so_and_only_the_first(tmp_path):
    script = """
from descent_lab import fit
from descent_lab.solvers.silhouette import warm_up
warm_up()
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert [python(script, env=environment).stderr.count("compiling") for _ in range(2)] == [1, 0]
