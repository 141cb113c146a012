"""A copy of what a bake needs from Blender, which another thread may read while the user works."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy
from numpy.typing import NDArray

Floats = NDArray[numpy.floating[Any]]
Indices = NDArray[numpy.integer[Any]]
Json = dict[str, Any]


class BakeError(Exception):
    """Why nothing can be baked."""


class CannotBake(Exception):
    """Why one object cannot be baked."""


def to_y_up(vector: Sequence[float]) -> tuple[float, float, float]:
    return vector[0], vector[2], -vector[1]


@dataclass(eq=False)
class Texture:
    file: str  # in the job's folder
    uv_map: str  # empty for the one that renders use
    uv_transform: Floats  # 2 x 3
    repeats: bool
    is_nearest: bool


@dataclass(eq=False)
class Input:
    """A shader's input, as the product of a factor, a texture and a colour attribute."""

    factor: Floats
    texture: Texture | None = None
    attribute: str | None = None  # empty for the one that renders use


@dataclass(eq=False)
class Material:
    name: str
    color: Input
    emission: Input = field(default_factory=lambda: Input(numpy.zeros(3)))
    alpha: float = 1
    uses_texture_alpha: bool = False
    alpha_cutoff: float | None = None
    transmission: float = 0
    metallic: float = 0
    is_double_sided: bool = True


@dataclass(eq=False)
class Mesh:
    """A mesh after its modifiers, in its object's space."""

    positions: Floats
    corner_vertices: Indices
    corner_faces: Indices
    corner_normals: Floats
    triangle_corners: Indices
    triangle_materials: Indices
    materials: list[Material]
    corner_uvs: dict[str, Floats]
    corner_colors: dict[str, Floats]


@dataclass(eq=False)
class Placement:
    name: str
    matrix: Floats
    mesh: Mesh
    casts: bool


@dataclass(eq=False)
class CornerWeights:
    """How modifiers interpolate a corner attribute: the entries of a sparse matrix, with a row for
    each corner that they make, and a column for each of the mesh's own."""

    rows: Indices
    columns: Indices
    weights: Floats


@dataclass(eq=False)
class Target:
    """An object to bake."""

    placement: Placement
    own_corner_vertices: Indices  # before the modifiers
    corner_weights: CornerWeights | None = None  # None if the modifiers keep the corners


@dataclass(eq=False)
class Snapshot:
    targets: list[Target] = field(default_factory=list)
    surroundings: list[Placement] = field(default_factory=list)
    lamps: list[tuple[Floats, Json]] = field(default_factory=list)  # a matrix and a glTF light
    sky_flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by the object's name
