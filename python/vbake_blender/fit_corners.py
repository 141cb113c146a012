"""From the values on the mesh that modifiers make, to those for the corners of the user's mesh."""

import numpy

from .snapshot import CannotBake, CornerWeights, Floats, Indices, Mesh, Target

_MOST_AREA_WITHOUT_CORNERS = 0.001
_MOST_SPREAD_OF_COPIES = 0.1  # as a share of the mean value
_WEIGHT_OF_THE_HIDDEN = 0.001
_ITERATIONS = 12


def _sum_by(groups: Indices, values: Floats, count: int) -> Floats:
    """Sums the rows of `values` that are in each group."""
    return numpy.column_stack([numpy.bincount(groups, column, count) for column in values.T])


def _number_distinct(*columns: Floats | Indices) -> Indices:
    numbers: Indices = numpy.unique(numpy.column_stack(columns), axis=0, return_inverse=True)[1]
    return numbers.ravel()


def _measure_corner_areas(mesh: Mesh) -> Floats:
    a, b, c = mesh.positions[mesh.corner_vertices[mesh.triangle_corners.T]].astype(float)
    areas = numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1)
    shares = _sum_by(
        mesh.triangle_corners.ravel(), areas.repeat(3)[:, None], len(mesh.corner_vertices)
    )
    return shares


def _estimate_visibility(values: Floats, ao: Floats, areas: Floats) -> Floats:
    """What gets neither sky nor light, as the inside of a shell, is taken to be hidden."""
    level = values.mean(axis=1, keepdims=True)
    exposure = ao + level / max(numpy.average(level, weights=areas), 1e-300)
    visibility: Floats = (10 * exposure).clip(_WEIGHT_OF_THE_HIDDEN, 1)
    return visibility


def _measure_spread_of_copies(matrix: CornerWeights, values: Floats, importance: Floats) -> float:
    """How much corners differ that must show one value, such as a corner and its mirror image."""
    marks = numpy.random.default_rng(0).random(matrix.columns.max() + 1)[matrix.columns]
    # Equal rows of the matrix have equal sums, and others hardly ever do.
    sums = _sum_by(
        matrix.rows, numpy.column_stack([matrix.columns, marks * matrix.weights]), len(values)
    )
    keys = sums[:, 0].astype("i8") * 2**20 + (sums[:, 1] * 2**16).round().astype("i8")
    copies = numpy.unique(keys, return_inverse=True)[1]
    level = values.mean(axis=1, keepdims=True)
    totals = _sum_by(copies, importance, 0)
    means = _sum_by(copies, importance * level, 0) / numpy.maximum(totals, 1e-300)
    variance = numpy.average((level - means[copies]) ** 2, weights=importance)
    return float(variance**0.5 / max(numpy.average(level, weights=importance), 1e-300))


def _tie_corners(target: Target, matrix: CornerWeights, values: Floats) -> Indices:
    """Numbers the unknowns. A vertex's corners share one, unless the bake has a hard edge there."""
    order = numpy.lexsort((matrix.rows, -matrix.weights.round(4), matrix.columns))
    corners, firsts = numpy.unique(matrix.columns[order], return_index=True)
    nearest = numpy.full((len(target.own_corner_vertices), values.shape[1]), -1.0)
    nearest[corners] = values[matrix.rows[order[firsts]]]
    return _number_distinct(target.own_corner_vertices, nearest)


def fit_corners(target: Target, values: Floats, ao: Floats) -> Floats:
    """The values whose interpolation by the modifiers best matches the bake, where it is seen.

    `values` and `ao` have a row for each corner after the modifiers. Raises CannotBake.
    """
    matrix = target.corner_weights
    if matrix is None:
        return values
    areas = _measure_corner_areas(target.placement.mesh)
    has_source = numpy.bincount(matrix.rows, minlength=len(values))[:, None] > 0
    if areas[~has_source].sum() >= _MOST_AREA_WITHOUT_CORNERS * areas.sum():
        raise CannotBake("its modifiers make faces that take no colour from its mesh; apply them")
    importance = areas * has_source * _estimate_visibility(values, ao, areas)
    if _measure_spread_of_copies(matrix, values, importance) > _MOST_SPREAD_OF_COPIES:
        raise CannotBake(
            "its modifiers make copies that share their colours, and the copies are "
            "lit differently; apply the modifiers"
        )

    unknown_of_corner = _tie_corners(target, matrix, values)
    unknowns, count = unknown_of_corner[matrix.columns], unknown_of_corner.max() + 1
    weights = matrix.weights[:, None]
    pulls = weights * importance[matrix.rows]
    # Least squares by Jacobi steps. A few of them leave what is hardly constrained near its mean.
    reach = _sum_by(matrix.rows, abs(weights), len(values))[matrix.rows]
    masses = numpy.maximum(_sum_by(unknowns, abs(pulls) * reach, count), 1e-300)
    fitted = numpy.tile(numpy.average(values, 0, importance[:, 0]), (count, 1))
    for _ in range(_ITERATIONS):
        residuals = values - _sum_by(matrix.rows, weights * fitted[unknowns], len(values))
        fitted += _sum_by(unknowns, pulls * residuals[matrix.rows], count) / masses
    clamped: Floats = fitted.clip(0, values.max(axis=0))[unknown_of_corner]
    return clamped
