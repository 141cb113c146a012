"""Waiting for the library, with progress and Ctrl-C."""

import concurrent.futures
import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

from . import _core

Answer = TypeVar("Answer")
Progress = Callable[[str, float], object]

_SECONDS_BETWEEN_LOOKS = 0.1
_BAR_WIDTH = 30


def run_and_wait(
    call: Callable[[], Answer], watch: _core.Watch | None = None, progress: Progress | None = None
) -> Answer:
    """Runs a call of the library in a new thread, and cancels it if this one meets an exception.

    Python handles Ctrl-C only between its own statements, so this thread must be free for them.
    OpenMP's threads also end with the new one. Had they lived on, a process that was forked from
    this one would wait for them for ever.
    """
    watch = watch or _core.Watch()
    with concurrent.futures.ThreadPoolExecutor(1, "vbake") as pool:
        try:
            if progress is not None and progress(*watch.state()) is False:
                watch.cancel()
            answer = pool.submit(call)
            while not concurrent.futures.wait([answer], _SECONDS_BETWEEN_LOOKS).done:
                if progress is not None and progress(*watch.state()) is False:
                    watch.cancel()
        except BaseException:
            watch.cancel()
            raise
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
