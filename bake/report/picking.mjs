// Finds the vertex under the pointer. A linear scan of a million triangles is quick enough for a
// click.

/** Returns the part that the ray hits first, how far along, and the closest vertex; or null. */
export function pickVertex({positions: p, triangles}, parts, [ox, oy, oz], [dx, dy, dz]) {
  let nearest = Infinity;
  let found = null;
  for (const part of parts) {
    for (let i = 3 * part.first; i < 3 * (part.first + part.count); i += 3) {
      const a = 3 * triangles[i], b = 3 * triangles[i + 1], c = 3 * triangles[i + 2];
      const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
      const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
      const sx = ox - p[a], sy = oy - p[a + 1], sz = oz - p[a + 2];
      // Möller and Trumbore 1997.
      const hx = dy * vz - dz * vy, hy = dz * vx - dx * vz, hz = dx * vy - dy * vx;
      const determinant = ux * hx + uy * hy + uz * hz;
      const u = (sx * hx + sy * hy + sz * hz) / determinant;
      if (!(u >= 0 && u <= 1)) continue;
      const qx = sy * uz - sz * uy, qy = sz * ux - sx * uz, qz = sx * uy - sy * ux;
      const v = (dx * qx + dy * qy + dz * qz) / determinant;
      const distance = (vx * qx + vy * qy + vz * qz) / determinant;
      // A back face loses to a front face at the same place, as it does in the picture.
      const rank = distance * (determinant < 0 ? 1.00001 : 1);
      if (!(v >= 0 && u + v <= 1 && distance > 0 && rank < nearest)) continue;
      nearest = rank;
      const weights = [1 - u - v, u, v];
      found = {part, distance, vertex: triangles[i + weights.indexOf(Math.max(...weights))]};
    }
  }
  return found;
}
