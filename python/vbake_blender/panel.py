import textwrap

import bpy

from .operators import Bake, Cancel, status
from .read_scene import list_chosen
from .settings import find_program, preferences

_PIXELS_FOR_A_LETTER = 6.2
_MOST_MESSAGES = 8


class BakePanel(bpy.types.Panel):
    bl_idname = "VBAKE_PT_bake"
    bl_label = "vbake"
    bl_category = "vbake"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if find_program(context) is None:
            self._draw_text(context, "Where is the vbake command?", "ERROR")
            layout.prop(preferences(context), "program")
        self._draw_settings(context.scene.vbake)
        if status.job is not None:
            self._draw_text(context, f"{status.job.done:.0%} {status.job.step}", "TIME")
            layout.operator(Cancel.bl_idname, icon="X")
            return
        count = len(list_chosen(context))
        layout.operator(
            Bake.bl_idname, text=f"Bake {count} Selected" if count else "Select Meshes to Bake"
        )
        if status.summary:
            self._draw_text(context, status.summary, "NONE")
        messages = [
            (f'"{name}" was not baked: {cause}', "ERROR") for name, cause in status.left_out.items()
        ]
        messages += [(note, "INFO") for note in status.notes]
        for text, icon in messages[:_MOST_MESSAGES]:
            self._draw_text(context, text, icon)
        if len(messages) > _MOST_MESSAGES:
            self._draw_text(context, f"The Info editor has all {len(messages)} messages", "NONE")

    def _draw_settings(self, settings: bpy.types.PropertyGroup) -> None:
        column = self.layout.column()
        column.enabled = status.job is None
        column.row().prop(settings, "output", expand=True)
        column.prop(
            settings, "samples", text="Samples" if settings.samples else "Samples (0: auto)"
        )
        column.prop(settings, "bounces" if settings.output == "illumination" else "max_distance")
        column.prop(settings, "ground")
        column.prop(settings, "from_camera")

    def _draw_text(self, context: bpy.types.Context, text: str, icon: str) -> None:
        """Blender's labels do not wrap."""
        letters = context.region.width / context.preferences.system.ui_scale / _PIXELS_FOR_A_LETTER
        column = self.layout.column(align=True)
        column.scale_y = 0.8
        for index, line in enumerate(textwrap.wrap(text, max(int(letters) - 8, 16))):
            column.label(
                text=line, icon="BLANK1" if index > 0 and icon != "NONE" else icon, translate=False
            )
