import bpy
import numpy
import pytest
from pytest import approx

from shapes import add, add_floor, bake, paint, read_colors, relative_error, select, set_world
from vbake_blender.operators import status


def bake_with_cycles(shape):
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 512
    scene.cycles.diffuse_bounces = 3
    scene.cycles.sample_clamp_indirect = 0
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    attributes = shape.data.color_attributes
    attributes.active_color = attributes.new("cycles", "FLOAT_COLOR", "POINT")
    select(shape)
    bpy.context.view_layer.objects.active = shape
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, target="VERTEX_COLORS")
    return read_colors(shape.data, "cycles")[[corner.vertex_index for corner in shape.data.loops]]


def add_lamp(kind, energy, **settings):
    set_world((0, 0, 0))
    bpy.ops.object.light_add(type=kind, location=(0.3, -0.4, 2), rotation=(0.3, 0.2, 0.5))
    light = bpy.context.object.data
    light.energy, light.color = energy, (1, 0.8, 0.5)
    for name, value in settings.items():
        setattr(light, name, value)


def make_image(name, pixels, is_float=False):
    height, width = pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=is_float)
    image.pixels = pixels.ravel()
    return image


def add_texture(tree, kind, image, coordinates, **mapping_inputs):
    source, mapping, texture = (
        tree.nodes.new(f"ShaderNode{name}") for name in ("TexCoord", "Mapping", kind)
    )
    texture.image = image
    for name, value in mapping_inputs.items():
        mapping.inputs[name].default_value = value
    tree.links.new(source.outputs[coordinates], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
    return texture


def add_turned_sky(is_float=True):
    pixels = numpy.full((32, 64, 4), 0.2)
    pixels[18:26, 8:24] = (9, 3, 1, 1) if is_float else (1, 0.7, 0.4, 1)
    pixels[..., 3] = 1
    tree = set_world((0, 0, 0))
    texture = add_texture(
        tree, "TexEnvironment", make_image("sky", pixels, is_float), "Generated", Rotation=(0, 0, 1)
    )
    # Cycles would blend the texels of so small a picture before it decodes them.
    texture.interpolation = "Closest"
    tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    tree.nodes["Background"].inputs["Strength"].default_value = 2


def add_textured_roof(socket_names, pixels, is_float=False):
    tree, inputs = paint(add("plane", size=3, location=(0, 0, 1.6)), (0, 0, 0))
    texture = add_texture(
        tree,
        "TexImage",
        make_image("roof", pixels, is_float),
        "UV",
        Scale=(1, 1.3, 1),
        Location=(0.1, 0, 0),
    )
    texture.interpolation = "Closest"
    for output, name in socket_names.items():
        tree.links.new(texture.outputs[output], inputs[name])


def add_screen(is_float=False):
    set_world((0, 0, 0))
    add_textured_roof(
        {"Color": "Emission"},
        numpy.array(
            [[[1 + is_float, 0, 0, 1], [0, 0.5, 0, 1]], [[0, 0, 1, 1], [0, 0, 0, 1]]], float
        ),
        is_float,
    )


def add_cut_out():
    add_textured_roof(
        {"Color": "Base Color", "Alpha": "Alpha"},
        numpy.array([[[1, 0, 0, 1], [0, 0, 0, 0]], [[0, 0, 1, 1], [0, 0.5, 0, 1]]], float),
    )


def add_mixed_shaders():
    """A half-clear roof, in the sun, that glows and reflects."""
    add_lamp("SUN", 3, angle=0)
    tree, _ = paint(add("plane", size=3, location=(0, 0, 1.6)))
    clear, diffuse, glow, both, mix = (
        tree.nodes.new(f"ShaderNode{kind}")
        for kind in ("BsdfTransparent", "BsdfDiffuse", "Emission", "AddShader", "MixShader")
    )
    diffuse.inputs["Color"].default_value = (0.1, 0.9, 0.1, 1)
    glow.inputs["Color"].default_value = (0, 0, 1, 1)
    mix.inputs["Fac"].default_value = 0.7
    for node, socket in (
        (diffuse, both.inputs[0]),
        (glow, both.inputs[1]),
        (clear, mix.inputs[1]),
        (both, mix.inputs[2]),
        (mix, tree.get_output_node("ALL").inputs["Surface"]),
    ):
        tree.links.new(node.outputs[0], socket)


def add_what_cycles_leaves_out():
    add_lamp("POINT", 100)
    bpy.context.object.visible_diffuse = False
    add_lamp("AREA", 100)
    bpy.context.object.data.cycles.is_portal = True
    add_lamp("AREA", 20, use_nodes=True)
    emission = bpy.context.object.data.node_tree.nodes["Emission"].inputs
    emission["Color"].default_value, emission["Strength"].default_value = (0.2, 1, 1, 1), 3
    cutters = bpy.data.collections.new("cutters")
    cutters.hide_render = True
    bpy.context.collection.children.link(cutters)
    cutters.objects.link(add("plane", size=3, location=(0, 0, 1.6)))
    bpy.context.collection.objects.unlink(bpy.context.object)
    tree, _ = paint(add("cube", "fog", location=(-1, -1, 1.2), size=0.6))
    tree.links.clear()
    fog = tree.nodes.new("ShaderNodeVolumeAbsorption")
    fog.inputs["Density"].default_value = 0.001
    tree.links.new(fog.outputs[0], tree.get_output_node("ALL").inputs["Volume"])


LIGHTS = {
    "a plain world": lambda: set_world((0.5, 0.7, 1.2)),
    "a turned sky picture": add_turned_sky,
    "a sky picture in sRGB": lambda: add_turned_sky(is_float=False),
    "a lamp's nodes, and what Cycles leaves out": add_what_cycles_leaves_out,
    "a sun": lambda: add_lamp("SUN", 3, angle=0),
    "a point lamp": lambda: add_lamp("POINT", 100, shadow_soft_size=0),
    "a spot": lambda: add_lamp("SPOT", 100, shadow_soft_size=0, spot_size=1.6, spot_blend=0.5),
    "a hard spot": lambda: add_lamp("SPOT", 100, shadow_soft_size=0, spot_size=2.6, spot_blend=0),
    "an area lamp": lambda: add_lamp("AREA", 50, shape="RECTANGLE", size=1.5, size_y=0.6),
    "a textured emitter": add_screen,
    "an emitter with a linear texture": lambda: add_screen(is_float=True),
    "mixed shaders": add_mixed_shaders,
    "a roof with holes": add_cut_out,
}


@pytest.mark.parametrize("light", LIGHTS)
def test_the_light_is_that_of_a_cycles_bake(light):
    floor = add_floor(cells=32)
    paint(floor, (0.7, 0.7, 0.7))
    paint(add("cube", size=1, location=(0.2, 0.3, 0.9), rotation=(0, 0, 0.4)), (0.9, 0.1, 0.1))
    LIGHTS[light]()
    bake(floor)
    assert not [note for note in status.notes if "cannot read" in note or "everything" in note]
    ours, theirs = read_colors(floor.data), bake_with_cycles(floor)
    # Cycles takes the light at each vertex, and vbake fits the faces between. They may differ
    # along the edge of a hard shadow, so the worst tenth of the corners is left out.
    closest = abs(ours - theirs).sum(axis=1).argsort()[: len(ours) * 9 // 10]
    assert ours.mean(axis=0) == approx(theirs.mean(axis=0), rel=0.03)
    assert relative_error(ours[closest], theirs[closest]) < 0.05
