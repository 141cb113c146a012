// The picture with its overlays, and the controls that act on it.
import {Camera} from 'vbake/camera';
import {after, before, changes, labelOf} from 'vbake/data';
import {byId, element, fill, numberIn, onKeys} from 'vbake/dom';
import {frame} from 'vbake/framing';
import {showLegend} from 'vbake/legend';
import {listenToLights} from 'vbake/lights';
import {listenToView, listenToWipe} from 'vbake/navigation';
import {listShownParts, revealPart} from 'vbake/parts';
import {pickVertex} from 'vbake/picking';
import {listOutputs, paint, RELIT} from 'vbake/picture';
import {showVertex} from 'vbake/vertex';
import {Viewer} from 'vbake/viewer';

const MOST_RINGS = 12;
const RING_PIXELS = 48;

const listSolidParts = (mesh) => listShownParts(mesh).filter((part) => !part.isGlass);

export class Stage {
  #camera = new Camera();
  #viewer;
  #wipe;
  #picture = null;  // until it is painted again
  #marked = null;
  #chosenMode = 'wipe';  // which an added or removed part overrides while it is visited
  #isQueued = false;

  constructor(gl) {
    this.#viewer = new Viewer(gl);
    for (const name of listOutputs())
      byId('output').add(new Option(name, name, false, name === 'illumination'));
    byId('mode-row').hidden = !changes;
    const redraw = () => this.redraw();
    this.#wipe = listenToWipe(redraw);
    listenToView(this.#camera, {
      redraw,
      pick: (point) => this.#pick(point),
      inspect: (point) => this.#mark(this.#pick(point))
    });
    listenToLights(
        {showRelit: () => this.#show(RELIT), showBaked: () => this.#show('illumination')});
    for (const id of ['output', 'coefficient', 'mode']) byId(id).oninput = () => this.#show();
    byId('mode').onchange = () => this.#chosenMode = byId('mode').value;
    for (const id of ['albedo', 'exposure']) byId(id).oninput = redraw;
    byId('close-vertex').onclick = () => this.#mark(null);
    onKeys(byId('stage'), {Escape: () => this.#mark(null)});
    new ResizeObserver(redraw).observe(byId('stage'));
  }

  redraw() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    requestAnimationFrame(() => {
      this.#isQueued = false;
      this.#draw();
      document.body.dataset.ready = 'true';
    });
  }

  /** Turns the view to an entry of the list of changes. */
  visit({path, output, place}) {
    const bake = after.mesh.partsByPath.has(path) ? after : before;
    const part = bake.mesh.partsByPath.get(path);
    const onlyIn = bake === before ? 'before' : before.mesh.partsByPath.has(path) ? null : 'after';
    byId('mode').value = onlyIn ?? this.#chosenMode;
    revealPart(path);
    // A place may be hidden by its own part too.
    const others = listSolidParts(bake.mesh).filter((other) => place || other !== part);
    this.#camera.lookAt(...frame(bake.mesh, part, others, place));
    this.#show(output || undefined);
  }

  #show(output = byId('output').value) {
    byId('output').value = output;
    this.#picture = null;
    this.redraw();
  }

  #mark(hit) {
    this.#marked = hit;
    showVertex(hit);
    this.redraw();
  }

  #pick(point) {
    const {clientWidth, clientHeight} = byId('view');
    const isLeft = point[0] * clientHeight / clientWidth + 0.5 < this.#wipe.share;
    const {bake} = this.#paint().sides.at(isLeft ? 0 : -1);
    const ray = this.#camera.ray(point);
    const hit = pickVertex(bake.mesh, listSolidParts(bake.mesh), ...ray) ??
        pickVertex(bake.mesh, listShownParts(bake.mesh), ...ray);
    return hit && {...hit, bake};
  }

  #paint() {
    if (this.#picture) return this.#picture;
    const {sides, style, coefficients} = this.#picture = paint();
    this.#viewer.setSides(sides.map(({bake, colors}) => ({mesh: bake.mesh, colors})));
    byId('divider').hidden = byId('right-label').hidden = sides.length < 2;
    byId('left-label').hidden = !changes || style === 'heat';
    byId('left-label').textContent = labelOf(sides[0].bake);
    byId('right-label').textContent = labelOf(after);
    byId('coefficient-row').hidden = !coefficients;
    if (coefficients) byId('coefficient').max = coefficients - 1;
    byId('albedo').disabled = style !== 'light';
    return this.#picture;
  }

  #draw() {
    const {style, top, caption} = this.#paint();
    const gain = 2 ** numberIn('exposure') / top;
    const withAlbedo = style === 'light' && byId('albedo').checked;
    showLegend(withAlbedo ? `${caption}, times albedo` : caption, style, 1 / gain);
    this.#viewer.draw({
      camera: this.#camera,
      partsOf: listShownParts,
      style,
      gain,
      withAlbedo,
      wipe: this.#wipe.share,
      marked: this.#marked
    });
    fill(byId('rings'), style === 'heat' ? this.#makeRings() : []);
  }

  // A small change may be a few pixels wide, or behind something, so a ring shows where it is.
  #makeRings() {
    const {clientWidth: width, clientHeight: height} = byId('view');
    const marks = [];
    for (const {place, output} of changes.parts) {
      const seen = place && this.#camera.project(place.centre);
      if (!seen || marks.length === MOST_RINGS) continue;
      const size = Math.max(2 * place.radius * seen.scale * height, RING_PIXELS);
      const [x, y] = [width / 2 + seen.x * height, height / 2 + seen.y * height];
      // A wide change of light shows by its colour, but a move has none.
      if (size <= (output ? RING_PIXELS : height) &&
          marks.every((mark) => Math.hypot(mark.x - x, mark.y - y) > RING_PIXELS / 2))
        marks.push({x, y, size});
    }
    return marks.map(({x, y, size}) => {
      const ring = element('div');
      Object.assign(ring.style, {left: `${x}px`, top: `${y}px`, width: `${size}px`});
      return ring;
    });
  }
}
