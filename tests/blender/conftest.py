import bpy
import pytest

from shapes import set_world


@pytest.fixture(autouse=True)
def start_with_a_white_world():
    bpy.ops.wm.read_homefile(use_empty=True)
    set_world((1, 1, 1))
