import contextlib
import dataclasses
import difflib
import functools
import json
import pathlib
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy
from numpy.typing import NDArray

from . import _core
from ._keywords import File, encode_path
from ._waiting import run_and_wait

Floats = NDArray[numpy.float32]

# The layout of the library's NewVertex.
_NEW_VERTEX = numpy.dtype(
    [("index", "u4"), ("source_triangle", "u4"), ("corners", "u4", 3), ("barycentrics", "f8", 3)],
    align=True,
)


@contextlib.contextmanager
def temporary_file(name: str) -> Iterator[pathlib.Path]:
    with tempfile.TemporaryDirectory(prefix="vbake.") as folder:
        yield pathlib.Path(folder, name)


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    """One primitive of one drawn node, or one Mesh. `part["ao"]` is its share of an output.

    Attributes:
        path: The names of its node and of those above it, joined by "/".
        mesh, material: Their names.
        vertex_range, triangle_range: Where it lies in the result's arrays.
        world_matrix: 4 x 4, from the part's own space to the world.
    """

    path: str
    mesh: str
    material: str
    vertex_range: slice
    triangle_range: slice
    world_matrix: NDArray[numpy.float64] = dataclasses.field(repr=False)
    _arrays: "_Arrays" = dataclasses.field(repr=False)

    def __getitem__(self, output: str) -> Floats:
        return self._arrays.find_output(output)[self.vertex_range]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays.outputs)

    @property
    def positions(self) -> NDArray[numpy.float64]:
        """N x 3, in world space."""
        return self._arrays.positions[self.vertex_range]

    @property
    def normals(self) -> Floats:
        """N x 3, in world space."""
        return self._arrays.normals[self.vertex_range]

    @property
    def triangles(self) -> NDArray[numpy.uint32]:
        """T x 3 indices into this part's own vertices."""
        return self._arrays.triangles[self.triangle_range] - numpy.uint32(self.vertex_range.start)


class _Arrays:
    """Views of a result's memory. Parts hold this, and not the Result, so that no cycle of
    references delays the freeing of that memory."""

    def __init__(self, native: _core.Result) -> None:
        self.positions = numpy.frombuffer(native.positions(), numpy.float64).reshape(-1, 3)
        self.normals = numpy.frombuffer(native.normals(), numpy.float32).reshape(-1, 3)
        self.albedo = numpy.frombuffer(native.albedo(), numpy.float32).reshape(-1, 3)
        self.triangles = numpy.frombuffer(native.triangles(), numpy.uint32).reshape(-1, 3)
        self.outputs: dict[str, Floats] = {}
        self.noise: dict[str, Floats] = {}
        for name, (shape, values, noise) in native.outputs().items():
            self.outputs[name] = numpy.frombuffer(values, numpy.float32).reshape(shape)
            if memoryview(noise).nbytes > 0:
                self.noise[name] = numpy.frombuffer(noise, numpy.float32)

    def find_output(self, name: str) -> Floats:
        if name not in self.outputs:
            raise KeyError(f"the result has no {name!r}, only {', '.join(self.outputs)}")
        return self.outputs[name]


class _PartsByName(Mapping[str, Part]):
    def __init__(self, parts: list[Part]) -> None:
        self._by_path = {part.path: part for part in parts}

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_path)

    def __len__(self) -> int:
        return len(self._by_path)

    def __repr__(self) -> str:
        return f"<parts {list(self)}>"

    def __getitem__(self, name: str) -> Part:
        if name in self._by_path:
            return self._by_path[name]
        paths = [path for path in self if path.endswith(f"/{name}")]
        if len(paths) == 1:
            return self._by_path[paths[0]]
        close = (
            paths
            or [path for path in self if str(name) in path]
            or difflib.get_close_matches(str(name), list(self))
        )
        hint = f"; try {' or '.join(map(repr, close[:3]))}" if close else ""
        raise KeyError(f"{len(paths) or 'no'} parts are named {name!r}{hint}")


class Result:
    """All that a result file holds, in memory. `result["ao"]` is an output, by vertex.

    The arrays are read-only, and are in world space with Y up.

    Attributes:
        outputs: Each output by its name.
        noise: For each output that has one, each vertex's standard deviation over seeds.
        positions, normals, albedo: N x 3.
        triangles: T x 3 indices into the whole mesh.
        settings, provenance: How the result was made.
        report: What the command that made it prints with --json. Empty if it was read from a file.
        notes: What that command remarked on.
    """

    def __init__(self, native: _core.Result, report: str = "{}") -> None:
        self._native = native
        self._arrays = _Arrays(native)
        self.outputs: Mapping[str, Floats] = self._arrays.outputs
        self.noise: Mapping[str, Floats] = self._arrays.noise
        self.positions: NDArray[numpy.float64] = self._arrays.positions
        self.normals: Floats = self._arrays.normals
        self.albedo: Floats = self._arrays.albedo
        self.triangles: NDArray[numpy.uint32] = self._arrays.triangles
        self.settings: dict[str, Any] = json.loads(native.settings())
        self.provenance: dict[str, Any] = json.loads(native.provenance())
        self.report: dict[str, Any] = json.loads(report)
        self.notes: list[str] = self.report.get("notes", [])

    def __getitem__(self, output: str) -> Floats:
        return self._arrays.find_output(output)

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __repr__(self) -> str:
        return f"<vbake.Result of {len(self.positions)} vertices: {', '.join(self.outputs)}>"

    def __getstate__(self) -> tuple[bytes, str]:
        """A pickle holds the .h5 file, which later releases read too."""
        with temporary_file("result.h5") as file:
            self.save(file)
            return file.read_bytes(), json.dumps(self.report)

    def __setstate__(self, state: tuple[bytes, str]) -> None:
        content, report = state
        with temporary_file("result.h5") as file:
            file.write_bytes(content)
            Result.__init__(self, run_and_wait(lambda: _core.read(encode_path(file))), report)

    @functools.cached_property
    def parts(self) -> Mapping[str, Part]:
        """The parts by path, in order. The end of a path will do, if only one ends so."""
        parts = []
        for path, mesh, material, vertices, triangles, matrix in self._native.parts():
            world_matrix = numpy.reshape(matrix, (4, 4)).T
            parts.append(
                Part(path, mesh, material, vertices, triangles, world_matrix, self._arrays)
            )
        return _PartsByName(parts)

    @functools.cached_property
    def new_vertices(self) -> NDArray[numpy.void]:
        """A record for each vertex that `refine` added: its `index`, its `source_triangle`, that
        triangle's `corners`, and its `barycentrics` there."""
        return numpy.frombuffer(self._native.new_vertices(), _NEW_VERTEX)

    def save(self, file: File) -> None:
        """Writes the result as an .h5 file, which every vbake command reads."""
        run_and_wait(lambda: self._native.save(encode_path(file)))
