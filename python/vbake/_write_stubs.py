"""Usage: python -m vbake._write_stubs FILE.pyi.

The build runs this, so that the package's type stubs have every flag as a typed keyword.
"""

import ast
import inspect
import pathlib
import sys

import vbake

from . import _commands
from ._keywords import Flag, list_flags

_HEADER = """\
from collections.abc import Mapping, Sequence
from typing import Literal

from numpy.typing import ArrayLike

from ._commands import Files, Tables, Verdict as Verdict
from ._errors import BadInput as BadInput, Cancelled as Cancelled
from ._keywords import File
from ._mesh import Mesh as Mesh
from ._result import Part as Part, Result as Result
from ._waiting import Progress

__version__: str
"""

# By the form of a flag's value. Any other form is a text.
_TYPES = {
    "": "bool",
    "N": "int",
    "N|N%": "int | str",
    "[TYPE:]N": "int | str",
    "TIME": "int | str",
    "A,B": "Sequence[str]",
    "WxH": "tuple[int, int] | str",
    "X,Y,Z": "ArrayLike",
    "V|R,G,B": "ArrayLike",
    "V|R,G,B|FILE": "ArrayLike | File",
    **dict.fromkeys(("D", "DEGREES", "METRES", "SECONDS", "V", "Y"), "float"),
    **dict.fromkeys(("DIR", "FILE", "PROGRAM"), "File"),
}


def _name_type(flag: Flag) -> str:
    if flag.form.startswith("NAME="):
        return "Mapping[str, ArrayLike]"
    if flag.form.islower():
        return f"Literal{flag.form.split('|')}"
    one = _TYPES.get(flag.form.split(".")[0], "str")
    return f"{one} | Sequence[{one}]" if flag.repeats else one


def _declare(function: ast.FunctionDef) -> str:
    arguments = function.args
    if arguments.kwarg is not None:
        arguments.kwarg = None
        named = {argument.arg for argument in arguments.args + arguments.kwonlyargs}
        for name, flag in list_flags(function.name).items():
            if name not in named:
                arguments.kwonlyargs.append(ast.arg(name, ast.Name(f"{_name_type(flag)} | None")))
                arguments.kw_defaults.append(ast.Constant(None))
    function.decorator_list = []
    function.body = [ast.Expr(ast.Constant(getattr(vbake, function.name).__doc__))]
    return ast.unparse(function)


def _write_stubs(file: pathlib.Path) -> None:
    functions = [
        node
        for node in ast.parse(inspect.getsource(_commands)).body
        if isinstance(node, ast.FunctionDef) and node.name in vbake.__all__
    ]
    file.write_text("\n".join([_HEADER, *map(_declare, functions), ""]), "utf-8")


if __name__ == "__main__":
    _write_stubs(pathlib.Path(sys.argv[1]))
