import gc
import inspect
import json
import re
from pathlib import Path

import numpy
import pytest
from pytest import approx

import vbake
from scenes import AO_UNDER_THE_ROOF, OVERHANG, SOURCE, command, floor_and_roof, grid, in_the_middle


def assert_same_values(result, other):
    assert list(result) == list(other)
    for name in result:
        assert numpy.array_equal(result[name], other[name]), name


def test_arrays_get_the_closed_form_and_keep_their_vertices():
    meshes = floor_and_roof()
    result = vbake.bake(meshes)
    assert list(result.parts) == ["floor", "roof"]
    assert in_the_middle(result.parts["floor"], "ao") == approx(AO_UNDER_THE_ROOF, abs=0.01)
    assert result["transfer_sh"].shape == (17 * 17 + 4, 9, 3)
    assert result.noise["ao"].shape == result["ao"].shape
    for mesh, part in zip(meshes, result.parts.values()):
        assert numpy.array_equal(part.positions, mesh.positions)
        assert numpy.array_equal(part.triangles, mesh.triangles)
    assert not list(Path().iterdir())


def test_a_mesh_reflects_its_albedo_times_its_colours_and_emits():
    meshes = floor_and_roof(albedo=0, emission=[1, 2, 0])
    meshes[0].albedo, meshes[0].colors = [1, 0.5, 1], numpy.full((17 * 17, 3), 0.2)
    result = vbake.bake(meshes, sky=0)
    light = in_the_middle(result.parts["floor"], "illumination")
    assert light == approx((1 - AO_UNDER_THE_ROOF) * numpy.array([1, 2, 0]), abs=0.01)
    assert result.albedo[0] == approx([0.2, 0.1, 0.2], abs=0.002)


def test_arrays_may_have_z_up_and_map_coordinates():
    meshes = floor_and_roof()
    for mesh in meshes:
        mesh.positions = mesh.positions[:, [0, 2, 1]] * [1, -1, 1] + [5e6, 3e6, 0]
    floor = vbake.bake(meshes, up="z").parts["floor"]
    assert in_the_middle(floor, "ao") == approx(AO_UNDER_THE_ROOF, abs=0.01)
    assert floor.positions - [5e6, 0, -3e6] == approx(grid(1, 16).positions, abs=1e-6)
    assert floor.world_matrix[:3, 3] == approx([5e6, 0, -3e6], abs=4)


def test_any_layout_and_type_of_number_gives_the_same_bake():
    floor, roof = floor_and_roof()
    odd = vbake.Mesh(
        numpy.asfortranarray(floor.positions, ">f4"),
        floor.triangles.astype("u2").repeat(2, axis=0)[::2],
        name="floor",
    )
    listed = vbake.Mesh(roof.positions.astype(int).tolist(), roof.triangles.tolist())
    assert_same_values(vbake.bake([odd, listed]), vbake.bake([floor, roof]))


def test_keywords_give_the_bits_that_flags_do():
    result = vbake.bake(
        OVERHANG,
        "python.h5",
        samples=32,
        sun=(1, 2, 0.5),
        sun_color=0.5,
        lamps=False,
        eye=[[0, 0.5, 0], numpy.array([1, 0.5, 0])],
        ground_albedo=[0.1, 0.2, 0.3],
        outputs=["ao", "illumination", "visibility"],
        resolution=(64, 32),
        seed=None,
    )
    flags = (
        "--samples 32 --sun 1,2,0.5 --sun-color 0.5 --no-lamps --eye 0,0.5,0 --eye 1,0.5,0 "
        "--ground-albedo 0.1,0.2,0.3 --outputs ao,illumination,visibility --resolution 64x32"
    )
    printed = command("bake", OVERHANG, "-o", "command.h5", "--json", *flags.split()).stdout
    assert_same_values(result, vbake.read("command.h5"))
    assert_same_values(result, vbake.read("python.h5"))
    assert result.settings == vbake.read("command.h5").settings
    assert result.report.keys() == json.loads(printed).keys()


def test_the_defaults_are_the_commands():
    command("bake", OVERHANG, "-o", "command.h5")
    assert_same_values(vbake.bake(OVERHANG), vbake.read("command.h5"))


