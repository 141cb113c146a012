"""Usage: xvfb-run blender --factory-startup -P in_a_window.py -- ZIP, set up as for run.py.

The Bake button's own path needs Blender's event loop. Each `yield` here lets that run.
"""

import os
import sys
import traceback

import bpy


sys.path.append(os.path.dirname(__file__))
bpy.ops.preferences.addon_install(filepath=sys.argv[-1])
bpy.ops.preferences.addon_enable(module="vbake_blender")

from shapes import add_floor, read_colors, select  # noqa: E402
from vbake_blender.operators import status  # noqa: E402
from vbake_blender.panel import BakePanel  # noqa: E402

drawn = []


def show_the_panel(area):
    """A script cannot choose the sidebar's tab, so the panel moves to the one that is open."""
    bpy.utils.unregister_class(BakePanel)
    BakePanel.bl_category, BakePanel.bl_order = "Item", -1
    bpy.utils.register_class(BakePanel)
    BakePanel.append(lambda panel, context: drawn.append(status.summary or bool(status.job)))
    area.spaces.active.show_region_ui = True


def press(operator, area, samples=0):
    bpy.context.scene.vbake.samples = samples
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        return operator("INVOKE_DEFAULT", True)


def wait_until(is_so):
    while not is_so():
        yield


def is_baked():
    return "vbake_light" in bpy.data.objects["floor"].data.attributes


def use_the_panel():
    area = next(
        one for one in bpy.context.window_manager.windows[0].screen.areas if one.type == "VIEW_3D"
    )
    show_the_panel(area)
    yield from wait_until(lambda: drawn)

    assert press(bpy.ops.vbake.bake, area, samples=65536) == {"RUNNING_MODAL"}
    yield from wait_until(lambda: status.job.done > 0 and True in drawn)
    assert not bpy.ops.vbake.bake.poll()
    press(bpy.ops.vbake.cancel, area)
    yield from wait_until(lambda: "Cancelled" in drawn)
    assert not is_baked()

    press(bpy.ops.vbake.bake, area)
    press(bpy.ops.object.editmode_toggle, area)
    yield from wait_until(lambda: "Object Mode" in status.job.step)
    press(bpy.ops.object.editmode_toggle, area)
    yield from wait_until(lambda: status.job is None and status.summary in drawn)
    assert is_baked() and read_colors(bpy.data.objects["floor"].data).std() > 0.01
    assert area.spaces.active.shading.color_type == "VERTEX"
    press(bpy.ops.ed.undo, area)
    assert not is_baked()

    press(bpy.ops.vbake.bake, area, samples=65536)
    yield from wait_until(lambda: status.job.step.startswith("trace"))
    bpy.ops.wm.read_homefile(use_empty=True)
    assert status.job is None


def step():
    try:
        next(steps)
        return 0.05
    except StopIteration:
        print("The panel works.", flush=True)
    except BaseException:
        traceback.print_exc()
    bpy.context.preferences.view.use_save_prompt = False
    bpy.ops.wm.quit_blender()


select(add_floor(8, 60, location=(0, 0, -1.2)))
bpy.ops.ed.undo_push()
steps = use_the_panel()
bpy.app.timers.register(step, persistent=True)
