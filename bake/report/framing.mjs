// Finds a view of a part, or of a place on it, that other parts do not block.
import {along, dot, HALF_HEIGHT} from 'vbake/camera';
import {pickVertex} from 'vbake/picking';

const DIRECTIONS = 32;
const LEAST_CONTEXT = 0.012;
const MARGIN = 3.5;  // of the picture's height over the subject's

const positionOf = (mesh, vertex) => [...mesh.positions.subarray(3 * vertex, 3 * vertex + 3)];

function sphereAround(mesh, part) {
  const [low, high] = [positionOf(mesh, part.firstVertex), positionOf(mesh, part.firstVertex)];
  for (let i = 3 * part.firstVertex; i < 3 * (part.firstVertex + part.vertexCount); i++) {
    low[i % 3] = Math.min(low[i % 3], mesh.positions[i]);
    high[i % 3] = Math.max(high[i % 3], mesh.positions[i]);
  }
  const size = along(high, low, -1);
  return {centre: along(low, size, 0.5), radius: Math.hypot(...size) / 2};
}

// The mean normal of the part's surface near the centre. It is short if that faces all ways.
function facingNear(mesh, part, {centre, radius}) {
  let [sum, weights] = [[0, 0, 0], 1e-30];
  for (let i = 3 * part.first; i < 3 * (part.first + part.count); i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => positionOf(mesh, mesh.triangles[i + corner]));
    const [u, v] = [along(b, a, -1), along(c, a, -1)];
    const normal = [0, 1, 2].map((k) => u.at(k - 2) * v.at(k - 1) - u.at(k - 1) * v.at(k - 2));
    const gap = Math.min(...[a, b, c].map((corner) => Math.hypot(...along(corner, centre, -1))));
    const weight = 1 / (1 + (gap / radius) ** 6);
    sum = along(sum, normal, weight);
    weights += Math.hypot(...normal) * weight;
  }
  return sum.map((c) => c / weights);
}

/** Returns the arguments of Camera.lookAt. `others` are the parts that may be in the way. */
export function frame(mesh, part, others, place) {
  const whole = sphereAround(mesh, part);
  const {centre, radius} = place ?? whole;
  const reach = Math.max(radius, 1e-5);
  // A tiny place needs some of its part around it, to be recognised.
  const shown = Math.max(reach, Math.min(whole.radius / 4, LEAST_CONTEXT));
  const wanted = Math.min(MARGIN * shown / HALF_HEIGHT, 2);
  const facing = facingNear(mesh, part, {centre, radius: reach});
  let best = null;
  for (let i = 0; i < DIRECTIONS; i++) {
    const y = 1 - (2 * i + 1) / DIRECTIONS;
    const angle = i * Math.PI * (3 - Math.sqrt(5));
    const back =
        [Math.sqrt(1 - y * y) * Math.sin(angle), y, Math.sqrt(1 - y * y) * Math.cos(angle)];
    // The centre may lie within a solid, so a view may also begin at the sphere's edge.
    for (const start of [0.3 * reach, reach]) {
      const hit = pickVertex(mesh, others, along(centre, back, start), back);
      const distance = Math.min(0.9 * (start + (hit?.distance ?? Infinity)), wanted);
      const merit = 3 * distance / wanted + dot(back, facing) + 0.2 * y - 2 * start / reach;
      if (!best || merit > best.merit) best = {merit, back, distance};
    }
  }
  return [centre, best.back, best.distance];
}
