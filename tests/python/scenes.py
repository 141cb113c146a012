import math
import subprocess
from pathlib import Path

import numpy

import vbake

SOURCE = Path(__file__).resolve().parents[2]
OVERHANG = SOURCE / "data/overhang.gltf"

# The share of the sky under the middle of a square roof that is as high as it is wide.
AO_UNDER_THE_ROOF = 1 - 4 / math.pi * math.atan(1 / math.sqrt(5)) / math.sqrt(5)


def grid(size, cells=1, at=(0, 0, 0), **others):
    """A level square that faces up."""
    steps = numpy.linspace(-size / 2, size / 2, cells + 1)
    positions = numpy.array([(x, 0, z) for x in steps for z in steps]) + at
    first = numpy.array([i * (cells + 1) + j for i in range(cells) for j in range(cells)])
    offsets = numpy.array([[0, 1, cells + 2], [0, cells + 2, cells + 1]])
    return vbake.Mesh(positions, (first[:, None, None] + offsets).reshape(-1, 3), **others)


def floor_and_roof(cells=16, **roof):
    return [grid(1, cells, name="floor"), grid(2, at=(0, 2, 0), name="roof", **roof)]


def in_the_middle(part, output):
    distances = numpy.linalg.norm(part.positions - part.positions.mean(axis=0), axis=1)
    return part[output][distances.argmin()]


def command(*words):
    return subprocess.run(["vbake", *map(str, words)], capture_output=True, text=True)
