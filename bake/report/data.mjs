// What vbake wrote into the page. Positions are scaled so that the asset's diagonal is 1.
import {byId} from 'vbake/dom';

/** `before` and `changes` are there only in a comparison. */
export const {centre, diagonal, givenSky, before, after, changes} =
    JSON.parse(byId('data').textContent);

export const bakes = before ? [before, after] : [after];

export const labelOf = (bake) => `${bake === before ? 'Before' : 'After'}: ${bake.name}`;

const buffers = new Map();

function readArray(index, Type) {
  if (!buffers.has(index)) {
    const text = atob(byId(`array${index}`).textContent);
    byId(`array${index}`).remove();
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    buffers.set(index, bytes.buffer);
  }
  return new Type(buffers.get(index));
}

for (const {mesh, outputs} of bakes) {
  mesh.positions = readArray(mesh.positions, Float32Array);
  mesh.albedos = readArray(mesh.albedos, Uint8Array);
  mesh.triangles = readArray(mesh.triangles, Uint32Array);
  mesh.partsByPath = new Map(mesh.parts.map((part) => [part.path, part]));
  for (const output of Object.values(outputs))
    output.values = readArray(output.array, output.type === 'float' ? Float32Array : Int16Array);
}
for (const heat of Object.values(changes?.heat ?? {}))
  heat.values = readArray(heat.array, Uint8Array);
