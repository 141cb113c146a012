// Small helpers for the page. Users' text goes in only as text nodes.

export const byId = (id) => document.getElementById(id);
export const numberIn = (id) => Number(byId(id).value);
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** For measured values. Settings and counts are shown in full. */
export const brief = (value, digits = 4) => String(Number(value.toPrecision(digits)));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const tableRow = (cells, tag = 'td') =>
    element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));

/** Spreading many thousands of children as arguments would overflow the stack. */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** Calls move(event, dx, dy) when a pointer goes down, and as it moves until it is let go. */
export function onDrag(target, move) {
  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    move(event, 0, 0);
    let last = event;
    target.onpointermove = (next) => {
      move(next, next.clientX - last.clientX, next.clientY - last.clientY);
      last = next;
    };
  };
  target.onlostpointercapture = () => target.onpointermove = null;
}

/** `actions` has a function for each key. The browser keeps its own shortcuts. */
export function onKeys(target, actions) {
  target.addEventListener('keydown', (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

/** Calls move(event, dx, dy) with a step of 1 to the right or downwards. */
export function onArrows(target, move) {
  const step = (dx, dy) => (event) => move(event, dx, dy);
  onKeys(target, {
    ArrowLeft: step(-1, 0),
    ArrowRight: step(1, 0),
    ArrowUp: step(0, -1),
    ArrowDown: step(0, 1)
  });
}

/**
 * Lets Tab stop at only one row of a long list, and the arrows move between its rows. Returns a
 * function to call when rows have been hidden or shown.
 */
export function roveFocus(list) {
  const controlsOf = (row) => [...row?.querySelectorAll('input, button') ?? []];
  const listRows = () => [...list.children].filter((row) => !row.hidden);
  let current = null;
  const stopAt = (row) => {
    for (const control of controlsOf(current)) control.tabIndex = -1;
    current = row;
    for (const control of controlsOf(current)) control.tabIndex = 0;
  };
  const go = (placeAfter) => (event) => {
    const rows = listRows();
    const row = rows[clamp(placeAfter(rows.indexOf(current)), 0, rows.length - 1)];
    controlsOf(row)[controlsOf(current).indexOf(event.target)]?.focus();
  };
  for (const control of controlsOf(list)) control.tabIndex = -1;
  list.addEventListener('focusin', (event) => stopAt(event.target.closest('li') ?? current));
  onKeys(list, {
    ArrowUp: go((place) => place - 1),
    ArrowDown: go((place) => place + 1),
    Home: go(() => 0),
    End: go(() => Infinity)
  });
  const restart = () => stopAt(listRows()[0]);
  restart();
  return restart;
}
