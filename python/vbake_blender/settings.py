import os
import shutil

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from .snapshot import BakeError, to_y_up

# By the output that each holds.
ATTRIBUTES = {"illumination": "vbake_light", "ao": "vbake_ao"}


# Blender reads properties from a class's annotations. Here they are a plain dict, since linters
# would take `name: Property()` for a type.
class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "program": StringProperty(
            name="Program",
            subtype="FILE_PATH",
            description="The vbake command. Leave it empty if vbake is on the PATH",
        ),
    }

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class BakeSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "output": EnumProperty(
            name="Bake",
            items=[
                (
                    "illumination",
                    "Light",
                    "The light of the world, lamps and emitters, with bounces, into vbake_light",
                ),
                ("ao", "Occlusion", "How open each place is to the sky, into vbake_ao"),
            ],
        ),
        "samples": IntProperty(
            name="Samples",
            min=0,
            max=65536,
            soft_max=4096,
            description="Mean samples for a vertex. 0 chooses by the size of the scene",
        ),
        "bounces": IntProperty(
            name="Bounces", default=3, min=0, max=64, description="0 is direct light"
        ),
        "max_distance": FloatProperty(
            name="Distance",
            min=0,
            subtype="DISTANCE",
            description="Occlusion fades out towards this distance. 0 is no limit",
        ),
        "ground": BoolProperty(
            name="Ground", description="Add an endless floor under the lowest vertex"
        ),
        "from_camera": BoolProperty(
            name="Seen from the Camera",
            description="Work hardest on what is seen from the camera's place. Use it for rooms",
        ),
    }


def preferences(context: bpy.types.Context) -> Preferences:
    found: Preferences = context.preferences.addons[__package__].preferences
    return found


def find_program(context: bpy.types.Context) -> str | None:
    given: str = preferences(context).program
    program: str = os.path.expanduser(bpy.path.abspath(given)) if given else "vbake"
    return shutil.which(program)


def list_flags(scene: bpy.types.Scene) -> list[str]:
    settings = scene.vbake
    # The fit through modifiers weighs each place by its occlusion, so that is always baked.
    flags = [f"--outputs=ao,{settings.output}"]
    if settings.output == "illumination":
        flags.append(f"--bounces={settings.bounces}")
    elif settings.max_distance > 0:
        flags.append(f"--max-distance={settings.max_distance}")
    if settings.samples > 0:
        flags.append(f"--samples={settings.samples}")
    if settings.ground:
        flags.append("--ground")
    if settings.from_camera:
        if scene.camera is None:
            raise BakeError('"Seen from the Camera" is on, and the scene has no camera')
        flags.append("--eye={},{},{}".format(*to_y_up(scene.camera.matrix_world.translation)))
    return flags
