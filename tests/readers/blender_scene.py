"""Usage: blender -b -P blender_scene.py.

Writes one scene in several formats: as painted.* with vertex colours, and as textured.* with
materials, which PLY cannot hold.
"""
import bpy
import numpy

numpy.bool = bool  # Blender 3.4's add-ons use this name, which its own distribution's numpy lacks


def add_shapes():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=12, y_subdivisions=12, size=4)
    floor = bpy.context.object
    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=8, location=(0.9, 0.4, 0.6))
    ball = bpy.context.object
    ball.scale = (0.5, 0.7, 0.5)
    bpy.ops.object.shade_smooth()
    # A roof of one concave face, on a parent that is turned.
    mesh = bpy.data.meshes.new("roof")
    outline = [(1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0), (2, 1, 0)]
    mesh.from_pydata(outline, [], [range(6)])
    roof = bpy.data.objects.new("roof", mesh)
    bpy.context.collection.objects.link(roof)
    bpy.ops.object.empty_add(location=(-1.6, -1.9, 0.5), rotation=(0.1, 0, 0.3))
    roof.parent = bpy.context.object
    return {floor: (0.8, 0.8, 0.8, 1), ball: (0.9, 0.1, 0.1, 1), roof: (0.1, 0.3, 0.9, 1)}


def write(name):
    bpy.ops.export_scene.gltf(filepath=f"{name}.glb")
    bpy.ops.export_scene.fbx(filepath=f"{name}.fbx")
    bpy.ops.export_scene.fbx(filepath=f"{name}-z-up.fbx", axis_forward="X", axis_up="Z")
    bpy.ops.wm.obj_export(filepath=f"{name}.obj", export_colors=True)


def write_painted():
    for shape, color in add_shapes().items():
        colors = shape.data.color_attributes.new("Col", "BYTE_COLOR", "CORNER")
        shape.data.color_attributes.active_color = colors
        for entry in colors.data:
            entry.color = color
    write("painted")
    bpy.ops.export_mesh.ply(filepath="painted.ply", axis_forward="-Z", axis_up="Y")
    # Blender writes an OBJ's colours only from vertices.
    for shape, color in add_shapes().items():
        colors = shape.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT")
        shape.data.color_attributes.active_color = colors
        for entry in colors.data:
            entry.color = color
    bpy.ops.wm.obj_export(filepath="painted.obj", export_colors=True)


def write_textured():
    shapes = add_shapes()
    for shape, color in shapes.items():
        material = bpy.data.materials.new(shape.name)
        material.use_nodes = True
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
        shape.data.materials.append(material)
    picture = bpy.data.images.new("tiles", 2, 2)
    picture.pixels = [1, 1, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1]
    picture.filepath_raw = "tiles.png"
    picture.save()
    tree = next(iter(shapes)).data.materials[0].node_tree
    uvs, mapping, texture = (
        tree.nodes.new("ShaderNode" + kind) for kind in ("TexCoord", "Mapping", "TexImage"))
    texture.image = picture
    mapping.inputs["Scale"].default_value = (2, 1.5, 1)
    mapping.inputs["Location"].default_value = (0.1, 0.3, 0)
    tree.links.new(uvs.outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    write("textured")


write_painted()
write_textured()
