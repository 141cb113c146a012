"""The few shader nodes that say what a surface reflects, and the images that they use."""

from pathlib import Path

import bpy
import numpy

from .snapshot import Floats, Input, Texture

_PNG_AND_JPEG = (b"\x89PNG", b"\xff\xd8")


class UnreadableNodes(Exception):
    """Names the node or the image that cannot be followed."""


def find_source(socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
    """The output that feeds an input, past any reroutes and muted nodes."""
    links = [link for link in socket.links if link.is_valid and not link.is_muted]
    if not links:
        return None
    node, output = links[0].from_node, links[0].from_socket
    if node.type == "REROUTE":
        return find_source(node.inputs[0])
    if node.mute:
        passed = [link.from_socket for link in node.internal_links if link.to_socket == output]
        return find_source(passed[0]) if passed else None
    return output


def find_shader(tree: bpy.types.NodeTree, kind: str = "Surface") -> bpy.types.Node | None:
    output = tree.get_output_node("CYCLES")
    source = output and find_source(output.inputs[kind])
    return source and source.node


def read_plain_emission(tree: bpy.types.NodeTree, kind: str) -> Floats:
    """The colour times the strength of a lamp's or a world's shader, which must be of `kind`."""
    shader = find_shader(tree)
    if shader is None:
        return numpy.zeros(3)
    if shader.type != kind:
        raise describe(shader)
    product = numpy.ones(3)
    for socket in (shader.inputs["Color"], shader.inputs["Strength"]):
        source = find_source(socket)
        if source is not None and source.node.type not in ("RGB", "VALUE"):
            raise describe(source.node)
        product *= to_rgb((source or socket).default_value)
    return product.clip(0)


def describe(node: bpy.types.Node) -> UnreadableNodes:
    return UnreadableNodes(f'the node "{node.label or node.name}"')


def to_rgb(value: float | bpy.types.bpy_prop_array) -> Floats:
    return numpy.resize(numpy.array(value, float), 3)


def read_mapping(vector: bpy.types.NodeSocket) -> tuple[Floats, bpy.types.NodeSocket | None]:
    """The 3 x 4 matrix of any Mapping node before a texture's input, and what feeds that."""
    source = find_source(vector)
    if source is None or source.node.type != "MAPPING":
        return numpy.eye(3, 4), source
    node = source.node
    inputs = node.inputs
    if node.vector_type != "POINT" or any(socket.is_linked for socket in inputs[1:]):
        raise describe(node)
    rotation = numpy.array(inputs["Rotation"].default_value.to_matrix())
    matrix = numpy.column_stack(
        [rotation * inputs["Scale"].default_value[:], inputs["Location"].default_value]
    )
    return matrix, find_source(inputs["Vector"])


def read_pixels(image: bpy.types.Image | None) -> Floats:
    """Has Blender decode an image of any kind, to linear RGBA by rows."""
    if image is None or image.source == "TILED" or 0 in image.size[:] or image.channels != 4:
        raise UnreadableNodes(f'the image "{image.name}"' if image else "a texture with no image")
    pixels = numpy.empty((image.size[1], image.size[0], 4), "f4")
    image.pixels.foreach_get(pixels.ravel())
    # Blender has done this already for an image of floats.
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        rgb = pixels[..., :3]
        rgb[:] = numpy.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return pixels


def save_pixels(pixels: Floats, file: Path) -> None:
    """As a linear .hdr, or as a .png in sRGB."""
    file_format = file.suffix[1:].upper()
    height, width, _ = pixels.shape
    # Unless it is marked as data, Blender encodes it as sRGB, even for an HDR.
    image = bpy.data.images.new(
        "vbake", width, height, alpha=True, float_buffer=True, is_data=file_format == "HDR"
    )
    try:
        image.pixels.foreach_set(pixels.ravel())
        image.filepath_raw = str(file)
        image.file_format = file_format
        image.save()
    finally:
        bpy.data.images.remove(image)


def _read_stored_bytes(image: bpy.types.Image) -> bytes:
    """The image's file, if that is what a render would use as it is."""
    if image.source != "FILE" or image.is_dirty or image.colorspace_settings.name != "sRGB":
        return b""
    if image.packed_file:
        return bytes(image.packed_file.data)
    file = Path(bpy.path.abspath(image.filepath, library=image.library))
    return file.read_bytes() if file.is_file() else b""


class InputReader:
    """Reads shaders' inputs, and writes their images to a folder."""

    def __init__(self, folder: Path, is_for_emission: bool = False) -> None:
        """Only an emission may be brighter than 1."""
        self._folder = folder
        self._is_for_emission = is_for_emission
        self._files: dict[bpy.types.Image, tuple[str, float]] = {}

    def read(self, socket: bpy.types.NodeSocket) -> Input:
        """Raises UnreadableNodes unless the input is a product of colours and one image."""
        source = find_source(socket)
        if source is None:
            return Input(to_rgb(socket.default_value))
        node = source.node
        if node.type in ("RGB", "VALUE"):
            return Input(to_rgb(source.default_value))
        if node.type == "TEX_IMAGE" and (source.name == "Alpha") == (socket.type == "VALUE"):
            return self._read_texture(node)
        if node.type == "VERTEX_COLOR":
            return Input(
                numpy.ones(3), attribute=node.layer_name if source.name == "Color" else None
            )
        if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
            return Input(numpy.ones(3), attribute=node.attribute_name)
        factors = [one for one in node.inputs if one.enabled]
        if node.type == "MATH" and node.operation == "MULTIPLY":
            return self._multiply(node, *factors)
        if node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY":
            if not factors[0].is_linked and factors[0].default_value == 1:
                return self._multiply(node, *factors[1:])
        raise describe(node)

    def _multiply(
        self, node: bpy.types.Node, first: bpy.types.NodeSocket, second: bpy.types.NodeSocket
    ) -> Input:
        a, b = self.read(first), self.read(second)
        attributes = [
            name
            for name in (a.attribute, b.attribute)
            if name is not None and not name.startswith("vbake_")
        ]
        if (a.texture and b.texture) or len(attributes) > 1:
            raise describe(node)
        return Input(a.factor * b.factor, a.texture or b.texture, next(iter(attributes), None))

    def _read_texture(self, node: bpy.types.Node) -> Input:
        matrix, uvs = read_mapping(node.inputs["Vector"])
        if node.projection != "FLAT":
            raise describe(node)
        if uvs is not None and uvs.name != "UV":
            raise describe(uvs.node)
        if node.image not in self._files:
            self._files[node.image] = self._write_image(node.image)
        file, scale = self._files[node.image]
        texture = Texture(
            file=file,
            uv_map=getattr(uvs and uvs.node, "uv_map", ""),
            uv_transform=matrix[:2, [0, 1, 3]],
            repeats=node.extension == "REPEAT",
            is_nearest=node.interpolation == "Closest",
        )
        return Input(numpy.full(3, scale), texture)

    def _write_image(self, image: bpy.types.Image | None) -> tuple[str, float]:
        """Returns the file's name, and what its colours must be multiplied by."""
        stored = _read_stored_bytes(image) if image else b""
        file = (
            self._folder
            / f"{'emission' if self._is_for_emission else 'color'}-{len(self._files)}.png"
        )
        if stored.startswith(_PNG_AND_JPEG):
            file.write_bytes(stored)
            return file.name, 1
        pixels = read_pixels(image)
        scale = max(float(pixels[..., :3].max()), 1) if self._is_for_emission else 1
        pixels[..., :3] /= scale
        save_pixels(pixels, file)
        return file.name, scale
