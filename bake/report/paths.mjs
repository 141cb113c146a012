// Shortens parts' paths to the ends that tell them apart.

const LONGEST_SHARED_START = 12;

// A node with no name is a number, which tells a reader nothing.
const isNamed = (end) => /\p{L}/u.test(end);

function listEnds(path) {
  const names = path.split('/');
  return names.map((_, count) => names.slice(-1 - count).join('/'));
}

function sharedStart(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Returns a Map from each path to its label. */
export function shortenPaths(paths) {
  const uses = new Map();
  for (const end of paths.flatMap(listEnds)) uses.set(end, (uses.get(end) ?? 0) + 1);
  const ends = paths.map(
      (path) => listEnds(path).find((end) => uses.get(end) === 1 && isNamed(end)) ?? path);

  // Names such as SM_Vehicle_Sedan_Door_Left share their start too. The last shared word stays.
  const sorted = [...ends].sort();
  const start = sorted[0].slice(0, ends.length > 1 ? sharedStart(sorted[0], sorted.at(-1)) : 0);
  const dropped = start.match(/^(.*[_ ./-])[^_ ./-]+[_ ./-][^_ ./-]*$/)?.[1].length ?? 0;
  return new Map(paths.map((path, i) => {
    const end = dropped > LONGEST_SHARED_START ? ends[i].slice(dropped) : ends[i];
    return [path, end === path ? path : `\u2026${path.at(-1 - end.length)}${end}`];
  }));
}
