"""Takes a snapshot of the scene, with the selected objects as its targets."""

from pathlib import Path

import bpy
import numpy

from .probe_modifiers import probe_modifiers
from .read_lights import read_lamp, read_sky
from .read_materials import MaterialReader
from .read_mesh import read_indices, read_mesh
from .snapshot import Material, Mesh, Placement, Snapshot, Target

_SURFACES_THAT_ARE_NOT_MESHES = ("CURVE", "FONT", "META", "SURFACE")


def list_chosen(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selection, without lamps, cameras and whatever else has no surface."""
    return [
        one
        for one in context.selected_objects
        if one.type == "MESH"
        or one.type in _SURFACES_THAT_ARE_NOT_MESHES
        or one.instance_type == "COLLECTION"
    ]


def find_obstacle(chosen: bpy.types.Object) -> str | None:
    """Why the object cannot hold a bake."""
    if chosen.instance_type == "COLLECTION":
        return "it is an instance of a collection; use Object > Apply > Make Instances Real"
    if chosen.type != "MESH":
        return "it is not a mesh; use Object > Convert > Mesh"
    mesh = chosen.data
    if mesh.library or mesh.override_library:
        return "its mesh is linked from another file; use Object > Relations > Make Local"
    if mesh.users - mesh.use_fake_user > 1:
        return "it shares its mesh with another object; use Object > Relations > Make Single User"
    if not mesh.polygons:
        return "its mesh has no faces"
    return None


def _list_rendered(collection: bpy.types.Collection) -> set[bpy.types.Object]:
    if collection.hide_render:
        return set()
    own = {one for one in collection.objects if not one.hide_render}
    return own.union(*map(_list_rendered, collection.children))


def read_scene(context: bpy.types.Context, folder: Path, needs_light: bool) -> Snapshot:
    """Writes the images that the snapshot names to `folder`."""
    snapshot = Snapshot()
    rendered = _list_rendered(context.scene.collection)
    obstacles = {
        one: find_obstacle(one) if one in rendered else "it is disabled in renders"
        for one in list_chosen(context)
    }
    snapshot.left_out = {one.name: why for one, why in obstacles.items() if why}
    wanted = {one for one, why in obstacles.items() if not why}
    material_reader = MaterialReader(folder, snapshot.notes)
    meshes: dict[tuple[int, tuple[Material, ...]], Mesh] = {}
    targets: dict[bpy.types.Object, Target] = {}
    instancers = set()

    # Curves, texts and metaballs come as instances of meshes too.
    for instance in context.evaluated_depsgraph_get().object_instances:
        evaluated = instance.object
        owner = (instance.parent if instance.is_instance else evaluated).original
        if owner not in rendered or not instance.show_self:
            continue
        # A disabled object still renders as a particle, but not as a member of a collection.
        if owner.instance_type == "COLLECTION" and evaluated.original.hide_render:
            continue
        matrix = numpy.array(instance.matrix_world)
        if evaluated.type == "LIGHT" and needs_light and evaluated.visible_diffuse:
            snapshot.lamps += read_lamp(owner.name, evaluated.data, matrix, snapshot.notes)
        if evaluated.type != "MESH" or not evaluated.data.polygons:
            continue
        materials = material_reader.read_slots(evaluated)
        key = evaluated.data.as_pointer(), tuple(materials)
        if key not in meshes:
            meshes[key] = read_mesh(evaluated, materials)
        placement = Placement(
            owner.name, matrix, meshes[key], owner.visible_shadow and evaluated.visible_shadow
        )
        if owner in wanted and not instance.is_instance:
            targets[owner] = Target(placement, read_indices(owner.data.loops, "vertex_index"))
        else:
            snapshot.surroundings.append(placement)
            instancers.add(owner)

    for one in wanted - targets.keys():
        snapshot.left_out[one.name] = "none of its own faces are drawn"
    for one in instancers & targets.keys():
        snapshot.notes.append(f'"{one.name}": its instances cast shadows, and are not baked')
    probe_modifiers(context, targets)
    snapshot.targets = list(targets.values())
    if needs_light:
        snapshot.sky_flags = read_sky(context.scene.world, folder, snapshot.notes)
    return snapshot
