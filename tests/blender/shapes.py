import bpy
import numpy


def add(kind, name=None, **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    bpy.context.object.name = name or kind
    return bpy.context.object


def add_floor(size=4, cells=40, **arguments):
    return add("grid", "floor", size=size, x_subdivisions=cells, y_subdivisions=cells, **arguments)


def add_modifier(shape, kind, **settings):
    modifier = shape.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    return modifier


def set_world(color):
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (*color, 1)
    return world.node_tree


def paint(shape, color=(0.8, 0.8, 0.8)):
    """Adds a diffuse material, and returns its tree and its shader's inputs."""
    material = bpy.data.materials.new(shape.name)
    material.use_nodes = True
    shape.data.materials.append(material)
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Specular"].default_value = 0
    # Only near this roughness is the shader's diffuse lobe close to Lambert's.
    inputs["Roughness"].default_value = 0.4
    return material.node_tree, inputs


def select(*shapes):
    for one in bpy.context.scene.objects:
        one.select_set(one in shapes)


def bake(*shapes, **settings):
    select(*shapes)
    for name, value in settings.items():
        setattr(bpy.context.scene.vbake, name, value)
    return bpy.ops.vbake.bake("EXEC_DEFAULT", True)


def read_colors(mesh, name="vbake_light"):
    return numpy.array([entry.color[:3] for entry in mesh.attributes[name].data])


def as_drawn(shape):
    return shape.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def corner_areas(mesh):
    return numpy.array(
        [face.area / face.loop_total for face in mesh.polygons for _ in face.vertices]
    )


def relative_error(values, expected, weights=None):
    """The root mean square of the difference, as a share of the mean."""
    squares = numpy.average(((values - expected) ** 2).mean(axis=1), weights=weights)
    return squares**0.5 / numpy.average(expected.mean(axis=1), weights=weights)
