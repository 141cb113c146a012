"""Measures how each object's modifiers interpolate an attribute of its corners.

That is linear, so it is known from a few probes: attributes that are put on a copy of the mesh, and
read back after the modifiers. One names each corner's face. In the others, the nth channel is 1 at
the nth corner of a face, and so comes back as that corner's weight. A face with more corners than
there are channels has them on a circle instead, and a point in that circle comes back.
"""

import math

import bpy
import numpy

from .read_mesh import read_floats, read_indices
from .snapshot import CornerWeights, Floats, Indices, Target

_PROBES = ("vbake_faces", "vbake_weights_0", "vbake_weights_1")
_CHANNELS = 8  # of weights
_DIGIT = 2048  # an index goes in two channels, so that interpolating it stays exact enough
_TOLERANCE = 0.01


def _sign_faces(first_corners: Indices) -> Floats:
    """A number for each face that the mean of two faces is unlikely to have."""
    signs: Floats = first_corners.astype("i8") ** 2 % 1009.0
    return signs


def _encode_places(places: Indices, sizes: Indices) -> Floats:
    channels: Floats = (places[:, None] == numpy.arange(_CHANNELS)).astype("f4")
    is_large = sizes > _CHANNELS
    angles = 2 * math.pi * places[is_large] / sizes[is_large]
    channels[is_large] = 0
    channels[is_large, :2] = numpy.column_stack([numpy.cos(angles), numpy.sin(angles)])
    return channels


def _decode_points(points: Floats, sizes: Indices) -> tuple[Indices, Floats]:
    """The places and weights of the corners that make each point in a large face's circle.

    A point is taken as a blend of the edge beyond it and of the middle, for which a few corners
    all around stand.
    """
    step = 2 * math.pi / sizes
    edges, along = numpy.divmod(numpy.arctan2(points[:, 1], points[:, 0]) / step, 1)
    edge_radii = numpy.cos(step / 2) / numpy.cos((along - 0.5) * step)
    outwards = (numpy.hypot(points[:, 0], points[:, 1]) / edge_radii).clip(0, 1)
    around = edges[:, None] + sizes[:, None] * numpy.arange(_CHANNELS) // _CHANNELS
    places = numpy.column_stack([edges, edges + 1, around]).astype(int) % sizes[:, None]
    middle = numpy.tile((1 - outwards)[:, None] / _CHANNELS, _CHANNELS)
    return places, numpy.column_stack([outwards * (1 - along), outwards * along, middle])


class _Probe:
    def __init__(self, source: bpy.types.Object, scene: bpy.types.Scene) -> None:
        self._copy = source.copy()
        self._mesh = self._copy.data = source.data.copy()
        scene.collection.objects.link(self._copy)
        starts = read_indices(self._mesh.polygons, "loop_start")
        sizes = read_indices(self._mesh.polygons, "loop_total")[starts.argsort()]
        self._firsts = numpy.sort(starts).repeat(sizes)
        self._sizes = sizes.repeat(sizes)

    def remove(self) -> None:
        bpy.data.objects.remove(self._copy)
        bpy.data.meshes.remove(self._mesh)

    def write(self) -> None:
        places = numpy.arange(len(self._firsts)) - self._firsts
        channels = numpy.column_stack(
            [
                *numpy.divmod(self._firsts, _DIGIT),
                _sign_faces(self._firsts),
                places,
                _encode_places(places, self._sizes),
            ]
        )
        for name, values in zip(_PROBES, numpy.hsplit(channels, len(_PROBES))):
            attribute = self._mesh.attributes.new(name, "FLOAT_COLOR", "CORNER")
            attribute.data.foreach_set("color", values.astype("f4").ravel())
        self._mesh.update()

    def _read_channels(self, depsgraph: bpy.types.Depsgraph, count: int) -> Floats:
        """All are -1, which names no face, if the modifiers have lost the probes."""
        attributes = [
            self._copy.evaluated_get(depsgraph).data.attributes.get(name) for name in _PROBES
        ]
        if not all(
            one and one.data_type == "FLOAT_COLOR" and len(one.data) == count for one in attributes
        ):
            return numpy.full((count, 4 + _CHANNELS), -1.0)
        return numpy.hstack([read_floats(one.data, "color", 4) for one in attributes])

    def read(self, depsgraph: bpy.types.Depsgraph, count: int) -> CornerWeights | None:
        """Leaves out those of the `count` new corners that come from no single face."""
        channels = self._read_channels(depsgraph, count)
        high, low, signs, places = channels[:, :4].T.astype(float)
        last = len(self._firsts) - 1
        firsts = (high.round() * _DIGIT + low.round()).astype(int).clip(0, last)
        has_face = (abs(signs - _sign_faces(firsts)) < _TOLERANCE) & (
            self._firsts[firsts] == firsts
        )
        if has_face.all() and numpy.array_equal(firsts + places, numpy.arange(last + 1)):
            return None

        weights, sizes = channels[:, 4:], self._sizes[firsts]
        is_small = has_face & (sizes <= _CHANNELS) & (abs(weights.sum(axis=1) - 1) < _TOLERANCE)
        rows, places = numpy.nonzero((abs(weights) > 1e-6) & is_small[:, None])
        large = numpy.flatnonzero(has_face & (sizes > _CHANNELS))
        large_places, large_weights = _decode_points(weights[large].astype(float), sizes[large])
        counts = large_weights > 1e-4
        all_rows = numpy.concatenate([rows, large.repeat(counts.sum(axis=1))])
        columns = firsts[all_rows] + numpy.concatenate([places, large_places[counts]])
        return CornerWeights(
            all_rows,
            columns.clip(0, last),
            numpy.concatenate([weights[rows, places], large_weights[counts]]),
        )


def probe_modifiers(context: bpy.types.Context, targets: dict[bpy.types.Object, Target]) -> None:
    """Sets the corner weights of the targets whose modifiers change their corners."""
    probes = {}
    try:
        for source, target in targets.items():
            if any(modifier.show_viewport for modifier in source.modifiers):
                probes[target] = _Probe(source, context.scene)
                probes[target].write()
        depsgraph = context.evaluated_depsgraph_get()
        for target, probe in probes.items():
            target.corner_weights = probe.read(
                depsgraph, len(target.placement.mesh.corner_vertices)
            )
    finally:
        for probe in probes.values():
            probe.remove()
