import functools
import multiprocessing
import os
import signal
import subprocess
import sys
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
        return numpy.logical_not(running_pass == "trace" and done > calls[-2][1])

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


def test_a_process_returns_its_whole_result_or_its_error():
    bake = functools.partial(vbake.bake, sun=(0, 1, 1), refine=50)
    here = bake(floor_and_roof())
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(bake, [floor_and_roof()]).get(120)
        with pytest.raises(vbake.BadInput, match="absent.glb"):
            pool.apply_async(bake, ["absent.glb"]).get(120)
    for output in here:
        assert numpy.array_equal(there.parts["floor"][output], here.parts["floor"][output])
    assert numpy.array_equal(there.new_vertices, here.new_vertices)
    assert (there.notes, there.settings) == (here.notes, here.settings)
    assert there.report.keys() == here.report.keys()
    assert vbake.diff(here, there).passed


def run_in_a_new_process(program):
    imports = "import os, signal, threading, time, vbake\nfrom scenes import floor_and_roof\n"
    path = os.pathsep.join([str(Path(__file__).parent), os.environ["PYTHONPATH"]])
    return subprocess.check_output(
        [sys.executable, "-c", imports + program],
        env={**os.environ, "PYTHONPATH": path},
        text=True,
        timeout=120,
    )


def test_the_first_bakes_may_look_for_a_gpu_at_once_and_leave_the_signals_alone():
    printed = run_in_a_new_process("""
from concurrent.futures import ThreadPoolExecutor
signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
meshes = floor_and_roof(120)
print(len(list(ThreadPoolExecutor(4).map(lambda _: vbake.bake(meshes, samples=4), range(4)))))
os.kill(os.getpid(), signal.SIGUSR1)
time.sleep(0.1)
""")
    assert printed == "4\nhandled\n"


def test_a_bake_in_a_daemon_thread_ends_with_the_process_and_a_result_can_be_saved_then():
    run_in_a_new_process("""
import atexit
atexit.register(vbake.bake(floor_and_roof()).save, "last.h5")
started = threading.Event()
follow = lambda name, done: name == "trace" and started.set() or None
settings = dict(samples=65536, progress=follow)
threading.Thread(target=lambda: vbake.bake(floor_and_roof(200), **settings), daemon=True).start()
started.wait()
""")
    assert "ao" in vbake.read("last.h5").parts["floor"]
