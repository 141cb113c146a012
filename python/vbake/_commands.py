import contextlib
import dataclasses
import json
import logging
import os
import shutil
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import _core
from ._keywords import File, encode_path, to_flags, to_tables, with_flags_as_keywords
from ._mesh import Mesh, to_arrays
from ._result import Result, temporary_file
from ._waiting import Progress, choose_progress, run_and_wait

Files = File | Sequence[File]
Tables = Mapping[str, object] | Sequence[Mapping[str, object]]

_IN_MEMORY = "the result"  # what reports call a Result, in place of its temporary file

_log = logging.getLogger("vbake")


@dataclasses.dataclass(frozen=True)
class Verdict:
    """The answer of `check` or `diff`.

    Attributes:
        passed: Whether the command would exit with status 0.
        reasons: Why it failed, in words.
        report: What the command prints with --json.
    """

    passed: bool
    reasons: list[str]
    report: dict[str, Any] = dataclasses.field(repr=False)

    def __bool__(self) -> bool:
        raise TypeError("a Verdict is neither true nor false; use its `passed`")


def _log_notes(notes: list[str]) -> None:
    for note in notes:
        _log.warning("note: %s", note)


def _to_result(baked: _core.Baked) -> Result:
    result = Result(baked.result, baked.report)
    _log_notes(result.notes)
    return result


def _in_memory(result: Result | File) -> _core.Result:
    return (result if isinstance(result, Result) else read(result))._native


@contextlib.contextmanager
def _on_disk(result: Result | File, name: str) -> Iterator[bytes]:
    if not isinstance(result, Result):
        yield encode_path(result)
        return
    with temporary_file(name) as file:
        result.save(file)
        yield encode_path(file)


def _make_request(
    command: str, keywords: Mapping[str, object], rule: object, pose: object, watch: _core.Watch
) -> _core.Request:
    # A worker must be of this build, as the command that pip installed with the package is.
    worker = shutil.which("vbake", path=sysconfig.get_path("scripts")) or "vbake"
    return _core.Request(
        to_flags(command, keywords),
        to_tables("rule", rule),
        to_tables("pose", pose),
        watch,
        encode_path(worker),
    )


def _list_meshes(source: object) -> list[Mesh]:
    if isinstance(source, Mesh):
        return [source]
    if isinstance(source, Sequence) and all(isinstance(item, Mesh) for item in source):
        return list(source)
    raise TypeError(
        "bake takes a file, a vbake.Mesh(positions, triangles) or a list of meshes, "
        f"not {type(source).__name__}"
    )


@with_flags_as_keywords
def bake(
    source: File | Mesh | Sequence[Mesh],
    output: Files | None = None,
    *,
    rule: Tables | None = None,
    pose: Tables | None = None,
    update: Result | File | None = None,
    progress: Progress | bool | None = None,
    **flags: object,
) -> Result:
    """Bakes an asset, or meshes of arrays as one scene. Other threads run meanwhile.

    Args:
        source: A .gltf, .glb, .obj, .ply, .stl or .fbx file, a Mesh, or a list of meshes.
        output: Any files to write as well: .h5, .glb, .gltf, .ply or .png.
        rule, pose: A dict with the keys of a config file's [[rule]] or [[pose]], or a list of
            them. They follow those of `config`.
        update: An earlier result, whose values are kept where an edit has not changed them.
        progress: A function of the running pass and of the fraction that is done. It is called
            in this thread about ten times a second, and may return False to cancel. True draws a
            bar on stderr, as is the default where that is a terminal.

    Raises:
        BadInput: With the command's own message.
        Cancelled, KeyboardInterrupt: The bake has stopped.
        RuntimeError, MemoryError: The machine failed.
    """
    with contextlib.ExitStack() as stack:
        earlier = None if update is None else stack.enter_context(_on_disk(update, "earlier.h5"))
        watch = _core.Watch()
        keywords = dict(flags, output=output, update=earlier)
        request = _make_request("bake", keywords, rule, pose, watch)
        report = stack.enter_context(choose_progress(progress))
        if isinstance(source, (str, os.PathLike)):
            asset = encode_path(source)
            baked = run_and_wait(lambda: _core.bake_file(asset, request), watch, report)
        else:
            arrays = [to_arrays(mesh, index) for index, mesh in enumerate(_list_meshes(source))]
            baked = run_and_wait(lambda: _core.bake_arrays(arrays, request), watch, report)
    result = _to_result(baked)
    if isinstance(update, Result):
        result.report["update"]["of"] = _IN_MEMORY
    return result


def read(file: File) -> Result:
    """Reads a result's .h5 file. Raises BadInput if it is no result, or is damaged."""
    return Result(run_and_wait(lambda: _core.read(encode_path(file))))


@with_flags_as_keywords
def check(
    asset: File, *, rule: Tables | None = None, pose: Tables | None = None, **flags: object
) -> Verdict:
    """Says whether an asset is fit to bake. The report has all findings, and lists the parts."""
    request = _make_request("check", flags, rule, pose, _core.Watch())
    report = json.loads(run_and_wait(lambda: _core.check(encode_path(asset), request)))
    reasons = [
        ": ".join(filter(None, (finding["part"], finding["message"])))
        for finding in report["findings"]
        if finding["fails"]
    ]
    return Verdict(report["passed"], reasons, report)


@with_flags_as_keywords
def export(result: Result | File, output: Files, **flags: object) -> list[str]:
    """Writes a result as .glb, .gltf or .ply for an engine. Returns notes on what went where."""
    pairs = to_flags("export", {**flags, "output": output})
    native = _in_memory(result)
    notes = run_and_wait(lambda: _core.export(native, pairs))
    _log_notes(notes)
    return notes


@with_flags_as_keywords
def relight(result: Result | File, output: Files | None = None, **flags: object) -> Result:
    """Returns a copy of a result under another sky, or with its lights scaled. Traces no ray."""
    pairs = to_flags("relight", {**flags, "output": output})
    native = _in_memory(result)
    return _to_result(run_and_wait(lambda: _core.relight(native, pairs)))


@with_flags_as_keywords
def diff(before: Result | File, after: Result | File, **flags: object) -> Verdict:
    """Says whether a bake has changed by more than its noise.

    Each side is a result, the file of a result or of a digest, or a folder of such files.
    """
    pairs = to_flags("diff", flags)
    name = _IN_MEMORY if isinstance(after, Result) else ""
    with _on_disk(before, "before.h5") as first, _on_disk(after, "after.h5") as second:
        report = json.loads(run_and_wait(lambda: _core.diff(first, second, pairs, name)))
    reasons = [
        f"{file['name']}: {file.get('verdict') or file['problem']}"
        for file in report["files"]
        if file["changed"]
    ]
    return Verdict(not report["changed"], reasons, report)


def accept(baseline: File, result: Result | File) -> None:
    """Writes a result's digest to a .json file, which `diff` then takes as the baseline."""
    with _on_disk(result, "result.h5") as file:
        run_and_wait(lambda: _core.accept(encode_path(baseline), file))
