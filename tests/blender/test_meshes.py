import math

import bpy
import numpy
import pytest
from pytest import approx

from shapes import (
    add,
    add_floor,
    add_modifier,
    as_drawn,
    bake,
    corner_areas,
    paint,
    read_colors,
    relative_error,
    set_world,
)
from vbake_blender.operators import status

SUN = numpy.array([0.36, 0.48, 0.8])


def light_by_a_sun(direction=SUN):
    """A convex shape's light is then max(n . sun, 0)."""
    set_world((0, 0, 0))
    bpy.ops.object.light_add(type="SUN")
    lamp = bpy.context.object
    lamp.data.energy = math.pi
    lamp.rotation_mode = "QUATERNION"
    lamp.rotation_quaternion = type(lamp.location)(direction).to_track_quat("Z", "Y")


def expect_from_normals(shape):
    mesh = as_drawn(shape)
    mesh.calc_normals_split()
    to_world = numpy.linalg.inv(numpy.array(shape.matrix_world)[:3, :3])
    normals = numpy.array([corner.normal for corner in mesh.loops]) @ to_world
    return (normals @ SUN / numpy.linalg.norm(normals, axis=1)).clip(0)[:, None].repeat(3, axis=1)


def add_smooth(kind, **arguments):
    shape = add(kind, **arguments)
    bpy.ops.object.shade_smooth()
    return shape


def add_mirrored_and_sheared_cube():
    cube = add("cube", rotation=(0.3, 0.2, 0.1))
    cube.scale = (-1, 2, 1)
    bpy.ops.object.empty_add(location=(5, 6, 7), rotation=(0, 0.4, 0))
    cube.parent = bpy.context.object
    cube.parent.scale = (1, 1, 3)
    return cube


def add_cylinder_with_hard_rims():
    cylinder = add_smooth("cylinder", vertices=40)
    cylinder.data.use_auto_smooth = True
    return cylinder


def add_cube_of_three_materials():
    cube = add("cube")
    for _ in range(3):
        paint(cube)
    for face in cube.data.polygons:
        face.material_index = (5 - face.index) % 3
    return cube


def with_modifier(make, kind, **settings):
    def make_and_modify():
        shape = make()
        add_modifier(shape, kind, **settings)
        return shape

    return make_and_modify


CONVEX_SHAPES = {
    "hard edges": lambda: add("cube", rotation=(0.3, 0.2, 0.1)),
    "a mirroring, shearing transform": add_mirrored_and_sheared_cube,
    "n-gons beside smooth faces": add_cylinder_with_hard_rims,
    "materials out of order": add_cube_of_three_materials,
    "edge split": with_modifier(lambda: add_smooth("cylinder", vertices=40), "EDGE_SPLIT"),
    "triangulate": with_modifier(add_cylinder_with_hard_rims, "TRIANGULATE"),
    "subdivision": with_modifier(lambda: add_smooth("uv_sphere"), "SUBSURF", levels=2),
    "subdivided n-gons": with_modifier(
        add_cylinder_with_hard_rims, "SUBSURF", subdivision_type="SIMPLE", levels=2
    ),
    "a deformation": with_modifier(
        lambda: add("cube"), "SIMPLE_DEFORM", deform_method="TAPER", deform_axis="Z"
    ),
}


@pytest.mark.parametrize("name", CONVEX_SHAPES)
def test_each_corner_that_is_drawn_has_the_light_of_its_normal(name):
    shape = CONVEX_SHAPES[name]()
    light_by_a_sun()
    counts = len(shape.data.vertices), len(bpy.data.objects), len(bpy.data.meshes)
    bake(shape)
    assert counts == (len(shape.data.vertices), len(bpy.data.objects), len(bpy.data.meshes))
    assert not [
        name
        for name in shape.data.attributes.keys()
        if name.startswith("vbake") and name != "vbake_light"
    ]
    assert read_colors(as_drawn(shape)) == approx(expect_from_normals(shape), abs=0.04)


@pytest.mark.parametrize("levels", [0, 1])
def test_a_uv_seam_does_not_show(levels):
    ball = add_smooth("uv_sphere")
    add_modifier(ball, "SUBSURF", levels=levels)
    tree, inputs = paint(ball)
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("paint", 4, 4)
    tree.links.new(texture.outputs["Color"], inputs["Base Color"])
    add_floor(location=(0, 0, -1.1))
    bake(ball)
    colors = read_colors(ball.data)
    vertices = [corner.vertex_index for corner in ball.data.loops]
    assert colors.std() > 0.05
    assert len(numpy.unique(numpy.column_stack([vertices, colors]), axis=0)) == len(
        ball.data.vertices
    )


