"""Lamps as glTF lights, and the world as flags for the sky. Both are as bright as in Cycles."""

import math
from pathlib import Path

import bpy
import numpy

from .read_nodes import (
    UnreadableNodes,
    describe,
    find_shader,
    find_source,
    read_mapping,
    read_pixels,
    read_plain_emission,
    save_pixels,
    to_rgb,
)
from .snapshot import Floats, Json

_SPOTS_IN_AN_AREA_LAMP = 32
_STEPS_IN_A_SPOT = 12
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def _make_spot(intensity: float, outer_cosine: float, inner_cosine: float) -> Json:
    outer = math.acos(outer_cosine)
    inner = min(math.acos(inner_cosine), outer * 0.999)
    return {
        "type": "spot",
        "intensity": intensity,
        "spot": {"innerConeAngle": inner, "outerConeAngle": outer},
    }


def _scatter_spots(light: bpy.types.Light, matrix: Floats) -> list[tuple[Floats, Json]]:
    """An area lamp, which glTF lacks, as spots all over it.

    A spot that is open to 90 degrees falls off as min(1, cos / c)^2, where c is its inner cosine.
    If half of them have c = 1 and the rest spread c evenly, their mean is the lamp's plain cosine.
    """
    count = _SPOTS_IN_AN_AREA_LAMP
    intensity = light.energy / (math.pi if bpy.app.version >= (4, 0) else 4)
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    spots = []
    for i in range(count):
        u, v = (i + 0.5) / count, (i + 0.5) * _GOLDEN_RATIO % 1
        x, y = u - 0.5, v - 0.5
        if light.shape in ("DISK", "ELLIPSE"):
            x, y = (math.sqrt(u) / 2 * turn(2 * math.pi * v) for turn in (math.cos, math.sin))
        placed = matrix.copy()
        placed[:, 3] = matrix @ (x * light.size, y * height, 0, 1)
        # A stride that shares no factor with the count mixes the kinds over the area.
        inner_cosine = min(1, (2 * (i * 13 % count) + 1) / count)
        spots.append((placed, _make_spot(intensity / count, 0, inner_cosine)))
    return spots


def _nest_spots(light: bpy.types.Light, intensity: float) -> list[Json]:
    """A spot that falls off as in Cycles, as ever narrower glTF spots that each add one step."""
    edge = max(math.cos(light.spot_size / 2), 0)
    cosines = numpy.linspace(edge, 1, 4097)
    blend = ((cosines - edge) / max(light.spot_blend * (1 - edge), 1e-9)).clip(0, 1)
    falloff = blend * blend * (3 - 2 * blend)
    # Before version 4, Cycles' spots are discs that face ahead.
    if bpy.app.version < (4, 0):
        falloff *= cosines
    levels = numpy.linspace(0, falloff[-1], _STEPS_IN_A_SPOT + 1)
    knots = cosines[falloff.searchsorted(levels)]
    # glTF's ramp is a square. Over three quarters of a step, it passes as much as a straight one.
    return [
        _make_spot(intensity / _STEPS_IN_A_SPOT, outer, outer + 0.75 * (inner - outer))
        for outer, inner in zip(knots, knots[1:])
    ]


def _read_color(name: str, light: bpy.types.Light, notes: list[str]) -> Floats:
    color = to_rgb(light.color)
    try:
        if light.use_nodes:
            color *= read_plain_emission(light.node_tree, "EMISSION")
    except UnreadableNodes as cause:
        notes.append(f'lamp "{name}": vbake cannot read {cause}, so it ignores the nodes')
    return color


def read_lamp(
    name: str, light: bpy.types.Light, matrix: Floats, notes: list[str]
) -> list[tuple[Floats, Json]]:
    # These settings exist only while the Cycles add-on is enabled.
    cycles = getattr(light, "cycles", None)
    if light.energy < 0:
        notes.append(f'lamp "{name}": its power is negative, so it is left out')
    if light.energy <= 0 or (light.type == "AREA" and getattr(cycles, "is_portal", False)):
        return []
    if not getattr(cycles, "cast_shadow", True):
        notes.append(f'lamp "{name}": it casts shadows in the bake, though not in Cycles')
    intensity = light.energy / (4 * math.pi)
    if light.type == "AREA":
        lamps = _scatter_spots(light, matrix)
    elif light.type == "SPOT":
        lamps = [(matrix, spot) for spot in _nest_spots(light, intensity)]
    elif light.type == "SUN":
        lamps = [(matrix, {"type": "directional", "intensity": light.energy})]
    else:
        lamps = [(matrix, {"type": "point", "intensity": intensity})]
    color = _read_color(name, light, notes)
    brightest = max(*color, 1)
    for _, lamp in lamps:
        lamp.update(
            name=name,
            color=(color / brightest).tolist(),
            intensity=lamp["intensity"] * brightest,
        )
    return lamps


def _describe_plain_sky(color: Floats) -> list[str]:
    return ["--sky={},{},{}".format(*color.clip(0))]


def _read_background(tree: bpy.types.NodeTree, folder: Path) -> list[str]:
    shader = find_shader(tree)
    source = shader and shader.type == "BACKGROUND" and find_source(shader.inputs["Color"])
    if not shader or not source or source.node.type != "TEX_ENVIRONMENT":
        return _describe_plain_sky(read_plain_emission(tree, "BACKGROUND"))
    if shader.inputs["Strength"].is_linked:
        raise describe(shader)
    strength = max(shader.inputs["Strength"].default_value, 0)
    node = source.node
    if node.projection != "EQUIRECTANGULAR":
        raise describe(node)
    matrix, directions = read_mapping(node.inputs["Vector"])
    angle = math.atan2(matrix[1, 0], matrix[0, 0])
    cosine, sine = math.cos(angle), math.sin(angle)
    turn = numpy.array([[cosine, -sine, 0, 0], [sine, cosine, 0, 0], [0, 0, 1, 0]])
    if not numpy.allclose(matrix, turn, atol=1e-4):
        raise UnreadableNodes("a mapping other than a turn about Z")
    if directions is not None and directions.name not in ("Generated", "Object"):
        raise describe(directions.node)
    file = folder / "sky.hdr"
    save_pixels(read_pixels(node.image), file)
    # Turning the direction that is looked up turns the picture the other way.
    return [
        f"--sky={file}",
        f"--sky-intensity={strength}",
        f"--sky-rotation={-math.degrees(angle)}",
    ]


def read_sky(world: bpy.types.World | None, folder: Path, notes: list[str]) -> list[str]:
    if world is None:
        return _describe_plain_sky(numpy.zeros(3))
    try:
        if world.use_nodes:
            return _read_background(world.node_tree, folder)
    except UnreadableNodes as cause:
        notes.append(
            f'world "{world.name}": vbake cannot read {cause}, so it uses the viewport colour'
        )
    return _describe_plain_sky(to_rgb(world.color))
