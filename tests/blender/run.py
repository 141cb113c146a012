"""Usage: blender -b --factory-startup -P run.py -- ZIP [PYTEST FLAGS], with vbake on the PATH.

Installs the add-on from its zip as a user would, and runs these tests inside Blender. Set
BLENDER_USER_SCRIPTS to an empty folder, or the add-on goes into your own.
"""

import os
import sys

import bpy
import pytest

start = sys.argv.index("--")
_, add_on, *flags = sys.argv[start:]
bpy.ops.preferences.addon_install(filepath=add_on)
bpy.ops.preferences.addon_enable(module="vbake_blender")

sys.exit(pytest.main([os.path.dirname(__file__), "-q", "-p", "no:cacheprovider", *flags]))
