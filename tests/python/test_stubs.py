import os
import re
import subprocess
from pathlib import Path

import vbake

PROGRAM = """\
import numpy
import vbake

mesh = vbake.Mesh(numpy.eye(3), [[0, 1, 2]], name="tile")
result = vbake.bake(mesh, "a.h5", samples=4, fit="area", sun=(1, 2, 0), eye=[[0, 1, 0]], sky=2)
mean: float = result.parts["tile"]["ao"].mean()
vbake.export(vbake.relight(result, scale_group={"head": 2}), "a.glb", for_="unity", uv=["ao"])
vbake.bake("a.glb", sample=4)  # wrong
vbake.bake("a.glb", samples="many")  # wrong
vbake.bake("a.glb", fit="best")  # wrong
vbake.diff(result, "a.h5").changed  # wrong
"""


def test_a_type_checker_knows_the_keywords():
    Path("program.py").write_text(PROGRAM)
    found = subprocess.run(
        ["mypy", "--strict", "--cache-dir", os.devnull, "program.py"],
        text=True,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": str(Path(vbake.__file__).parents[1])},
    )
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}
    assert set(map(int, re.findall(r"^program.py:(\d+): error", found.stdout, re.M))) == wrong, (
        found.stdout
    )
