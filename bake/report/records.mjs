// The tables of settings, timings and provenance.
import {bakes, before} from 'vbake/data';
import {byId, fill, tableRow} from 'vbake/dom';

function inFull(value) {
  if (Array.isArray(value)) return value.map(inFull).join(', ');
  return typeof value === 'string' ? value : JSON.stringify(value) ?? '';
}

const inSeconds = (value) => typeof value === 'number' ? value.toFixed(3) : inFull(value);

export function showRecords() {
  for (const section of ['settings', 'timings', 'provenance']) {
    const keys = new Set(bakes.flatMap((bake) => Object.keys(bake[section])));
    const rows = [...keys].map((key) => {
      const texts =
          bakes.map((bake) => (section === 'timings' ? inSeconds : inFull)(bake[section][key]));
      const row = tableRow([key, ...texts]);
      row.classList.toggle('differs', section === 'settings' && texts[0] !== texts.at(-1));
      return row;
    });
    fill(byId(section), before ? [tableRow(['', 'Before', 'After'], 'th'), ...rows] : rows);
  }
}
