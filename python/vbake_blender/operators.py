import concurrent.futures
import hashlib
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from .job import Cancelled, Job, Outcome
from .read_scene import list_chosen, read_scene
from .settings import ATTRIBUTES, find_program, list_flags
from .snapshot import BakeError, CannotBake
from .write_colors import show_colors, write_colors

_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass
class Status:
    """What the panel shows. It is kept out of the file, and so out of the undo history."""

    job: Job | None = None
    summary: str = ""
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def forget_messages(self) -> None:
        self.summary, self.left_out, self.notes = "", {}, []


status = Status()


def cancel_running_job() -> None:
    if status.job is not None:
        status.job.cancel()


def _name_result(scene: bpy.types.Scene) -> Path:
    """Blender removes its temporary folder when it quits."""
    key = hashlib.sha256(scene.name.encode()).hexdigest()[:16]
    return Path(bpy.app.tempdir, f"vbake.{key}.{scene.vbake.output}.h5")


def forget_bakes(*_: object) -> None:
    """Another file has been opened, to which the results and the messages do not apply."""
    status.forget_messages()
    for result in Path(bpy.app.tempdir).glob("vbake.*.h5"):
        result.unlink()


def _summarise(outcome: Outcome, baked: int) -> str:
    summary = f"Baked {baked} object{'s' * (baked != 1)} in {outcome.report['seconds']:.1f} s"
    update = outcome.report.get("update")
    if update and update["why_whole"] is None:
        summary += f", as an update of {update['share']:.0%} of the vertices"
    return summary


def _redraw(context: bpy.types.Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


class Bake(bpy.types.Operator):
    """Bake the selected meshes into a colour attribute. All that is visible casts and reflects"""

    bl_idname = "vbake.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if status.job is not None:
            cls.poll_message_set("A bake is running")
        elif context.mode != "OBJECT":
            cls.poll_message_set("Switch to Object Mode")
        elif not list_chosen(context):
            cls.poll_message_set("Select the meshes to bake")
        else:
            return True
        return False

    def execute(self, context: bpy.types.Context) -> set[str]:
        """A script's call, which waits for the bake."""
        return self._finish(context) if self._start(context) else {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """The button's call, which leaves the bake running."""
        if not self._start(context):
            return {"CANCELLED"}
        manager = context.window_manager
        self._timer = manager.event_timer_add(_SECONDS_BETWEEN_LOOKS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        _redraw(context)
        if not self._answer.done():
            return {"PASS_THROUGH"}
        # In other modes, Blender keeps meshes and their undo steps elsewhere.
        if context.mode != "OBJECT" and not self._job.is_cancelled:
            self._job.step = "waiting for Object Mode"
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return self._finish(context)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when it closes the file or the window."""
        context.window_manager.event_timer_remove(self._timer)
        cancel_running_job()
        concurrent.futures.wait([self._answer])
        self._clean_up()

    def _start(self, context: bpy.types.Context) -> bool:
        status.forget_messages()
        scene = context.scene
        output = scene.vbake.output
        self._attribute = ATTRIBUTES[output]
        self._folder = tempfile.TemporaryDirectory(prefix="vbake.", dir=bpy.app.tempdir)
        folder = Path(self._folder.name)
        try:
            program = find_program(context)
            if program is None:
                raise BakeError(
                    "the vbake command is not found; give its path as Program, in the "
                    "panel or in the add-on's preferences"
                )
            command = [program, "bake", *list_flags(scene)]
            snapshot = read_scene(context, folder, output == "illumination")
            status.left_out, status.notes = dict(snapshot.left_out), snapshot.notes
            if not snapshot.targets:
                raise BakeError("no selected object can be baked")
        except (BakeError, OSError) as cause:
            self._clean_up()
            self._report(f"Nothing was baked: {cause}", "ERROR")
            return False
        status.job = self._job = Job(snapshot, command, output, folder, _name_result(scene))
        pool = concurrent.futures.ThreadPoolExecutor(1)
        self._answer = pool.submit(self._job.run)
        pool.shutdown(wait=False)
        return True

    def _finish(self, context: bpy.types.Context) -> set[str]:
        try:
            outcome = self._answer.result()
            self._job.stop_if_cancelled()
        except Cancelled:
            self._report("Cancelled", "INFO")
            return {"CANCELLED"}
        except (BakeError, OSError) as cause:
            self._report(f"Nothing was baked: {cause}", "ERROR")
            return {"CANCELLED"}
        finally:
            self._clean_up()
        status.notes += outcome.report["notes"]
        status.left_out |= outcome.left_out
        baked = 0
        for target, values in outcome.values.items():
            try:
                write_colors(target, values, self._attribute)
                baked += 1
            except CannotBake as cause:
                status.left_out[target.placement.name] = str(cause)
        if baked == 0:
            self._report("Nothing was baked: no selected object can hold the bake", "ERROR")
            return {"CANCELLED"}
        if context.screen is not None:
            show_colors(context.screen)
        self._report(_summarise(outcome, baked), "INFO")
        return {"FINISHED"}

    def _clean_up(self) -> None:
        cancel_running_job()
        status.job = None
        self._folder.cleanup()

    def _report(self, summary: str, level: str) -> None:
        status.summary = summary
        for note in status.notes:
            self.report({"INFO"}, f"note: {note}")
        self.report({level}, summary)
        for name, cause in status.left_out.items():
            self.report({"WARNING"}, f'"{name}" was not baked: {cause}')


class Cancel(bpy.types.Operator):
    """Stop the bake, and leave the meshes as they are"""

    bl_idname = "vbake.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return status.job is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        cancel_running_job()
        return {"FINISHED"}
