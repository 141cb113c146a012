"""Writes a snapshot as glTF.

Blender's own exporter does not say which corners a vertex came from, and cannot run in a thread.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

import numpy

from .snapshot import Floats, Indices, Json, Material, Mesh, Placement, Snapshot, Texture

# Rules match these nodes, and so all that is below them, whatever the user's names are.
NOT_BAKED = "(not baked)"
_NO_SHADOW = "(no shadow)"

_Z_UP_TO_Y_UP = numpy.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_FLOAT, _UNSIGNED_INT = 5126, 5125
_NEAREST, _LINEAR = 9728, 9729
_CLAMP_TO_EDGE, _REPEAT = 33071, 10497


def _find_distinct_rows(rows: Floats) -> tuple[Indices, Indices]:
    """The first of each distinct row, and each row's number among those."""
    whole_rows = numpy.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, numbers = numpy.unique(whole_rows, return_index=True, return_inverse=True)
    order = firsts.argsort()
    return firsts[order], order.argsort()[numbers]


def _transform_uvs(uvs: Floats, texture: Texture) -> Floats:
    u, v = texture.uv_transform[:, :2] @ uvs.T + texture.uv_transform[:, 2:]
    return numpy.column_stack([u, 1 - v])


class _Writer:
    def __init__(self, buffer: BinaryIO) -> None:
        self.lists: dict[str, list[Json]] = defaultdict(list)
        self._buffer = buffer
        self._materials: dict[Material, int] = {}
        self._images: dict[str, int] = {}
        self._meshes: dict[Mesh, int] = {}
        self.vertices_of_corners: dict[Mesh, Indices] = {}

    def add(self, kind: str, entry: Json) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def add_node(self, name: str, matrix: Floats, content: Json) -> int:
        columns = (_Z_UP_TO_Y_UP @ matrix).T.ravel().tolist()
        return self.add("nodes", {"name": name, "matrix": columns, **content})

    def add_placement(self, placement: Placement) -> int:
        if placement.mesh not in self._meshes:
            self._meshes[placement.mesh] = self._add_mesh(placement.mesh)
        node = self.add_node(
            placement.name, placement.matrix, {"mesh": self._meshes[placement.mesh]}
        )
        return (
            node if placement.casts else self.add("nodes", {"name": _NO_SHADOW, "children": [node]})
        )

    def _add_accessor(self, values: Floats | Indices) -> int:
        are_indices = values.ndim == 1
        data = values.astype("<u4" if are_indices else "<f4")
        view = {"buffer": 0, "byteOffset": self._buffer.tell(), "byteLength": data.nbytes}
        self._buffer.write(data.tobytes())
        return self.add(
            "accessors",
            {
                "bufferView": self.add("bufferViews", view),
                "count": len(data),
                "componentType": _UNSIGNED_INT if are_indices else _FLOAT,
                "type": "SCALAR" if are_indices else f"VEC{data.shape[1]}",
            },
        )

    def _add_mesh(self, mesh: Mesh) -> int:
        """A primitive for each material, with a vertex for each distinct corner."""
        primitives = []
        vertices_of_corners = numpy.zeros(len(mesh.corner_vertices), int)
        first_vertex = 0
        for slot in numpy.unique(mesh.triangle_materials):
            material = mesh.materials[slot]
            triangles = mesh.triangle_corners[mesh.triangle_materials == slot]
            corners, indices = numpy.unique(triangles.ravel(), return_inverse=True)
            attributes = {
                "POSITION": mesh.positions[mesh.corner_vertices[corners]],
                "NORMAL": mesh.corner_normals[corners],
            }
            textures = [one.texture for one in (material.color, material.emission) if one.texture]
            for uv_set, texture in enumerate(textures):
                attributes[f"TEXCOORD_{uv_set}"] = _transform_uvs(
                    mesh.corner_uvs[texture.uv_map][corners], texture
                )
            if material.color.attribute in mesh.corner_colors:
                attributes["COLOR_0"] = mesh.corner_colors[material.color.attribute][corners].clip(
                    0, 1
                )
            firsts, vertices = _find_distinct_rows(numpy.hstack(list(attributes.values())))
            primitives.append(
                {
                    "attributes": {
                        name: self._add_accessor(rows[firsts]) for name, rows in attributes.items()
                    },
                    "indices": self._add_accessor(vertices[indices]),
                    "material": self._add_material(material),
                }
            )
            vertices_of_corners[corners] = first_vertex + vertices
            first_vertex += len(firsts)
        self.vertices_of_corners[mesh] = vertices_of_corners
        return self.add("meshes", {"primitives": primitives})

    def _add_texture(self, texture: Texture, uv_set: int) -> Json:
        if texture.file not in self._images:
            self._images[texture.file] = self.add("images", {"uri": texture.file})
        wrap = _REPEAT if texture.repeats else _CLAMP_TO_EDGE
        sampler = self.add(
            "samplers",
            {
                "wrapS": wrap,
                "wrapT": wrap,
                "magFilter": _NEAREST if texture.is_nearest else _LINEAR,
            },
        )
        index = self.add("textures", {"source": self._images[texture.file], "sampler": sampler})
        return {"index": index, "texCoord": uv_set}

    def _add_material(self, material: Material) -> int:
        if material in self._materials:
            return self._materials[material]
        color, emission = material.color, material.emission
        *factor, metallic, transmission = numpy.clip(
            [*color.factor, material.alpha, material.metallic, material.transmission], 0, 1
        )
        strength = max(*emission.factor, 1)
        surface: Json = {"baseColorFactor": factor, "metallicFactor": metallic}
        entry: Json = {
            "name": material.name,
            "doubleSided": material.is_double_sided,
            "pbrMetallicRoughness": surface,
            "emissiveFactor": (emission.factor.clip(0) / strength).tolist(),
            "extensions": {
                "KHR_materials_emissive_strength": {"emissiveStrength": strength},
                "KHR_materials_transmission": {"transmissionFactor": transmission},
            },
        }
        if color.texture:
            surface["baseColorTexture"] = self._add_texture(color.texture, 0)
        if emission.texture:
            entry["emissiveTexture"] = self._add_texture(
                emission.texture, 1 if color.texture else 0
            )
        if material.alpha < 1 or material.uses_texture_alpha:
            entry["alphaMode"] = "BLEND"
            if material.alpha_cutoff is not None:
                entry.update(alphaMode="MASK", alphaCutoff=material.alpha_cutoff)
        self._materials[material] = self.add("materials", entry)
        return self._materials[material]


