"""Waiting for the library, with progress and Ctrl-C."""

import atexit
import concurrent.futures
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy

from . import _core

Answer = TypeVar("Answer")
Progress = Callable[[str, float], object]

_SECONDS_BETWEEN_LOOKS = 0.1
_BAR_WIDTH = 30

_running: dict[_core.Watch, concurrent.futures.Future[Any]] = {}
os.register_at_fork(after_in_child=_running.clear)


def _wants_to_stop(progress: Progress, watch: _core.Watch) -> bool:
    answer = progress(*watch.state())
    return isinstance(answer, (bool, numpy.bool_)) and not answer


def _stop(watch: _core.Watch, answer: concurrent.futures.Future[Any]) -> None:
    watch.cancel()
    concurrent.futures.wait([answer])


@atexit.register
def _stop_all() -> None:
    """The library must not be running as the process ends, as it may be for a daemon thread."""
    for watch, answer in _running.copy().items():
        _stop(watch, answer)


def run_and_wait(
    call: Callable[[], Answer], watch: _core.Watch | None = None, progress: Progress | None = None
) -> Answer:
    """Runs a call of the library in a new thread, and cancels it if this one meets an exception.

    Python handles Ctrl-C only between its own statements, so this thread must be free for them.
    OpenMP's threads also end with the new one. Had they lived on, a process that was forked from
    this one would wait for them for ever.
    """
    own_watch = watch or _core.Watch()
    answer: concurrent.futures.Future[Answer] = concurrent.futures.Future()

    def run() -> None:
        _running[own_watch] = answer
        try:
            answer.set_result(call())
        except BaseException as problem:
            answer.set_exception(problem)
        finally:
            del _running[own_watch]

    if progress is not None and _wants_to_stop(progress, own_watch):
        own_watch.cancel()
    thread = threading.Thread(target=run, name="vbake", daemon=True)
    thread.start()
    try:
        while not concurrent.futures.wait([answer], _SECONDS_BETWEEN_LOOKS).done:
            if progress is not None and _wants_to_stop(progress, own_watch):
                own_watch.cancel()
    finally:
        _stop(own_watch, answer)
        thread.join()
    result = answer.result()
    if progress is not None:
        progress("done", 1.0)
    return result


@contextlib.contextmanager
def choose_progress(progress: Progress | bool | None) -> Iterator[Progress | None]:
    """The caller's function, or a bar on stderr that is taken away afterwards, or nothing."""
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    if callable(progress):
        yield progress
    elif progress is False:
        yield None
    elif progress is True:
        try:
            yield _draw_bar
        finally:
            _redraw_line("")
    else:
        raise TypeError(f"progress takes a function, True or False, not {type(progress).__name__}")


def _draw_bar(running_pass: str, done: float) -> None:
    _redraw_line(f"[{'#' * int(done * _BAR_WIDTH):{_BAR_WIDTH}}] {done:4.0%} {running_pass}")


def _redraw_line(text: str) -> None:
    print(f"\r{text:{2 * _BAR_WIDTH}}", end="\r", file=sys.stderr, flush=True)
