from pathlib import Path

import h5py
import pytest
from pytest import approx

import vbake
from scenes import OVERHANG, command, floor_and_roof


def test_an_export_is_the_commands_to_the_byte():
    result = vbake.bake(floor_and_roof(), sun=(0, 1, 1))
    result.save("out.h5")
    notes = vbake.export(result, "python.glb", for_="unity", occlusion_texture=False)
    ran = command(
        "export", "out.h5", "-o", "command.glb", "--for", "unity", "--no-occlusion-texture"
    )
    assert Path("python.glb").read_bytes() == Path("command.glb").read_bytes()
    assert all(note in ran.stderr for note in notes)


def test_an_export_says_when_it_leaves_out_the_lights():
    def says_so(result, **flags):
        return any(
            "no light from the sun" in note
            for note in vbake.export(result, "out.glb", pack="bounce", **flags)
        )

    lit = vbake.bake(floor_and_roof(), sun=(0, 1, 1))
    assert says_so(lit)
    assert not says_so(lit, uv=["illumination_lights"])
    assert not says_so(vbake.bake(floor_and_roof()))


def test_relighting_scales_a_copy():
    result = vbake.bake(floor_and_roof(), rule={"path": "roof", "emit": 1, "group": "panel"})
    lights = result["illumination_lights_panel"].copy()
    sky = result["illumination"] - lights
    assert lights.max() > 0.2
    relit = vbake.relight(result, "relit.h5", sky=[2, 1, 0], scale_group={"panel": (0, 1, 3)})
    assert relit["illumination"] == approx(sky * [2, 1, 0] + lights * [0, 1, 3], abs=0.01)
    assert vbake.diff(relit, "relit.h5", exact=True).passed
    assert (result["illumination_lights_panel"] == lights).all()


def test_the_gate_passes_another_seed_and_fails_a_change():
    first = vbake.bake(floor_and_roof())
    vbake.accept("baseline.json", first)
    assert vbake.diff("baseline.json", vbake.bake(floor_and_roof(), seed=1)).passed
    changed = vbake.bake(floor_and_roof(), pose={"path": "roof", "translate": [0, -1, 0]})
    verdict = vbake.diff(first, changed, heat_map="heat.png")
    assert not verdict.passed
    assert verdict.reasons[0].startswith("the result: CHANGED: 1 part moved")
    assert verdict.report["files"][0]["moved_parts"][0]["part"] == "roof"
    assert Path("heat.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(TypeError, match="passed"):
        bool(verdict)


def test_a_file_that_h5py_has_open_gives_the_same_arrays():
    vbake.bake(OVERHANG, "out.h5")
    with h5py.File("out.h5") as stored:
        assert (vbake.read("out.h5")["transfer_sh"] == stored["vertex/transfer_sh"][()]).all()


def test_check_gives_its_reasons():
    assert vbake.check(OVERHANG).passed
    verdict = vbake.check(OVERHANG, max_triangles=1)
    assert not verdict.passed
    assert verdict.reasons[0] in command("check", OVERHANG, "--max-triangles", 1).stdout