def test_a_concave_face_casts_its_own_shape():
    mesh = bpy.data.meshes.new("roof")
    mesh.from_pydata(
        [(1, 1, 1), (1, 2, 1), (0, 2, 1), (0, 0, 1), (2, 0, 1), (2, 1, 1)], [], [range(6)]
    )
    bpy.context.collection.objects.link(bpy.data.objects.new("roof", mesh))
    shaded, lit = (add("plane", size=0.2, location=(x, x, 0)) for x in (0.5, 1.3))
    light_by_a_sun((0, 0, 1))
    bake(shaded, lit, bounces=0)
    assert read_colors(shaded.data) == approx(0, abs=1e-3)
    assert read_colors(lit.data) == approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "kind, settings",
    [
        ("MIRROR", {}),
        ("SOLIDIFY", {"thickness": 0.02}),
        ("BEVEL", {"width": 0.01, "segments": 2, "angle_limit": 0.2}),
        ("SUBSURF", {"levels": 2}),
        ("ARRAY", {"relative_offset_displace": (0, 0, 30)}),
    ],
)
def test_a_modifier_shows_what_applying_it_would(kind, settings):
    shape = add_smooth("uv_sphere", segments=24, ring_count=16)
    for vertex in shape.data.vertices:
        vertex.co.x += 1.05
    add_modifier(shape, kind, **settings)
    if kind != "ARRAY":
        add("plane", size=20, location=(0, 0, -1.1))
    bake(shape, output="ao")
    drawn = read_colors(as_drawn(shape), "vbake_ao")
    bpy.context.view_layer.objects.active = shape
    bpy.ops.object.modifier_apply(modifier=kind)
    bake(shape)
    applied = read_colors(shape.data, "vbake_ao")
    assert relative_error(drawn, applied, corner_areas(shape.data) * (applied[:, 0] > 0.01)) < 0.03


@pytest.mark.parametrize("kind", ["cube", "cylinder"])
def test_the_faces_beside_a_smooth_bevel_keep_their_own_light(kind):
    shape = add_smooth(kind)
    shape.data.use_auto_smooth = True
    add_modifier(shape, "BEVEL", width=0.02, segments=2, harden_normals=True)
    light_by_a_sun()
    bake(shape)
    is_on_a_large_face = corner_areas(as_drawn(shape)) > 0.05
    expected = expect_from_normals(shape)[is_on_a_large_face]
    assert read_colors(as_drawn(shape))[is_on_a_large_face] == approx(expected, abs=0.06)


def test_detail_that_the_mesh_cannot_hold_gets_a_note():
    cube = add("cube")
    add_modifier(cube, "SUBSURF", levels=2)
    light_by_a_sun()
    bake(cube)
    assert not status.left_out and '"cube": its mesh is too coarse' in status.notes[-1]


def test_copies_in_light_of_different_colours_are_refused():
    tile = add("plane")
    add_modifier(tile, "ARRAY", relative_offset_displace=(10, 0, 0))
    set_world((0, 0, 0))
    for x, color in ((0, (1, 0, 0)), (20, (0, 0, 1))):
        bpy.ops.object.light_add(type="POINT", location=(x, 0, 3))
        bpy.context.object.data.color = color
    with pytest.raises(RuntimeError, match="Nothing was baked"):
        bake(tile)
    assert "lit differently" in status.left_out["plane"]


def test_each_object_that_cannot_hold_a_bake_is_named_and_left_alone():
    floor = add_floor()
    mirrored = add("cube", "mirrored", location=(0, 0, 20))
    for vertex in mirrored.data.vertices:
        vertex.co.x += 3
    add_modifier(mirrored, "MIRROR")
    add_modifier(add("cube", "remeshed", location=(0, 9, 0)), "REMESH", voxel_size=0.4)
    cutter = add("cube", "cutter", location=(1, -8, 1))
    cutter.hide_render = True
    add_modifier(add("cube", "cut", location=(0, -9, 0)), "BOOLEAN", object=cutter)
    twin = add("cube", "twin", location=(9, 0, 0)).copy()
    bpy.context.collection.objects.link(twin)
    bpy.ops.object.text_add(location=(-9, 0, 0))
    light_by_a_sun((0, 0, 1))
    shade = add("plane", "shade", size=4, location=(3, 0, 22))
    bake(*(set(bpy.context.scene.objects) - {shade}))

    causes = {
        "mirrored": "lit differently",
        "remeshed": "take no colour",
        "cut": "take no colour",
        "cutter": "disabled in renders",
        "twin": "shares its mesh",
        "twin.001": "shares its mesh",
        "Text": "not a mesh",
    }
    assert status.left_out.keys() == causes.keys()
    assert all(cause in status.left_out[name] for name, cause in causes.items())
    assert [mesh for mesh in bpy.data.meshes if "vbake_light" in mesh.attributes] == [floor.data]


def test_what_is_visible_casts_once_and_what_is_hidden_does_not():
    def shade_with(make):
        tile = add("plane", size=0.02, location=(20 * len(tiles), 0, 0))
        tiles.append(tile)
        make((tile.location.x, 0, 1))

    def add_half_clear_text(location):
        bpy.ops.object.text_add(location=location)
        text = bpy.context.object
        text.data.body, text.data.size, text.data.align_x, text.data.align_y = (
            "I",
            9,
            "CENTER",
            "CENTER",
        )
        paint(text)[1]["Alpha"].default_value = 0.5

    def add_instance(location):
        roof = add("plane")
        collection = bpy.data.collections.new("roofs")
        bpy.context.collection.objects.unlink(roof)
        collection.objects.link(roof)
        bpy.ops.object.collection_instance_add(collection="roofs", location=location)

    tiles = []
    shade_with(add_half_clear_text)
    shade_with(add_instance)
    shade_with(lambda location: add("plane", location=location).hide_set(True))
    shade_with(lambda location: setattr(add("plane", location=location), "hide_render", True))
    shade_with(lambda location: setattr(add("plane", location=location), "visible_shadow", False))
    light_by_a_sun((0, 0, 1))
    bake(*tiles, bounces=0)
    assert [read_colors(tile.data).mean() for tile in tiles] == approx([0.5, 0, 1, 1, 1], abs=0.02)
