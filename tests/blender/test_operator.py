import re
import shutil
import threading
import time

import bpy
import numpy
import pytest
from pytest import approx

from shapes import add, add_floor, bake, paint, read_colors, relative_error, select
from vbake_blender import operators
from vbake_blender.operators import status


def when_tracing(action):
    def watch():
        while status.job is None or not (
            status.job.step.startswith("trace") and status.job.done > 0
        ):
            time.sleep(0.01)
        action()

    threading.Thread(target=watch, daemon=True).start()


def test_occlusion_has_its_closed_form_and_is_shown():
    tile = add("plane", size=0.02)
    add("plane", size=2, location=(0, 0, 2))
    assert bake(tile, output="ao") == {"FINISHED"}
    assert read_colors(tile.data, "vbake_ao") == approx(0.7605, abs=0.015)
    assert tile.data.color_attributes.active_color.name == "vbake_ao"
    shadings = [
        area.spaces.active.shading for area in bpy.context.screen.areas if area.type == "VIEW_3D"
    ]
    assert {(one.type, one.light, one.color_type) for one in shadings} == {
        ("SOLID", "FLAT", "VERTEX")
    }
    bake(tile, max_distance=1)
    assert read_colors(tile.data, "vbake_ao") == approx(1, abs=1e-3)


def test_a_second_bake_is_an_update():
    floor = add_floor(40, 100)
    box = add("cube", size=0.5, location=(0, 0, 0.4))
    bake(floor)
    first = read_colors(floor.data)
    assert "update" not in status.summary
    box.location.x = 4
    bake(floor)
    assert 0 < int(re.search(r"update of (\d+)%", status.summary)[1]) < 50
    second = read_colors(floor.data)
    assert (first == second).mean() > 0.5
    bpy.context.scene.name = "another, with no earlier result"
    bake(floor)
    assert "update" not in status.summary
    assert abs(second - read_colors(floor.data)).max() < abs(first - second).max() / 3
    assert relative_error(second, read_colors(floor.data)) < 0.01


def test_a_bake_is_one_step_to_undo():
    select(add_floor())
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push(message="before")
    bake(bpy.data.objects["floor"])
    bpy.ops.ed.undo()
    assert "vbake_light" not in bpy.data.objects["floor"].data.attributes
    bpy.ops.ed.redo()
    assert "vbake_light" in bpy.data.objects["floor"].data.attributes


def test_a_bake_shows_progress_and_can_be_cancelled():
    floor = add_floor(cells=200)
    add("cube", location=(0, 0, 2))
    when_tracing(operators.cancel_running_job)
    assert bake(floor, samples=8192) == {"CANCELLED"}
    assert status.summary == "Cancelled" and status.job is None
    assert not floor.data.color_attributes


def test_a_mesh_that_changes_during_the_bake_is_left_alone(monkeypatch):
    kept, edited, renamed = (
        add("cube", name, location=(3 * i, 0, 0))
        for i, name in enumerate(["kept", "edited", "renamed"])
    )
    finish = operators.Bake._finish

    def edit_and_finish(operator, context):
        edited.data.flip_normals()
        renamed.name = "other"
        return finish(operator, context)

    monkeypatch.setattr(operators.Bake, "_finish", edit_and_finish)
    bake(kept, edited, renamed)
    assert status.left_out.keys() == {"edited", "renamed"}
    assert [len(one.data.color_attributes) for one in (kept, edited, renamed)] == [1, 0, 0]


def test_the_users_colours_stay_and_reflect_and_an_earlier_bake_does_not():
    floor = add_floor()
    roof = add("plane", size=4, location=(0, 0, 1))
    painted = floor.data.color_attributes.new("paint", "BYTE_COLOR", "POINT")
    painted.data.foreach_set("color", numpy.tile([1, 0, 0, 1], len(painted.data)).astype("f4"))
    tree, inputs = paint(floor)
    mix = tree.nodes.new("ShaderNodeMixRGB")
    mix.blend_type, mix.inputs[0].default_value = "MULTIPLY", 1
    tree.links.new(mix.outputs[0], inputs["Base Color"])
    for socket, name in zip(mix.inputs[1:], ["paint", "vbake_light"]):
        node = tree.nodes.new("ShaderNodeVertexColor")
        node.layer_name = name
        tree.links.new(node.outputs["Color"], socket)
    bake(floor, roof)
    first = read_colors(floor.data)
    assert (first[:, 0] > first[:, 1]).all()
    assert not [note for note in status.notes if "colours" in note or "COLOR" in note]
    bake(floor, roof)
    assert "update of 0%" in status.summary
    attributes = floor.data.color_attributes
    assert attributes[attributes.render_color_index].name == "paint"
    assert (read_colors(floor.data, "paint") == [1, 0, 0]).all()


def test_what_cannot_be_read_of_a_material_is_named():
    floor = add_floor()
    tree, inputs = paint(floor)
    tree.links.new(tree.nodes.new("ShaderNodeTexBrick").outputs["Color"], inputs["Base Color"])
    bake(floor)
    assert 'material "floor": vbake cannot read the node "Brick Texture"' in status.notes[0]


def test_a_name_stays_a_name():
    floor = add_floor()
    floor.name = '--sky "a"/[b]* 木'
    add("cube", "\\ ' \"", location=(0, 0, 2))
    bake(floor)
    assert not status.left_out and read_colors(floor.data).min() < 0.9


def test_the_program_is_found_by_the_preferences_or_its_lack_is_named(monkeypatch):
    floor = add_floor()
    program = shutil.which("vbake")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RuntimeError, match="vbake command is not found"):
        bake(floor)
    monkeypatch.setattr(
        bpy.context.preferences.addons["vbake_blender"].preferences, "program", program
    )
    assert bake(floor) == {"FINISHED"}


def test_the_commands_own_error_is_shown():
    flat = add("plane")
    flat.scale = (0, 0, 0)
    with pytest.raises(RuntimeError, match="Nothing was baked: .*triangle"):
        bake(flat)
