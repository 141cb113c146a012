// The values at the vertex that was picked.
import {bakes, before, centre, changes, diagonal} from 'vbake/data';
import {brief, byId, fill, tableRow} from 'vbake/dom';

// As many as the page's positions hold, however far the asset is from the origin.
const DECIMALS = Math.max(0, Math.min(5 - Math.floor(Math.log10(diagonal)), 20));

function describe(bake, part, index) {
  const vertex = part.firstVertex + index;
  const position = centre.map(
      (middle, i) =>
          Number((middle + bake.mesh.positions[3 * vertex + i] * diagonal).toFixed(DECIMALS)));
  const facts = new Map([
    ['material', part.material],
    ['vertex', `${index} of its part, ${vertex} of all`],
    ['position', position.join(' ')],
  ]);
  for (const [name, {values, width, scale}] of Object.entries(bake.outputs)) {
    const own = values.subarray(vertex * width, (vertex + 1) * width);
    facts.set(name, Array.from(own, (value) => brief(value * scale)).join(' '));
  }
  return facts;
}

/** `hit` is {bake, part, vertex}, or null for none. A remeshed part has no twin of the vertex. */
export function showVertex(hit) {
  byId('vertex').hidden = !hit;
  if (!hit) return;
  const {path, firstVertex} = hit.part;
  const columns = bakes.map((bake) => {
    const part = bake.mesh.partsByPath.get(path);
    const hasVertex = bake === hit.bake || (part && !changes.remeshed.includes(path));
    return hasVertex ? describe(bake, part, hit.vertex - firstVertex) : new Map();
  });
  const names = new Set(columns.flatMap((facts) => [...facts.keys()]));
  const title = tableRow(['part', path]);
  title.lastChild.colSpan = bakes.length;
  fill(byId('values'), [
    title,
    ...(before ? [tableRow(['', 'Before', 'After'], 'th')] : []),
    ...[...names].map((name) => tableRow([name, ...columns.map((facts) => facts.get(name) ?? '')])),
  ]);
}
