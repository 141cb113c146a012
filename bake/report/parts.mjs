// The list of parts, and which of them are drawn. A part is hidden in both bakes at once.
import {bakes} from 'vbake/data';
import {byId, element, fill, roveFocus} from 'vbake/dom';
import {shortenPaths} from 'vbake/paths';

const parts = new Map(bakes.flatMap(({mesh}) => [...mesh.partsByPath]));
const labels = shortenPaths([...parts.keys()]);
const atFirst = [...parts.keys()].filter((path) => parts.get(path).shown);
const rows = new Map();
let shown = new Set(atFirst);
let onChange;

export const labelOfPart = (path) => labels.get(path);
export const listShownParts = (mesh) => mesh.parts.filter((part) => shown.has(part.path));

const listFiltered = () => [...rows.keys()].filter((path) => !rows.get(path).hidden);
const showsOnly = (paths) => paths.length === shown.size && paths.every((path) => shown.has(path));

// Each button says what it will do, and is off where it would do nothing.
function updateControls() {
  for (const [path, row] of rows) {
    row.querySelector('input').checked = shown.has(path);
    row.lastChild.textContent =
        showsOnly([path]) && !showsOnly(atFirst) ? 'Restore all' : 'Only this';
  }
  const listed = listFiltered();
  byId('shown').textContent = `(${shown.size} of ${parts.size} shown)`;
  Object.assign(byId('only-listed'), {
    textContent: listed.length < parts.size ? `Only these ${listed.length}` :
                                              `Show all ${parts.size}`,
    disabled: listed.length === 0 || showsOnly(listed)
  });
  Object.assign(byId('hide-listed'), {
    textContent: listed.length < parts.size ? `Hide these ${listed.length}` : 'Hide all',
    disabled: !listed.some((path) => shown.has(path))
  });
  byId('restore').disabled = showsOnly(atFirst);
}

function show(paths) {
  shown = new Set(paths);
  updateControls();
  onChange();
}

export const revealPart = (path) => show([...shown, path]);

function hide(paths) {
  for (const path of paths) shown.delete(path);
  show(shown);
}

function makeRow({path, material}) {
  const box = element('input', {
    type: 'checkbox',
    className: 'needs-view',
    onchange: () => box.checked ? revealPart(path) : hide([path])
  });
  const name = element('span', {}, labels.get(path), ' ', element('small', {}, material));
  const only = element(
      'button',
      {className: 'needs-view', onclick: () => show(showsOnly([path]) ? atFirst : [path])});
  return element('li', {}, element('label', {title: path}, box, name), only);
}

/** `redraw` is called whenever other parts are to be drawn. */
export function listParts(redraw) {
  onChange = redraw;
  for (const part of parts.values()) rows.set(part.path, makeRow(part));
  fill(byId('parts'), rows.values());
  const restartFocus = roveFocus(byId('parts'));
  byId('filter').oninput = () => {
    const wanted = byId('filter').value.toLowerCase();
    for (const {path, material} of parts.values())
      rows.get(path).hidden = !`${path}\n${material}`.toLowerCase().includes(wanted);
    restartFocus();
    updateControls();
  };
  byId('only-listed').onclick = () => show(listFiltered());
  byId('hide-listed').onclick = () => hide(listFiltered());
  byId('restore').onclick = () => show(atFirst);
  updateControls();
}
