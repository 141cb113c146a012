import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest

import vbake
from scenes import floor_and_roof


def bake_for_minutes(**keywords):
    return vbake.bake(floor_and_roof(200), "out.h5", samples=8192, device="cpu", **keywords)


def test_progress_runs_in_the_callers_thread_during_the_bake_and_can_cancel_it():
    calls = []

    def follow(running_pass, done):
        calls.append((threading.current_thread(), done))
        return not (running_pass == "trace" and done > calls[-2][1])

    Path("out.h5").write_text("earlier")
    with pytest.raises(vbake.Cancelled):
        bake_for_minutes(progress=follow)
    threads, shares = zip(*calls)
    assert set(threads) == {threading.current_thread()}
    assert list(shares) == sorted(shares) and 0 < shares[-1] < 1
    assert Path("out.h5").read_text() == "earlier"


def test_ctrl_c_stops_the_bake_and_leaves_nothing(monkeypatch):
    def press_ctrl_c(running_pass, done):
        if running_pass == "trace":
            threading.Timer(0.03, os.kill, (os.getpid(), signal.SIGINT)).start()

    monkeypatch.setenv("TMPDIR", os.getcwd())
    with pytest.raises(KeyboardInterrupt):
        bake_for_minutes(progress=press_ctrl_c)
    assert not list(Path().iterdir())
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("vbake")]


def test_a_bar_is_drawn_on_request(capsys):
    vbake.bake(floor_and_roof())
    assert "%" not in capsys.readouterr().err
    vbake.bake(floor_and_roof(), progress=True)
    assert "100%" in capsys.readouterr().err


def bake_ao(seed):
    return vbake.bake(floor_and_roof(), seed=seed, device="cpu")["ao"]


def test_bakes_in_threads_and_in_forked_processes_give_the_same_bits():
    alone = [bake_ao(seed) for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert numpy.array_equal(list(pool.map(bake_ao, range(3))), alone)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert numpy.array_equal(pool.map_async(bake_ao, range(3)).get(120), alone)
