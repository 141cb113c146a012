from dataclasses import replace
from pathlib import Path

import bpy
import numpy

from .read_nodes import InputReader, UnreadableNodes, describe, find_shader, find_source, to_rgb
from .snapshot import Input, Material

_DEFAULT_GREY = 0.8  # what Blender gives a face with no material


def _is_alpha_of(alpha: Input, color: Input) -> bool:
    return bool(alpha.texture and color.texture and alpha.texture.file == color.texture.file)


def _add_inputs(first: Input, first_weight: float, second: Input, second_weight: float) -> Input:
    """glTF has no sum of textures, so where there is a texture the stronger input stands alone."""
    inputs = [
        replace(first, factor=first.factor * first_weight),
        replace(second, factor=second.factor * second_weight),
    ]
    if any(one.texture or one.attribute is not None for one in inputs):
        return max(inputs, key=lambda one: float(one.factor.sum()))
    return Input(inputs[0].factor + inputs[1].factor)


def _blend(
    first: Material, first_weight: float, second: Material, second_weight: float
) -> Material:
    """A weighted sum of two shaders. Each counts by how much of it is solid."""
    a, b = first_weight * first.alpha, second_weight * second.alpha
    alpha = min(a + b, 1)
    if alpha == 0:
        return replace(first, alpha=0)
    return Material(
        first.name,
        _add_inputs(first.color, a / alpha, second.color, b / alpha),
        _add_inputs(first.emission, a / alpha, second.emission, b / alpha),
        alpha=alpha,
        uses_texture_alpha=first.uses_texture_alpha or second.uses_texture_alpha,
        transmission=(a * first.transmission + b * second.transmission) / (a + b),
    )


class MaterialReader:
    """Reads each material once. Whatever it cannot follow gets a stand-in, and a note."""

    def __init__(self, folder: Path, notes: list[str]) -> None:
        self._inputs = InputReader(folder)
        self._emissions = InputReader(folder, is_for_emission=True)
        self._notes = notes
        self._known: dict[bpy.types.Material | None, Material] = {
            None: Material("", Input(to_rgb(_DEFAULT_GREY)))
        }

    def read_slots(self, evaluated: bpy.types.Object) -> list[Material]:
        sources = [slot.material and slot.material.original for slot in evaluated.material_slots]
        for source in sources:
            if source not in self._known:
                self._known[source] = self._read(source)
        return [self._known[source] for source in sources or [None]]

    def _read(self, source: bpy.types.Material) -> Material:
        material = Material(source.name, Input(to_rgb(source.diffuse_color)))
        try:
            if source.use_nodes:
                surface = find_shader(source.node_tree)
                material = self._read_shader(surface, source.name)
                if surface is None and find_shader(source.node_tree, "Volume"):
                    material.alpha = 0
        except UnreadableNodes as cause:
            self._notes.append(
                f'material "{source.name}": vbake cannot read {cause}, so it '
                "uses the viewport colour"
            )
        material.is_double_sided = not source.use_backface_culling
        if source.blend_method == "CLIP":
            material.alpha_cutoff = source.alpha_threshold
        return material

    def _read_shader(self, shader: bpy.types.Node | None, name: str) -> Material:
        material = Material(name, Input(numpy.zeros(3)))
        if shader is None:
            return material
        inputs = shader.inputs
        if shader.type == "BSDF_PRINCIPLED":
            self._read_principled(inputs, material)
        elif shader.type in ("BSDF_DIFFUSE", "BSDF_GLOSSY", "BSDF_GLASS"):
            material.color = self._read_input(inputs["Color"], material)
            material.transmission = float(shader.type == "BSDF_GLASS")
        elif shader.type == "BSDF_TRANSPARENT":
            material.alpha = 0
        elif shader.type == "EMISSION":
            self._read_emission(inputs["Color"], inputs["Strength"], material)
        elif shader.type in ("ADD_SHADER", "MIX_SHADER"):
            sources = [find_source(socket) for socket in inputs[-2:]]
            first, second = (self._read_shader(one and one.node, name) for one in sources)
            if shader.type == "ADD_SHADER":
                return _blend(first, 1, second, 1)
            return self._mix(shader, first, second)
        else:
            raise describe(shader)
        return material

    def _mix(self, shader: bpy.types.Node, first: Material, second: Material) -> Material:
        source = find_source(shader.inputs["Fac"])
        # A coat that shows only at grazing angles hardly colours the bounces.
        if source is not None and "Fresnel" in (source.name, source.node.bl_label):
            return first
        factor = self._inputs.read(shader.inputs["Fac"])
        share = float(factor.factor.mean().clip(0, 1))
        mixed = _blend(first, 1 - share, second, share)
        if factor.texture or factor.attribute is not None:
            if first.alpha > 0 or not _is_alpha_of(factor, second.color):
                raise describe(shader)
            mixed.uses_texture_alpha = True
        return mixed

    def _read_principled(self, inputs: bpy.types.NodeInputs, material: Material) -> None:
        is_renamed = bpy.app.version >= (4, 0)
        color = material.color = self._read_input(inputs["Base Color"], material)
        self._read_emission(
            inputs["Emission Color" if is_renamed else "Emission"],
            inputs["Emission Strength"],
            material,
        )
        material.transmission = self._read_number(
            inputs["Transmission Weight" if is_renamed else "Transmission"], material
        )
        if not inputs["Metallic"].is_linked:
            material.metallic = inputs["Metallic"].default_value
        alpha = self._read_input(inputs["Alpha"], material)
        material.alpha = float(alpha.factor.mean())
        if _is_alpha_of(alpha, color):
            material.uses_texture_alpha = True
        elif alpha.texture:
            self._note(material, inputs["Alpha"], "an image other than the base colour's")

    def _read_emission(
        self, color: bpy.types.NodeSocket, strength: bpy.types.NodeSocket, material: Material
    ) -> None:
        emission = material.emission = self._read_input(color, material, self._emissions)
        emission.factor = emission.factor * self._read_number(strength, material)
        if emission.attribute is not None:
            # Such a material shows its colours unlit, as one for looking at a bake does.
            material.emission = Input(numpy.zeros(3))
            self._notes.append(f'material "{material.name}": a colour attribute gives no light')

    def _read_number(self, socket: bpy.types.NodeSocket, material: Material) -> float:
        value = self._read_input(socket, material)
        if value.texture or value.attribute is not None:
            self._note(material, socket, "a texture or an attribute")
            return float(socket.default_value)
        return float(value.factor.mean())

    def _read_input(
        self, socket: bpy.types.NodeSocket, material: Material, reader: InputReader | None = None
    ) -> Input:
        try:
            return (reader or self._inputs).read(socket)
        except UnreadableNodes as cause:
            self._note(material, socket, str(cause))
            return Input(to_rgb(socket.default_value))

    def _note(self, material: Material, socket: bpy.types.NodeSocket, cause: str) -> None:
        self._notes.append(
            f'material "{material.name}": vbake cannot read {cause} for '
            f"{socket.name}, so it takes that input as not linked"
        )