def write_rules(snapshot: Snapshot, file: Path) -> None:
    """The config file that goes with the glTF."""
    rules = ""
    # Blockers would do as well, but an update cannot follow a change to those.
    if snapshot.surroundings:
        rules += f'[[rule]]\npath = "{NOT_BAKED}"\nreceives = false\n'
    if not all(
        one.casts for one in snapshot.surroundings + [t.placement for t in snapshot.targets]
    ):
        rules += f'[[rule]]\npath = "{_NO_SHADOW}"\ncasts = false\n'
    file.write_text(rules)


def write_gltf(snapshot: Snapshot, file: Path) -> list[Indices]:
    """Returns, for each target, the vertex of the bake that each of its corners has."""
    buffer_file = file.with_suffix(".bin")
    with buffer_file.open("wb") as buffer:
        writer = _Writer(buffer)
        roots = [writer.add_placement(target.placement) for target in snapshot.targets]
        if snapshot.surroundings:
            children = [writer.add_placement(placement) for placement in snapshot.surroundings]
            roots.append(writer.add("nodes", {"name": NOT_BAKED, "children": children}))
        writer.add("buffers", {"uri": buffer_file.name, "byteLength": buffer.tell()})
    for index, (matrix, lamp) in enumerate(snapshot.lamps):
        roots.append(
            writer.add_node(
                lamp["name"], matrix, {"extensions": {"KHR_lights_punctual": {"light": index}}}
            )
        )
    file.write_text(
        json.dumps(
            {
                "asset": {"version": "2.0"},
                "scene": 0,
                "scenes": [{"nodes": roots}],
                **writer.lists,
                "extensionsUsed": [
                    "KHR_lights_punctual",
                    "KHR_materials_emissive_strength",
                    "KHR_materials_transmission",
                ],
                "extensions": {
                    "KHR_lights_punctual": {"lights": [lamp for _, lamp in snapshot.lamps]}
                },
            }
        )
    )

    # A result has the vertices of its parts in the order of their nodes.
    own = [writer.vertices_of_corners[target.placement.mesh] for target in snapshot.targets]
    firsts = numpy.cumsum([0] + [vertices.max() + 1 for vertices in own])
    return [first + vertices for first, vertices in zip(firsts, own)]
