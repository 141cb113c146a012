"""One bake, from a snapshot to the corners' colours. It does not touch Blender, so it can run in a
thread."""

import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy

from .fit_corners import fit_corners
from .snapshot import BakeError, CannotBake, Floats, Json, Snapshot, Target
from .write_gltf import NOT_BAKED, write_gltf, write_rules

_PROGRESS_LINE = re.compile(r" *(\d+)% (.*)")


class Cancelled(Exception):
    pass


@dataclass
class Outcome:
    values: dict[Target, Floats]  # one or three for each of the mesh's own corners
    left_out: dict[str, str]
    report: Json


def _concerns_the_user(note: str) -> bool:
    """Some notes are about the PLY's own colours, or about the light on what is not baked."""
    if "bake nearly black" in note:
        return any(not path.startswith(NOT_BAKED) for path in re.findall(r'"(.*?)"', note))
    return not note.startswith("ao replaces")


def _read_outputs(ply: Path, names: list[str]) -> list[Floats]:
    """Outputs by vertex, from the binary PLY that vbake writes."""
    header, body = ply.read_bytes().split(b"end_header\n", 1)
    elements = re.findall(r"element vertex (\d+)\n((?:property .*\n)*)", header.decode())
    count, properties = elements[0]
    types = {"float": "<f4", "double": "<f8", "uchar": "u1"}
    fields = [(name, types[kind]) for kind, name in re.findall(r"property (\w+) (\w+)", properties)]
    vertices = numpy.frombuffer(body, fields, int(count))
    return [
        numpy.column_stack(
            [vertices[field] for field, _ in fields if re.fullmatch(rf"{name}(_\d)?", field)]
        )
        for name in names
    ]


class Job:
    """`folder` has the snapshot's images. `result` is kept for the next job, which updates it."""

    def __init__(
        self, snapshot: Snapshot, command: list[str], output: str, folder: Path, result: Path
    ) -> None:
        self.done = 0.0
        self.step = "reading the scene"
        self._snapshot = snapshot
        self._command = command
        self._output = output
        self._folder = folder
        self._result = result
        self._lock = threading.Lock()
        self.is_cancelled = False
        self._process: subprocess.Popen[str] | None = None

    def cancel(self) -> None:
        with self._lock:
            self.is_cancelled = True
            if self._process is not None:
                self._process.kill()

    def run(self) -> Outcome:
        """Raises BakeError or Cancelled."""
        asset, ply = self._folder / "scene.gltf", self._folder / "baked.ply"
        vertices_of_corners = write_gltf(self._snapshot, asset)
        report = self._run_command(
            [str(asset), f"--output={self._result}", f"--output={ply}", "--color=ao"]
        )
        report["notes"] = list(filter(_concerns_the_user, report["notes"]))
        self.done, self.step = 1, "writing colours"
        values, ao = _read_outputs(ply, [self._output, "ao"])
        outcome = Outcome({}, {}, report)
        for target, vertices in zip(self._snapshot.targets, vertices_of_corners):
            try:
                outcome.values[target] = fit_corners(
                    target, values[vertices], ao[vertices], report["notes"]
                )
            except CannotBake as cause:
                outcome.left_out[target.placement.name] = str(cause)
            self.stop_if_cancelled()
        return outcome

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def _run_command(self, files: list[str]) -> Json:
        command = self._command + files + self._snapshot.sky_flags
        command += ["--json", "--progress-interval=0.2"]
        if self._result.exists():
            command.append(f"--update={self._result}")
        config = self._folder / "rules.toml"
        write_rules(self._snapshot, config)
        command.append(f"--config={config}")
        report = self._folder / "report.json"
        with self._lock, report.open("wb") as stdout:
            self.stop_if_cancelled()
            # A bake that is killed then leaves its temporary files in this job's folder.
            process = self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env={**os.environ, "TMPDIR": str(self._folder)},
            )
        message = ""
        with process:
            for line in process.stderr or ():
                if progress := _PROGRESS_LINE.match(line):
                    self.done, self.step = int(progress[1]) / 100, progress[2]
                elif not line.startswith("note: "):
                    message = (
                        line.strip().removeprefix("vbake: error: ").removeprefix(f"{files[0]}: ")
                    )
        self.stop_if_cancelled()
        if process.returncode != 0:
            raise BakeError(message or f"vbake ended with status {process.returncode}")
        parsed: Json = json.loads(report.read_bytes())
        return parsed
