// Converts outputs to colours: three floats for each vertex.

/** `coefficient` picks an SH coefficient, and is 0 for any other output. */
export function pickColors({values, width, scale, shape}, coefficient) {
  const step = shape.at(-1) === 3 ? 1 : 0;
  const colors = new Float32Array(values.length / width * 3);
  for (let v = 0, i = coefficient * (step ? 3 : 1); v < colors.length; v += 3, i += width) {
    for (let c = 0; c < 3; c++) colors[v + c] = values[i + c * step] * scale;
  }
  return colors;
}

/** The 97th percentile of the values' magnitudes, estimated from a subsample. */
export function usualTop(colors) {
  const step = Math.ceil(colors.length / 30000) * 3 + 1;
  const sizes = [];
  for (let i = 0; i < colors.length; i += step) sizes.push(Math.abs(colors[i]) || 0);
  return Float32Array.from(sizes).sort()[Math.floor(sizes.length * 0.97)] || 1;
}
