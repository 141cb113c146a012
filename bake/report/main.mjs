// Ties the page's controls to the viewer.
import {differences, pickColors, usualTop} from 'vbake/colors';
import {pickVertex} from 'vbake/picking';
import {projectLights, relight} from 'vbake/relight';
import {Viewer} from 'vbake/viewer';

const RELIT = 'relit live';
const MAX_CHANGES = 30;

const byId = (id) => document.getElementById(id);
const number = (id) => Number(byId(id).value);
const brief = (value) => typeof value === 'number' ? String(Number(value.toPrecision(4))) :
    typeof value === 'string'                      ? value :
                                                     JSON.stringify(value) ?? '';

function readArray(index, Type) {
  const element = byId(`array${index}`);
  const text = atob(element.textContent);
  element.remove();
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

const {mesh, sky, bakes, changes} = JSON.parse(byId('data').textContent);
mesh.positions = readArray(mesh.positions, Float32Array);
mesh.albedos = readArray(mesh.albedos, Uint8Array);
mesh.triangles = readArray(mesh.triangles, Uint32Array);
for (const output of bakes.flatMap((bake) => Object.values(bake.outputs)))
  output.values = readArray(output.array, output.type === 'float' ? Float32Array : Int16Array);

const outputs = bakes[0].outputs;
const lampsTop = outputs.illumination_lights ? usualTop(outputs.illumination_lights.values) : 0;
const viewer = new Viewer(byId('view'), mesh);
const state = {
  sun: [0.5, 0.707, 0.5],
  wipe: 0.5,
  marked: null,
  style: 'light',
  top: 1,
  stale: true,
  queued: false
};

function colorsOf(bake) {
  const name = byId('output').value;
  const output = bake.outputs[name === RELIT ? 'transfer_sh' : name];
  if (!output) return null;
  if (name !== RELIT)
    return pickColors(
        output,
        output.isSh ?
            Math.max(0, Math.min(Math.round(number('coefficient')), output.shape[0] - 1)) :
            0);
  const lights = {
    sky,
    skyStrength: number('sky-strength'),
    turn: number('sky-turn') * Math.PI / 180,
    sun: state.sun,
    sunStrength: number('sun-strength')
  };
  return relight(
      output, projectLights(lights, Math.sqrt(output.shape[0])),
      byId('lamps').checked && bake.outputs.illumination_lights);
}

function recolor() {
  const name = byId('output').value;
  const own = colorsOf(bakes[0]);
  const mode = changes ? byId('mode').value : 'alone';
  const other = mode === 'alone' ? null : colorsOf(bakes[1]);
  const {isLight, isSh} = outputs[name] ?? {isLight: true, isSh: false};
  state.style = isLight ? 'light' : isSh || name === 'bent_normal' ? 'signed' : 'plain';
  // Live relighting keeps a fixed exposure, or turning the sun up would only dim the sky.
  state.top = name === RELIT ? 0.6 * Math.max(...sky[0]) + lampsTop || 1 :
      isLight || isSh        ? usualTop(own) / 0.85 :
                               1;
  let caption = mode !== 'alone' && !other ? `${name}, which ${bakes[1].name} lacks` : name;
  if (other && mode === 'heat') {
    Object.assign(state, {style: 'heat', top: state.top / 3});
    caption += `: yellow is a difference of ${brief(state.top / 2 ** number('exposure'))}`;
    viewer.setColors([differences(own, other)]);
  } else {
    if (other) caption += `: ${bakes[1].name} on the left, ${bakes[0].name} on the right`;
    viewer.setColors(other ? [other, own] : [own]);
  }
  byId('caption').textContent = caption;
  byId('divider').hidden = viewer.sides < 2;
  byId('coefficient-row').hidden = !isSh;
  if (isSh) byId('coefficient').max = outputs[name].shape[0] - 1;
  byId('albedo').disabled = state.style !== 'light';
}

function redraw() {
  if (state.queued) return;
  state.queued = true;
  requestAnimationFrame(() => {
    if (state.stale) recolor();
    state.stale = state.queued = false;
    byId('divider').style.left = `${100 * state.wipe}%`;
    Object.assign(
        byId('sun').style, {left: `${50 + 50 * state.sun[0]}%`, top: `${50 + 50 * state.sun[2]}%`});
    viewer.draw({
      ...state,
      parts: mesh.parts.filter((part) => part.shown),
      gain: 2 ** number('exposure') / state.top,
      withAlbedo: state.style === 'light' && byId('albedo').checked
    });
    document.body.dataset.ready = 'true';
  });
}

function refresh() {
  state.stale = true;
  redraw();
}

function showRelit() {
  byId('output').value = RELIT;
  refresh();
}

function fillTable(id, rows) {
  byId(id).replaceChildren();
  for (const cells of rows) {
    const row = byId(id).insertRow();
    for (const cell of cells) row.insertCell().textContent = brief(cell);
  }
}

// The baseline's column comes first, as it does in the wipe.
function showRecords(section) {
  const keys = new Set(bakes.flatMap((bake) => Object.keys(bake[section])));
  fillTable(
      section, [...keys].map((key) => [key, ...bakes.map((bake) => bake[section][key]).reverse()]));
  for (const row of byId(section).rows)
    row.classList.toggle(
        'differs',
        section === 'settings' && row.cells[1].textContent !== row.lastChild.textContent);
}

function showVertex(x, y) {
  const shown = mesh.parts.filter((part) => part.shown);
  const hit = pickVertex(mesh, shown.filter((part) => !part.isGlass), ...viewer.ray(x, y)) ??
      pickVertex(mesh, shown, ...viewer.ray(x, y));
  state.marked = hit?.vertex ?? null;
  byId('vertex').hidden = !hit;
  redraw();
  if (!hit) return;
  const {part, vertex} = hit;
  const valuesOf = (output) =>
      Array
          .from(
              output?.values.subarray(vertex * output.width, (vertex + 1) * output.width) ?? [],
              (value) => brief(value * output.scale))
          .join(' ');
  fillTable('values', [
    ['part', part.path],
    ['material', part.material],
    ['vertex', `${vertex - part.firstVertex} of its part, ${vertex} of all`],
    [
      'position',
      mesh.centre.map((centre, i) => brief(centre + mesh.positions[3 * vertex + i] * mesh.diagonal))
          .join(' ')
    ],
    ...Object.keys(outputs).map(
        (name) => [name, ...bakes.map((bake) => valuesOf(bake.outputs[name])).reverse()]),
  ]);
  for (const row of byId('values').rows)
    row.lastChild.colSpan = bakes.length + 2 - row.cells.length;
}

function listParts() {
  for (const part of mesh.parts) {
    part.box =
        Object.assign(document.createElement('input'), {type: 'checkbox', checked: part.shown});
    part.box.onchange = () => {
      part.shown = part.box.checked;
      redraw();
    };
    part.row = byId('parts').appendChild(document.createElement('label'));
    part.row.append(part.box, part.path);
  }
  byId('filter').oninput = () => {
    for (const part of mesh.parts)
      part.row.hidden = !part.path.toLowerCase().includes(byId('filter').value.toLowerCase());
  };
  byId('all-parts').onchange = () => {
    for (const part of mesh.parts.filter(({row}) => !row.hidden))
      part.shown = part.box.checked = byId('all-parts').checked;
    redraw();
  };
}

function showChanges() {
  byId('compare').hidden = false;
  byId('verdict').textContent =
      `${changes.changed ? 'Changed' : 'No change beyond the noise'} since ${bakes[1].name}.`;
  fillTable('changes', [
    ...changes.added.map((path) => [path, 'added']),
    ...changes.removed.map((path) => [path, 'removed']),
    ...changes.parts.map(({path, output, bias}) => [path, `${output}, bias ${brief(bias)}`]),
  ].slice(0, MAX_CHANGES));
}

function onDrag(element, move) {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    move(event, 0, 0);
    let last = event;
    element.onpointermove = (next) => {
      move(next, next.clientX - last.clientX, next.clientY - last.clientY);
      last = next;
    };
  };
  element.onlostpointercapture = () => element.onpointermove = null;
}

