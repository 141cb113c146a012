import os
from pathlib import Path

import numpy
import pytest

import vbake
from scenes import OVERHANG, command, grid

CORNERS = [[0, 0, 0], [0, 0, 1], [1, 0, 0]]
FACE = [[0, 1, 2]]


@pytest.mark.parametrize(
    "asset, keywords, flags",
    [
        ("missing.glb", {}, ""),
        ("broken.gltf", {}, ""),
        (OVERHANG, {"samples": 0}, "--samples 0"),
        (OVERHANG, {"samples": 1.5}, "--samples 1.5"),
        (OVERHANG, {"fit": "best"}, "--fit best"),
        (OVERHANG, {"sun": (1, 2)}, "--sun 1,2"),
        (OVERHANG, {"sun_color": 2}, "--sun-color 2"),
        (OVERHANG, {"sky": Path("missing.hdr")}, "--sky missing.hdr"),
        (OVERHANG, {"output": "out.txt"}, "-o out.txt"),
        (OVERHANG, {"update": "broken.gltf"}, "--update broken.gltf"),
        (OVERHANG, {"config": "broken.gltf"}, "--config broken.gltf"),
    ],
)
def test_the_message_is_the_commands_own(asset, keywords, flags):
    Path("broken.gltf").write_text("{")
    with pytest.raises(vbake.BadInput) as raised:
        vbake.bake(asset, **keywords)
    assert (
        command("bake", asset, "-o", "out.h5", "--quiet", *flags.split()).stderr
        == f"vbake: error: {raised.value}\n"
    )


@pytest.mark.parametrize(
    "keywords, kind, words",
    [
        ({"sample": 4}, TypeError, "did you mean 'samples'"),
        ({"ground": "false"}, TypeError, "True or False"),
        ({"samples": True}, TypeError, "samples takes N"),
        ({"sun": {"x": 1}}, TypeError, "sun takes X,Y,Z"),
        ({"work": ["a", "b"]}, TypeError, "work takes DIR"),
        ({"rule": "roof"}, TypeError, "a dict"),
        ({"rule": {"path": "a", "cast": False}}, TypeError, "did you mean 'casts'"),
        ({"rule": [{"path": "a"}, {"path": "a", "side": "up"}]}, vbake.BadInput, "rule 2: side"),
        ({"pose": {"path": "nothing"}}, vbake.BadInput, "nothing"),
        ({"output": "out.h5\0.h5"}, vbake.BadInput, "NUL"),
        ({"progress": "yes"}, TypeError, "progress takes"),
    ],
)
def test_a_wrong_keyword_is_named(keywords, kind, words):
    with pytest.raises(kind, match=words):
        vbake.bake(OVERHANG, **keywords)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "change, kind, words",
    [
        ({"positions": numpy.zeros(9)}, vbake.BadInput, r"positions must have the shape \(N, 3\)"),
        ({"positions": numpy.zeros((3, 2))}, vbake.BadInput, "shape"),
        ({"positions": numpy.zeros((0, 3))}, vbake.BadInput, "shape"),
        ({"positions": None}, vbake.BadInput, "position"),
        ({"positions": "abc"}, TypeError, "real numbers"),
        ({"positions": numpy.array(CORNERS, complex)}, TypeError, "real numbers"),
        ({"positions": numpy.array(CORNERS, object)}, TypeError, "real numbers"),
        ({"positions": [[0, 0, 0], [0, 0, 1], [1, 0]]}, vbake.BadInput, "positions"),
        ({"positions": numpy.full((3, 3), numpy.nan)}, vbake.BadInput, "NaN"),
        ({"positions": numpy.array(CORNERS) * 1e300}, vbake.BadInput, "infinite"),
        ({"triangles": [[0, 1, 3]]}, vbake.BadInput, "index 3"),
        ({"triangles": [[0, 1, -1]]}, vbake.BadInput, "indices of vertices"),
        ({"triangles": [[0, 1, 2**32 + 2]]}, vbake.BadInput, "indices of vertices"),
        ({"triangles": [[0, 1, 2.0]]}, TypeError, "integers"),
        ({"triangles": [[0, 1, 2, 0]]}, vbake.BadInput, "shape"),
        ({"triangles": None}, vbake.BadInput, "triangle"),
        ({"normals": [[0, 1, 0]]}, vbake.BadInput, "as many normals"),
        ({"normals": numpy.full((3, 3), numpy.inf)}, vbake.BadInput, "normal"),
        ({"colors": numpy.full((3, 3), 255)}, vbake.BadInput, "from 0 to 1"),
        ({"colors": numpy.ones((4, 3))}, vbake.BadInput, "as many colours"),
        ({"albedo": 2}, vbake.BadInput, "albedo"),
        ({"albedo": [1, 1]}, vbake.BadInput, "one number or three"),
        ({"emission": -1}, vbake.BadInput, "emission"),
    ],
)
def test_a_wrong_array_is_named_with_its_mesh(change, kind, words):
    mesh = vbake.Mesh(**{"positions": CORNERS, "triangles": FACE, "name": "tile", **change})
    with pytest.raises(kind, match=f"^tile: .*{words}"):
        vbake.bake([grid(1), mesh])


def test_a_source_must_be_a_file_or_meshes_with_area():
    with pytest.raises(TypeError, match="vbake.Mesh"):
        vbake.bake((CORNERS, FACE))
    with pytest.raises(vbake.BadInput, match="no mesh"):
        vbake.bake([])
    with pytest.raises(vbake.BadInput, match="triangle"):
        vbake.bake(vbake.Mesh(numpy.zeros((3, 3)), FACE))


def test_a_files_name_need_not_be_utf8():
    name = os.fsdecode(b"caf\xe9.gltf")
    with pytest.raises(vbake.BadInput, match="caf"):
        vbake.bake(name)
    Path(name).write_bytes(OVERHANG.read_bytes())
    assert vbake.bake(name).provenance["source"].startswith("caf")


def test_the_other_commands_refuse_what_is_no_result():
    for call in (
        vbake.read,
        lambda file: vbake.export(file, "out.glb"),
        lambda file: vbake.relight(file, sky=2),
        lambda file: vbake.diff(file, file),
        lambda file: vbake.accept("baseline.json", file),
    ):
        with pytest.raises(vbake.BadInput, match="overhang.gltf"):
            call(OVERHANG)
    with pytest.raises(vbake.BadInput, match="must end in .h5"):
        vbake.bake(OVERHANG).save("asset.glb")
