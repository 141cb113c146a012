// Moves the camera and the wipe, by pointer and by keyboard.
import {byId, clamp, onArrows, onDrag, onKeys} from 'vbake/dom';

const KEY_STEP = 0.04;
const MIDDLE = [0, 0];

/** pick(point) returns what is drawn there, or null; inspect(point) shows its values. */
export function listenToView(camera, {redraw, pick, inspect}) {
  const view = byId('view');
  const pointOf = ({
    offsetX,
    offsetY
  }) => [(offsetX - view.clientWidth / 2) / view.clientHeight, offsetY / view.clientHeight - 0.5];
  const move = (isPan, dx, dy) => {
    camera[isPan ? 'pan' : 'orbit'](dx, dy);
    redraw();
  };
  // With the target at the surface's depth, zooming nears the surface and orbiting keeps it in
  // view.
  let lastZoom = -Infinity;
  const zoom = (factor, point) => {
    const hit = performance.now() - lastZoom > 300 && pick(point);
    if (hit) camera.focus(hit.distance);
    lastZoom = performance.now();
    camera.zoom(factor, point);
    redraw();
  };
  const reset = () => {
    camera.reset();
    redraw();
  };

  let dragged = 0;
  onDrag(view, (event, dx, dy) => {
    dragged = event.type === 'pointerdown' ? 0 : dragged + Math.hypot(dx, dy);
    move(event.shiftKey || event.buttons > 1, dx / view.clientHeight, dy / view.clientHeight);
  });
  view.onclick = (event) => void (dragged < 4 && inspect(pointOf(event)));
  view.oncontextmenu = (event) => event.preventDefault();
  view.addEventListener('wheel', (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 800), pointOf(event));
  }, {passive: false});
  onArrows(view, (event, dx, dy) => move(event.shiftKey, dx * KEY_STEP, dy * KEY_STEP));
  const zoomIn = () => zoom(0.8, MIDDLE);
  onKeys(view, {
    '+': zoomIn,
    '=': zoomIn,
    '-': () => zoom(1.25, MIDDLE),
    'Home': reset,
    'Enter': () => inspect(MIDDLE)
  });
  byId('reset-view').onclick = reset;
}

/** Returns an object whose `share` is the part of the width that lies left of the divider. */
export function listenToWipe(redraw) {
  const divider = byId('divider');
  const wipe = {};
  const moveTo = (share) => {
    wipe.share = clamp(share, 0.01, 0.99);
    divider.style.left = `${100 * wipe.share}%`;
    divider.ariaValueNow = Math.round(100 * wipe.share);
    redraw();
  };
  onDrag(divider, (event) => {
    const {left, width} = byId('view').getBoundingClientRect();
    moveTo((event.clientX - left) / width);
  });
  onArrows(divider, (event, dx, dy) => moveTo(wipe.share + (dx - dy) * KEY_STEP));
  moveTo(0.5);
  return wipe;
}