function listen() {
  const view = byId('view');
  let dragged = 0;
  onDrag(view, (event, dx, dy) => {
    dragged = event.type === 'pointerdown' ? 0 : dragged + Math.hypot(dx, dy);
    viewer[event.shiftKey || event.buttons > 1 ? 'pan' : 'orbit'](
        dx / view.clientHeight, dy / view.clientHeight);
    redraw();
  });
  view.onclick = (event) => void (dragged < 4 && showVertex(event.offsetX, event.offsetY));
  view.oncontextmenu = (event) => event.preventDefault();
  view.addEventListener('wheel', (event) => {
    event.preventDefault();
    viewer.zoom(Math.exp(event.deltaY / 800));
    redraw();
  }, {passive: false});
  onDrag(byId('divider'), (event) => {
    state.wipe = Math.max(
        0, Math.min((event.clientX - view.getBoundingClientRect().left) / view.clientWidth, 1));
    redraw();
  });
  onDrag(byId('dome'), (event) => {
    const {left, top, width} = byId('dome').getBoundingClientRect();
    const [x, z] = [2 * (event.clientX - left) / width - 1, 2 * (event.clientY - top) / width - 1];
    const length = Math.max(Math.hypot(x, z), 1);
    state.sun = [x / length, Math.sqrt(Math.max(1 - x * x - z * z, 0)), z / length];
    if (number('sun-strength') === 0) byId('sun-strength').value = 1;
    showRelit();
  });
  for (const id of ['output', 'coefficient', 'mode', 'exposure']) byId(id).oninput = refresh;
  for (const id of ['sky-turn', 'sky-strength', 'sun-strength', 'lamps'])
    byId(id).oninput = showRelit;
  byId('albedo').oninput = redraw;
  addEventListener('resize', redraw);
}

document.title = byId('name').textContent = bakes[0].name;
byId('size').textContent =
    `Triangles: ${(mesh.triangles.length / 3).toLocaleString('en')}. Parts: ${mesh.parts.length}.`;
for (const name of [...Object.keys(outputs), ...(outputs.transfer_sh ? [RELIT] : [])])
  byId('output').add(new Option(name, name, false, name === 'illumination'));
byId('relight').hidden = !outputs.transfer_sh;
byId('lamps-row').hidden = !outputs.illumination_lights;
['timings', 'settings', 'provenance'].forEach(showRecords);
if (changes) showChanges();
listParts();
listen();
redraw();
