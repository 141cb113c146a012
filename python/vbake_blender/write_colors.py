import bpy
import numpy

from .read_mesh import read_indices
from .read_scene import find_obstacle
from .snapshot import CannotBake, Floats, Target


def write_colors(target: Target, values: Floats, name: str) -> None:
    """Puts the values in a colour attribute of the target's mesh. Raises CannotBake."""
    # An undo during the bake has made Blender's objects anew, so they are found by name.
    chosen = bpy.data.objects.get((target.placement.name, None))
    if chosen is None:
        raise CannotBake("it was renamed or deleted during the bake")
    if obstacle := find_obstacle(chosen):
        raise CannotBake(obstacle)
    mesh = chosen.data
    if mesh.is_editmode or not numpy.array_equal(
        read_indices(mesh.loops, "vertex_index"), target.own_corner_vertices
    ):
        raise CannotBake("its mesh was edited during the bake; bake again")

    attributes = mesh.color_attributes
    for_renders = attributes.keys()[attributes.render_color_index] if attributes else name
    attribute = mesh.attributes.get(name)
    if attribute is not None and (attribute.data_type, attribute.domain) != (
        "FLOAT_COLOR",
        "CORNER",
    ):
        mesh.attributes.remove(attribute)
        attribute = None
    if attribute is None:
        attribute = attributes.new(name, "FLOAT_COLOR", "CORNER")
    colors = numpy.ones((len(values), 4), "f4")
    colors[:, :3] = values
    attribute.data.foreach_set("color", colors.ravel())
    attributes.active_color = attributes[name]
    # A new attribute would otherwise take the place of the user's own in renders.
    attributes.render_color_index = attributes.find(for_renders)
    mesh.update()


def show_colors(screen: bpy.types.Screen) -> None:
    """Has the 3D viewports draw the active colour attribute, with no light of their own."""
    for area in screen.areas:
        if area.type == "VIEW_3D":
            shading = area.spaces.active.shading
            shading.type, shading.light, shading.color_type = "SOLID", "FLAT", "VERTEX"
