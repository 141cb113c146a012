"""Measures how each object's modifiers interpolate an attribute of its corners.

That is linear, so it is known from a few probes: attributes that are put on a copy of the mesh, and
read back after the modifiers. One names each corner's face. Each channel of the others is 1 at the
nth corner of every face, and so comes back as that corner's weight.
"""

import bpy
import numpy

from .read_mesh import read_floats, read_indices
from .snapshot import CornerWeights, Floats, Indices, Target

_FACE_PROBE = "vbake_face"
_WEIGHT_PROBES = [f"vbake_weights_{i}" for i in range(4)]
_CHANNELS = 4 * len(_WEIGHT_PROBES)
_DIGIT = 2048  # an index goes in two channels, so that interpolating it stays exact enough
_TOLERANCE = 0.01


def _sign_faces(first_corners: Indices) -> Floats:
    """A number for each face that the mean of two faces is unlikely to have."""
    signs: Floats = first_corners.astype("i8") ** 2 % 1009.0
    return signs


class _Probe:
    def __init__(self, source: bpy.types.Object, target: Target, scene: bpy.types.Scene) -> None:
        self._target = target
        self._copy = source.copy()
        self._mesh = self._copy.data = source.data.copy()
        scene.collection.objects.link(self._copy)
        starts = read_indices(self._mesh.polygons, "loop_start")
        sizes = read_indices(self._mesh.polygons, "loop_total")
        order = starts.argsort()
        self._first_corners = starts[order].repeat(sizes[order])
        self._places = numpy.arange(len(self._first_corners)) - self._first_corners
        self._entries: list[tuple[Indices, Indices, Floats]] = []
        self.largest_face = int(sizes.max())
        self._write(
            _FACE_PROBE,
            numpy.column_stack(
                [
                    *numpy.divmod(self._first_corners, _DIGIT),
                    _sign_faces(self._first_corners),
                    self._places,
                ]
            ),
        )

    def remove(self) -> None:
        bpy.data.objects.remove(self._copy)
        bpy.data.meshes.remove(self._mesh)

    def _write(self, name: str, values: Floats) -> None:
        attributes = self._mesh.attributes
        attribute = attributes.get(name) or attributes.new(name, "FLOAT_COLOR", "CORNER")
        attribute.data.foreach_set("color", values.astype("f4").ravel())
        self._mesh.update()

    def _read(self, name: str, depsgraph: bpy.types.Depsgraph) -> Floats:
        count = len(self._target.placement.mesh.corner_vertices)
        attribute = self._copy.evaluated_get(depsgraph).data.attributes.get(name)
        if (
            attribute is None
            or attribute.data_type != "FLOAT_COLOR"
            or len(attribute.data) != count
        ):
            return numpy.zeros((count, 4), "f4")
        return read_floats(attribute.data, "color", 4)

    def find_faces(self, depsgraph: bpy.types.Depsgraph) -> bool:
        """Returns whether the modifiers change the corners at all."""
        high, low, signs, places = self._read(_FACE_PROBE, depsgraph).T.astype(float)
        firsts = (high.round() * _DIGIT + low.round()).astype(int).clip(0, len(self._places) - 1)
        self._row_firsts = firsts
        self._has_one_face = (abs(signs - _sign_faces(firsts)) < _TOLERANCE) & (
            self._places[firsts] == 0
        )
        return not (
            self._has_one_face.all()
            and numpy.array_equal(firsts + places, numpy.arange(len(self._places)))
        )

    def _list_weight_probes(self, first_place: int) -> list[tuple[str, int]]:
        return list(zip(_WEIGHT_PROBES, range(first_place, self.largest_face, 4)))

    def write_weights(self, first_place: int) -> None:
        for name, place in self._list_weight_probes(first_place):
            self._write(name, self._places[:, None] == place + numpy.arange(4))

    def read_weights(self, first_place: int, depsgraph: bpy.types.Depsgraph) -> None:
        for name, place in self._list_weight_probes(first_place):
            weights = self._read(name, depsgraph)
            rows, channels = numpy.nonzero((abs(weights) > 1e-6) & self._has_one_face[:, None])
            columns = (self._row_firsts[rows] + place + channels).clip(0, len(self._places) - 1)
            self._entries.append((rows, columns, weights[rows, channels]))

    def finish(self) -> None:
        """Gives the target its weights, without the corners that come from no one face."""
        rows, columns, weights = map(numpy.concatenate, zip(*self._entries))
        is_sound = abs(numpy.bincount(rows, weights)[rows] - 1) < _TOLERANCE
        self._target.corner_weights = CornerWeights(
            rows[is_sound], columns[is_sound], weights[is_sound]
        )


def probe_modifiers(context: bpy.types.Context, targets: dict[bpy.types.Object, Target]) -> None:
    """Sets the corner weights of the targets whose modifiers change their corners."""
    probes = []
    try:
        for source, target in targets.items():
            if any(modifier.show_viewport for modifier in source.modifiers):
                probes.append(_Probe(source, target, context.scene))
        depsgraph = context.evaluated_depsgraph_get()
        changing = [probe for probe in probes if probe.find_faces(depsgraph)]
        for place in range(
            0, max((probe.largest_face for probe in changing), default=0), _CHANNELS
        ):
            for probe in changing:
                probe.write_weights(place)
            depsgraph = context.evaluated_depsgraph_get()
            for probe in changing:
                probe.read_weights(place, depsgraph)
        for probe in changing:
            probe.finish()
    finally:
        for probe in probes:
            probe.remove()
