from typing import Any

import bpy
import numpy
from numpy.typing import NDArray

from .snapshot import Floats, Indices, Material, Mesh


def _read(items: bpy.types.bpy_prop_collection, name: str, width: int, dtype: str) -> NDArray[Any]:
    values = numpy.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def read_floats(items: bpy.types.bpy_prop_collection, name: str, width: int) -> Floats:
    return _read(items, name, width, "f4")


def read_indices(items: bpy.types.bpy_prop_collection, name: str, width: int = 1) -> Indices:
    return _read(items, name, width, "i4")


def _read_uvs(mesh: bpy.types.Mesh, name: str) -> Floats:
    for layer in mesh.uv_layers:
        if layer.name == name or (not name and layer.active_render):
            return read_floats(layer.data, "uv", 2)
    return numpy.zeros((len(mesh.loops), 2), "f4")


def _read_colors(mesh: bpy.types.Mesh, name: str, corner_vertices: Indices) -> Floats | None:
    attributes = mesh.color_attributes
    index = attributes.find(name) if name else attributes.render_color_index
    # An earlier bake is light, and not paint.
    if not 0 <= index < len(attributes) or attributes[index].name.startswith("vbake_"):
        return None
    colors = read_floats(attributes[index].data, "color", 4)[:, :3]
    return colors[corner_vertices] if attributes[index].domain == "POINT" else colors


def read_mesh(evaluated: bpy.types.Object, materials: list[Material]) -> Mesh:
    """The object's mesh as it is drawn, with the UVs and colours that its materials use."""
    mesh = evaluated.to_mesh()
    try:
        mesh.calc_loop_triangles()
        # From version 4.1, Blender keeps these up to date itself.
        if bpy.app.version < (4, 1):
            mesh.calc_normals_split()
        corner_vertices = read_indices(mesh.loops, "vertex_index")
        inputs = [one for material in materials for one in (material.color, material.emission)]
        uv_maps = {one.texture.uv_map for one in inputs if one.texture}
        colors = {
            name: _read_colors(mesh, name, corner_vertices)
            for name in {one.attribute for one in inputs}
            if name is not None
        }
        triangle_corners = read_indices(mesh.loop_triangles, "loops", 3)
        corner_faces = numpy.zeros_like(corner_vertices)
        corner_faces[triangle_corners] = read_indices(mesh.loop_triangles, "polygon_index")[:, None]
        slots = read_indices(mesh.loop_triangles, "material_index")
        return Mesh(
            positions=read_floats(mesh.vertices, "co", 3),
            corner_vertices=corner_vertices,
            corner_faces=corner_faces,
            corner_normals=read_floats(mesh.loops, "normal", 3),
            triangle_corners=triangle_corners,
            triangle_materials=slots.clip(0, len(materials) - 1),
            materials=materials,
            corner_uvs={name: _read_uvs(mesh, name) for name in uv_maps},
            corner_colors={name: c for name, c in colors.items() if c is not None},
        )
    finally:
        evaluated.to_mesh_clear()
