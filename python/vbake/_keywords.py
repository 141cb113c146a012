"""Keywords from the library's own lists of flags, and their values as a command line has them."""

import difflib
import functools
import inspect
import keyword
import numbers
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy

from . import _core
from ._errors import BadInput

File = str | os.PathLike[str]
Pairs = list[tuple[str, bytes]]
Function = TypeVar("Function", bound=Callable[..., Any])


class Flag(NamedTuple):
    name: str
    form: str
    help: str
    repeats: bool

    @property
    def keyword(self) -> str:
        name = self.name.replace("-", "_")
        return name + "_" if keyword.iskeyword(name) else name


@functools.cache
def list_flags(command: str) -> dict[str, Flag]:
    """A command's flags by their keywords."""
    flags = (Flag(*row) for row in _core.list_flags(command))
    return {flag.keyword: flag for flag in flags}


def encode_path(path: File) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise BadInput(f"{name!r}: a file's name cannot have a NUL in it")
    return name


def _is_list(value: object) -> bool:
    if isinstance(value, numpy.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _encode(flag: Flag, value: Any) -> bytes:
    is_switch = isinstance(value, bool | numpy.bool_)
    if is_switch and not flag.form:
        return b"true" if value else b"false"
    if not is_switch and flag.form:
        if isinstance(value, str | bytes | os.PathLike):
            return os.fsencode(value)
        if isinstance(value, numbers.Real):
            return str(value).encode()
        if _is_list(value) and not flag.form.startswith(("FILE", "DIR")):
            separator = b"x" if flag.form == "WxH" else b","
            return separator.join(_encode(flag, item) for item in value)
    wanted = flag.form or "True or False"
    raise TypeError(f"{flag.keyword} takes {wanted}, not {type(value).__name__}")


def _encode_all(flag: Flag, value: Any) -> list[bytes]:
    """One text for each time that the flag would be typed."""
    if isinstance(value, Mapping) and flag.form.startswith("NAME="):
        return [_encode(flag, name) + b"=" + _encode(flag, item) for name, item in value.items()]
    if not flag.repeats or not _is_list(value):
        return [_encode(flag, value)]
    if flag.form == "X,Y,Z" and any(isinstance(item, numbers.Real) for item in value):
        return [_encode(flag, value)]
    return [_encode(flag, item) for item in value]


def to_flags(command: str, keywords: Mapping[str, object]) -> Pairs:
    """A keyword that is None counts as not given. Raises TypeError for an unknown one."""
    flags = list_flags(command)
    pairs = []
    for name, value in keywords.items():
        # A table that was read from a config file has dashes.
        flag = flags.get(str(name).replace("-", "_")) or flags.get(f"{name}_")
        if flag is None:
            close = difflib.get_close_matches(str(name), flags, 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise TypeError(f"{command} has no keyword {name!r}{hint}")
        if value is not None:
            pairs += [(flag.name, text) for text in _encode_all(flag, value)]
    return pairs


def to_tables(name: str, tables: object) -> list[Pairs]:
    """The rules or the poses, from one dict or a list of them."""
    if tables is None:
        return []
    listed = tables if isinstance(tables, Sequence) else [tables]
    if not all(isinstance(table, Mapping) for table in listed):
        raise TypeError(f"{name} takes a dict, or a list of dicts")
    return [to_flags(name, table) for table in listed]


def with_flags_as_keywords(function: Function) -> Function:
    """Lists the flags of the function's command in its signature and its docstring."""
    signature = inspect.signature(function)
    named = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    lines = [inspect.getdoc(function) or "", "", "Keywords, with their defaults in brackets:"]
    for name, flag in list_flags(function.__name__).items():
        if name in signature.parameters:
            continue
        named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None))
        text = flag.help.replace("; repeatable", "; may be a list")
        lines += [
            f"    {name}: {flag.form or 'True|False'}",
            textwrap.indent(textwrap.fill(text, 72), " " * 8),
        ]
    for table in ("rule", "pose"):
        if table in signature.parameters:
            keys = (
                f"{name}: {key.form or 'True|False'}" for name, key in list_flags(table).items()
            )
            lines += ["", f"The keys of a {table}:", *(f"    {key}" for key in keys)]
    setattr(function, "__signature__", signature.replace(parameters=named))
    function.__doc__ = "\n".join(lines)
    return function
