"""Bakes occlusion and multi-bounce light into the vertices of a mesh.

    import vbake

    result = vbake.bake("car.glb", ground=True)
    print(result["ao"].mean(), result.parts["body"]["illumination"].shape)
    vbake.export(result, "for-engine.glb", for_="unity")

Each function is the command of the same name. Its keywords are that command's flags, with
underscores for dashes; help(vbake.bake) lists them.
"""

from . import _core
from ._commands import Verdict, accept, bake, check, diff, export, read, relight
from ._errors import BadInput, Cancelled
from ._mesh import Mesh
from ._result import Part, Result

__version__: str = _core.version()

__all__ = [
    "BadInput",
    "Cancelled",
    "Mesh",
    "Part",
    "Result",
    "Verdict",
    "accept",
    "bake",
    "check",
    "diff",
    "export",
    "read",
    "relight",
]