@pytest.mark.parametrize("name", ["bake", "check", "export", "relight", "diff"])
def test_every_flag_is_a_documented_keyword(name):
    only_for_the_command = {
        "help",
        "json",
        "quiet",
        "explain",
        "progress-interval",
        "detach",
        "parts",
        "all",
        "worst",
        "accept",
    }
    flags = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", command(name, "--help").stdout, re.M))
    function = getattr(vbake, name)
    keywords = {
        word.rstrip("_").replace("_", "-") for word in inspect.signature(function).parameters
    }
    assert len(flags) > 10
    assert flags - only_for_the_command <= keywords
    assert all(
        flag.replace("-", "_") in function.__doc__
        for flag in flags - only_for_the_command - {"output"}
    )


def test_rules_follow_those_of_a_config_and_keywords_win_over_it():
    Path("all.toml").write_text(
        'bands = 2\nseed = 5\nmax-triangles = 9\nquiet = true\ninput = "other.glb"\n'
        '[[rule]]\npath = "roof"\ncasts = false\n'
    )
    result = vbake.bake(floor_and_roof(), config="all.toml", seed=7)
    assert (result.settings["bands"], result.settings["seed"]) == (2, 7)
    assert result.parts["floor"]["ao"] == approx(1, abs=1e-3)
    result = vbake.bake(floor_and_roof(), config="all.toml", rule={"path": ["r*"], "casts": True})
    assert in_the_middle(result.parts["floor"], "ao") == approx(AO_UNDER_THE_ROOF, abs=0.01)


def test_a_pose_moves_a_mesh():
    meshes = [grid(1, 16, name="floor"), grid(2, at=(50, 2, 0), name="roof")]
    result = vbake.bake(meshes, pose=[{"path": "roof", "translate": (-50, 0, 0)}])
    assert in_the_middle(result.parts["floor"], "ao") == approx(AO_UNDER_THE_ROOF, abs=0.01)


def test_a_refined_mesh_says_where_its_new_vertices_lie():
    result = vbake.bake([grid(4, name="floor"), grid(1, at=(0, 0.2, 0))], refine=100)
    added = result.new_vertices
    assert 10 < len(added) == result.report["new_vertices"] == len(result["ao"]) - 8 <= 100
    placed = numpy.einsum("vc,vcx->vx", added["barycentrics"], result.positions[added["corners"]])
    assert placed == approx(result.positions[added["index"]], abs=1e-6)
    assert result.parts["floor"]["ao"].min() < 0.3


def test_an_update_bakes_only_what_an_edit_reaches():
    def scene(x):
        return [grid(40, 100, name="floor"), grid(0.5, at=(x, 0.2, 0), name="tile")]

    updated = vbake.bake(scene(3), update=vbake.bake(scene(0)))
    assert updated.report["update"]["changes"]["moved"] == ["tile"]
    assert 0 < updated.report["update"]["share"] < 0.5
    assert vbake.diff(vbake.bake(scene(3)), updated).passed


def test_arrays_can_be_baked_by_other_processes():
    assert_same_values(
        vbake.bake(floor_and_roof(), executor="local", jobs=2, device="cpu"),
        vbake.bake(floor_and_roof(), device="cpu"),
    )


def test_parts_are_found_by_the_end_of_their_path():
    names = ["car/door", "car/left/wheel", "car/right/wheel"]
    parts = vbake.bake([grid(1, at=(i, 0, 0), name=name) for i, name in enumerate(names)]).parts
    assert parts["door"] is parts["car/door"]
    assert parts["right/wheel"].vertex_range == slice(8, 12)
    with pytest.raises(KeyError, match="2 parts.*car/left/wheel"):
        parts["wheel"]
    with pytest.raises(KeyError, match="no parts.*car/door"):
        parts["car/dor"]


def test_arrays_outlive_their_result_and_its_file():
    vbake.bake(OVERHANG, "out.h5")
    ao = vbake.read("out.h5")["ao"]
    kept = ao.copy()
    gc.collect()
    vbake.bake(OVERHANG, "out.h5", ground=True)
    assert numpy.array_equal(ao, kept)
    assert not ao.flags.writeable


@pytest.mark.parametrize("name", ["v1", "v2", "updated"])
def test_every_stored_format_is_read_and_saved_whole(name):
    stored = SOURCE / f"data/overhang-{name}.h5"
    vbake.read(stored).save("copy.h5")
    assert_same_values(vbake.read("copy.h5"), vbake.read(stored))
    assert vbake.diff(stored, "copy.h5", exact=True).passed


def test_notes_are_kept_and_logged(caplog):
    result = vbake.bake(floor_and_roof(), rule={"path": "chimney", "casts": False})
    assert any("rule 1" in note for note in result.notes)
    assert "rule 1" in caplog.text
