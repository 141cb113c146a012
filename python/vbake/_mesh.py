import dataclasses
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import BadInput


@dataclasses.dataclass(eq=False)
class Mesh:
    """A mesh of triangles in world space. Its vertices keep their order in the result.

    Attributes:
        positions: N x 3 numbers.
        triangles: T x 3 indices into the positions, anticlockwise as seen from the front.
        normals: N x 3 numbers. Without them the mesh is smooth, so a hard edge needs separate
            vertices on its two sides.
        name: The path of its part, which rules and poses match. By default "mesh 0" and so on.
        albedo: The share of the light that it reflects: one number, or three for linear RGB.
        colors: N x 3 numbers from 0 to 1, in linear RGB, which multiply the albedo.
        emission: The radiance that it gives off: one number or three.
    """

    positions: ArrayLike
    triangles: ArrayLike
    normals: ArrayLike | None = None
    _: dataclasses.KW_ONLY
    name: str = ""
    albedo: ArrayLike = 0.5
    colors: ArrayLike | None = None
    emission: ArrayLike = 0.0


def _to_numbers(label: str, values: ArrayLike, are_whole: bool = False) -> NDArray[Any]:
    try:
        array = numpy.asarray(values)
    except ValueError as problem:
        raise BadInput(f"{label}: {problem}") from None
    if array.size > 0 and array.dtype.kind not in ("iu" if are_whole else "iuf"):
        wanted = "integers" if are_whole else "real numbers"
        raise TypeError(f"{label} must be {wanted}, not {array.dtype}")
    return array


def _flatten_rows(label: str, rows: ArrayLike | None, dtype: DTypeLike) -> NDArray[Any]:
    """Always a copy, so that another thread cannot change it once it has been checked."""
    if rows is None:
        return numpy.empty(0, dtype)
    are_indices = dtype is numpy.uint32
    array = _to_numbers(label, rows, are_indices)
    if array.ndim != 2 or array.shape[1] != 3 or len(array) == 0:
        raise BadInput(f"{label} must have the shape (N, 3) with N above 0, not {array.shape}")
    if are_indices and not 0 <= array.min() <= array.max() < 2**32:
        raise BadInput(f"{label} must be indices of vertices, not {array.min()} to {array.max()}")
    return array.astype(dtype, order="C").ravel()


def _to_color(label: str, color: ArrayLike) -> list[float]:
    array = _to_numbers(label, color)
    if array.shape not in ((), (3,)):
        raise BadInput(f"{label} must be one number or three, not of the shape {array.shape}")
    return [float(channel) for channel in numpy.broadcast_to(array, 3)]


def to_arrays(
    mesh: Mesh, index: int
) -> tuple[bytes, NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], list[float], list[float]]:
    """The mesh as the library takes it. Raises BadInput or TypeError, naming the mesh."""
    name = str(mesh.name or f"mesh {index}")
    return (
        name.encode(),
        _flatten_rows(f"{name}: positions", mesh.positions, numpy.float64),
        _flatten_rows(f"{name}: triangles", mesh.triangles, numpy.uint32),
        _flatten_rows(f"{name}: normals", mesh.normals, numpy.float32),
        _flatten_rows(f"{name}: colors", mesh.colors, numpy.float32),
        _to_color(f"{name}: albedo", mesh.albedo),
        _to_color(f"{name}: emission", mesh.emission),
    )
