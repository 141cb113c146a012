"""From the values on the mesh that modifiers make, to those for the corners of the user's mesh.

A *row* is a corner after the modifiers, and a *column* is one of the mesh's own.
"""

import numpy

from .snapshot import CannotBake, CornerWeights, Floats, Indices, Mesh, Target

_MOST_AREA_WITHOUT_COLUMNS = 0.001
_MOST_ERROR = 0.1  # root mean square, as a share of the mean value
_INVISIBLE_STEP = 0.05  # likewise
_WEIGHT_OF_THE_HIDDEN = 0.001
_ITERATIONS = 12
_TINY = 1e-300


def _sum_by(groups: Indices, values: Floats, count: int = 0) -> Floats:
    """Sums the rows of `values` that are in each group."""
    return numpy.column_stack([numpy.bincount(groups, column, count) for column in values.T])


def _subtract_group_means(groups: Indices, values: Floats, weights: Floats) -> Floats:
    means = _sum_by(groups, weights * values) / numpy.maximum(_sum_by(groups, weights), _TINY)
    deviations: Floats = values - means[groups]
    return deviations


def _square(differences: Floats) -> Floats:
    squares: Floats = (differences**2).mean(axis=1, keepdims=True)
    return squares


def _number_distinct(*columns: Floats | Indices) -> Indices:
    table = numpy.column_stack(columns)
    order = numpy.lexsort(table.T)
    is_new = (table[order[1:]] != table[order[:-1]]).any(axis=1)
    numbers = numpy.zeros(len(table), int)
    numbers[order[1:]] = is_new.cumsum()
    return numbers


def _measure_corner_areas(mesh: Mesh) -> Floats:
    """A face's corners get equal shares, however it happens to be cut into triangles."""
    a, b, c = mesh.positions[mesh.corner_vertices[mesh.triangle_corners.T]].astype(float)
    areas = numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1)
    faces = mesh.corner_faces
    face_areas = numpy.bincount(faces[mesh.triangle_corners[:, 0]], areas)
    shares: Floats = face_areas / numpy.bincount(faces)
    return shares[faces, None]


def _estimate_visibility(values: Floats, ao: Floats, areas: Floats) -> Floats:
    """What gets neither sky nor light, as the inside of a shell, is taken to be hidden."""
    level = values.mean(axis=1, keepdims=True)
    exposure = ao + level / max(numpy.average(level, weights=areas), _TINY)
    visibility: Floats = (10 * exposure).clip(_WEIGHT_OF_THE_HIDDEN, 1)
    return visibility


