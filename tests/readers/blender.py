"""Usage: blender -b -P blender.py -- IN.glb OUT.json.

Writes the least and the most of each mesh's red and of its last UV set's u, as Blender has them,
and the normal and that UV of its first corner.
"""
import json
import sys

import bpy
import numpy

numpy.bool = bool  # Blender 3.4's importer uses this name, which its own distribution's numpy lacks

source, target = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source)
meshes = {}
for node in bpy.data.objects:
    reds = [entry.color[0] for entry in node.data.color_attributes[0].data]
    us = [entry.uv[0] for entry in node.data.uv_layers[-1].data]
    meshes[node.name] = {
        "red": [min(reds), max(reds)],
        "u": [min(us), max(us)],
        "normal": list(node.data.polygons[0].normal),
        "uv": list(node.data.uv_layers[-1].data[0].uv),
        "uv_name": node.data.uv_layers[-1].name,
    }
with open(target, "w") as file:
    json.dump(meshes, file)
