// A sky and a sun as spherical harmonics, and the light that a bake's transfer makes of them.

const SPHERE_POINTS = 600;

/** The real SH basis at a unit direction, without the Condon-Shortley phase. */
function basis([x, y, z], bands) {
  const values = new Array(bands * bands);
  let [cosine, sine, diagonal] = [1, 0, Math.sqrt(0.25 / Math.PI)];
  for (let m = 0; m < bands; m++) {
    let [before, legendre] = [0, diagonal];
    for (let l = m; l < bands; l++) {
      values[l * l + l - m] = Math.SQRT2 * legendre * sine;
      values[l * l + l + m] = (m > 0 ? Math.SQRT2 : 1) * legendre * cosine;
      const rise = (band) => Math.sqrt((band * band - m * m) / (4 * band * band - 1));
      [before, legendre] = [legendre, (z * legendre - rise(l) * before) / rise(l + 1)];
    }
    [cosine, sine] = [x * cosine - y * sine, x * sine + y * cosine];
    diagonal *= Math.sqrt((2 * m + 3) / (2 * m + 2));
  }
  return values;
}

/** The lights' SH, as RGB for each coefficient. `turn` is in radians, anticlockwise from above. */
export function projectLights({sky, skyStrength, turn, sun, sunStrength}, bands) {
  const coefficients = new Float32Array(3 * bands * bands);
  const add = (direction, color, weightOf) => basis(direction, bands).forEach((value, k) => {
    for (let c = 0; c < 3; c++) coefficients[3 * k + c] += value * color[c] * weightOf(k);
  });
  for (let i = 0; i < SPHERE_POINTS; i++) {
    const y = 1 - (2 * i + 1) / SPHERE_POINTS;
    const at = (angle) =>
        [Math.sqrt(1 - y * y) * Math.sin(angle), y, Math.sqrt(1 - y * y) * Math.cos(angle)];
    const angle = i * Math.PI * (3 - Math.sqrt(5));
    const values = basis(at(angle), Math.sqrt(sky.length));
    const radiance =
        [0, 1, 2].map((c) => sky.reduce((sum, color, k) => sum + color[c] * values[k], 0));
    add(at(angle + turn), radiance, () => skyStrength * 4 * Math.PI / SPHERE_POINTS);
  }
  // A sun is far sharper than these bands can show, so the higher bands are damped against ringing.
  const damping = (k) => Math.cos(Math.PI / 2 * Math.floor(Math.sqrt(k)) / (bands + 1));
  add(sun, [1, 0.93, 0.8], (k) => Math.PI * sunStrength * damping(k));
  return coefficients;
}

export function relight(transfer, coefficients, lamps) {
  const {values, width, scale} = transfer;
  const light = lamps ? lamps.values.slice() : new Float32Array(values.length / width * 3);
  for (let v = 0, i = 0; v < light.length; v += 3) {
    let [r, g, b] = [0, 0, 0];
    for (let k = 0; k < width; k += 3, i += 3) {
      r += values[i] * coefficients[k];
      g += values[i + 1] * coefficients[k + 1];
      b += values[i + 2] * coefficients[k + 2];
    }
    light[v] += Math.max(r * scale, 0);
    light[v + 1] += Math.max(g * scale, 0);
    light[v + 2] += Math.max(b * scale, 0);
  }
  return light;
}
