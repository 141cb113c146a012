"""The Blender add-on. It runs the vbake command, so it needs no module for Blender's own Python."""

import bpy

from . import operators, panel, settings

bl_info = {
    "name": "vbake",
    "description": "Bakes light or occlusion into the colour attributes of meshes",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > vbake",
    "category": "Lighting",
}

_CLASSES = (
    settings.Preferences,
    settings.BakeSettings,
    operators.Bake,
    operators.Cancel,
    panel.BakePanel,
)


def register() -> None:
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.vbake = bpy.props.PointerProperty(type=settings.BakeSettings)
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(operators.forget_bakes))


def unregister() -> None:
    operators.cancel_running_job()
    bpy.app.handlers.load_post.remove(operators.forget_bakes)
    del bpy.types.Scene.vbake
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