class _Fit:
    def __init__(
        self, target: Target, matrix: CornerWeights, values: Floats, importance: Floats
    ) -> None:
        self._matrix = matrix
        self._values = values
        self._importance = importance
        self._faces = target.placement.mesh.corner_faces
        self._vertices = target.own_corner_vertices
        self._mean = numpy.average(values, 0, importance[:, 0])
        self._weights = matrix.weights[:, None]
        self._pulls = self._weights * importance[matrix.rows]
        reach = _sum_by(matrix.rows, abs(self._weights), len(values))[matrix.rows]
        self._masses = _sum_by(matrix.columns, abs(self._pulls) * reach, len(self._vertices))

    def measure(self, differences: Floats) -> float:
        """The root mean square over the rows, as a share of the mean value."""
        variance = numpy.average(_square(differences), weights=self._importance)
        return float(variance**0.5 / max(self._mean.mean(), _TINY))

    def subtract_fit(self, by_column: Floats) -> Floats:
        matrix = self._matrix
        return self._values - _sum_by(
            matrix.rows, self._weights * by_column[matrix.columns], len(self._values)
        )

    def subtract_mean_of_copies(self) -> Floats:
        """Copies are faces that must show the same colours, such as one and its mirror image."""
        rows, columns = self._matrix.rows, self._matrix.columns
        count = len(self._vertices)
        marks = numpy.random.default_rng(0).random((count, 1))
        # Equal rows have equal sums, and others hardly ever do.
        row_keys = (
            _sum_by(rows, marks[columns] * self._weights, len(self._values)) * 2**12
        ).round()
        faces, own_columns = numpy.divmod(
            numpy.unique(self._faces[rows].astype("i8") * count + columns), count
        )
        sums = _sum_by(
            faces,
            numpy.column_stack([numpy.ones(len(faces)), marks[own_columns]]),
            self._faces.max() + 1,
        )
        # A strip that takes its colours from one edge, as a bevel's does, is no copy of the next.
        face_keys = numpy.where(
            sums[:, 0] < 3,
            -numpy.arange(len(sums)),
            sums[:, 1] + _sum_by(self._faces, row_keys)[:, 0],
        )
        copies = _number_distinct(face_keys[self._faces], row_keys)
        return _subtract_group_means(copies, self._values, self._importance)

    def _tie_columns(self, scores: Floats) -> Indices:
        """Groups the corners of a vertex whose best rows the bake has given one value."""
        rows, columns = self._matrix.rows, self._matrix.columns
        order = numpy.lexsort((rows, -scores, columns))
        found, firsts = numpy.unique(columns[order], return_index=True)
        best = numpy.full((len(self._vertices), self._values.shape[1]), -1.0)
        best[found] = self._values[rows[order[firsts]]]
        return _number_distinct(self._vertices, best)

    def _solve(self, groups: Indices) -> Floats:
        """Least squares by Jacobi steps. A few leave what is hardly constrained near the mean."""
        rows, columns = self._matrix.rows, self._matrix.columns
        masses = numpy.maximum(_sum_by(groups, self._masses), _TINY)
        fitted = numpy.tile(self._mean, (len(masses), 1))
        for _ in range(_ITERATIONS):
            residuals = self.subtract_fit(fitted[groups])
            fitted += _sum_by(groups[columns], self._pulls * residuals[rows], len(masses)) / masses
        clamped: Floats = fitted.clip(0, self._values.max(axis=0))[groups]
        return clamped

    def solve(self) -> Floats:
        """Corners that meet smoothly share a value, so that no seam shows between them.

        The faces beside a bevel meet smoothly too, but need values of their own. They are known by
        how much a shared one would add to the error.
        """
        rows, columns = self._matrix.rows, self._matrix.columns
        by_nearest = self._tie_columns(self._matrix.weights.round(4))
        face_sizes = _sum_by(self._faces, self._importance)[self._faces[rows], 0]
        by_largest = self._tie_columns(self._matrix.weights * face_sizes)
        loose = self._solve(by_largest)
        errors = _sum_by(
            self._vertices[columns],
            abs(self._pulls) * _square(self.subtract_fit(loose))[rows],
            self._vertices.max() + 1,
        )
        steps = _square(_subtract_group_means(by_nearest, loose, self._masses))
        costs = _sum_by(
            self._vertices, self._masses * (steps - (_INVISIBLE_STEP * self._mean.mean()) ** 2)
        )
        is_smooth = (costs <= errors)[self._vertices, 0]
        return self._solve(numpy.where(is_smooth, by_nearest, by_nearest.max() + 1 + by_largest))


def fit_corners(target: Target, values: Floats, ao: Floats, notes: list[str]) -> Floats:
    """The values whose interpolation by the modifiers best matches the bake, where it is seen.

    `values` and `ao` are by row. Raises CannotBake.
    """
    matrix, name = target.corner_weights, target.placement.name
    if matrix is None:
        return values
    areas = _measure_corner_areas(target.placement.mesh)
    has_columns = numpy.bincount(matrix.rows, minlength=len(values))[:, None] > 0
    lost_area = areas[~has_columns].sum()
    if lost_area >= _MOST_AREA_WITHOUT_COLUMNS * areas.sum():
        raise CannotBake("its modifiers make faces that take no colour from its mesh; apply them")
    fit = _Fit(
        target, matrix, values, areas * has_columns * _estimate_visibility(values, ao, areas)
    )
    if fit.measure(fit.subtract_mean_of_copies()) > _MOST_ERROR:
        raise CannotBake(
            "its modifiers make copies that share their colours, and the copies are "
            "lit differently; apply the modifiers"
        )
    fitted = fit.solve()
    if lost_area > 0:
        notes.append(f'"{name}": its modifiers make a few faces that take no colour; apply them')
    if (error := fit.measure(fit.subtract_fit(fitted))) > _MOST_ERROR:
        notes.append(
            f'"{name}": its mesh is too coarse for the light on what its modifiers make, '
            f"which is off by {error:.0%}; apply them to keep the detail"
        )
    return fitted
