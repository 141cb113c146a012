// The scale of the picture's colours. The ramps are those of the shader in viewer.mjs.
import {brief, byId, element, fill} from 'vbake/dom';

const STOPS = 16;

const mix = (a, b, share) => a.map((x, i) => x + (b[i] - x) * share);
const toDisplay = (color) => color.map((c) => c ** (1 / 2.2));
const grey = (value) => [value, value, value];
const RED = [0.8, 0.03, 0.02];

const RAMPS = {
  light: (x) => toDisplay(grey(x < 0.75 ? x : 1 - 0.25 * Math.exp(3 - 4 * x))),
  plain: (x) => toDisplay(grey(x)),
  signed: grey,
  heat: (x) => toDisplay(
      x < 0.5 ? mix([0.04, 0.06, 0.14], RED, 4 * x * x) : mix(RED, [1, 0.9, 0.1], 2 * x - 1)),
};

/** `top` is the value at the ramp's right end. */
export function showLegend(caption, style, top) {
  const stops = Array.from(
      {length: STOPS + 1}, (_, i) => `rgb(${RAMPS[style](i / STOPS).map((c) => 255 * c)})`);
  const ticks = style === 'signed' ? [-top, 0, top] : [0, top / 2, top];
  byId('caption').textContent = caption;
  byId('ramp').style.background = `linear-gradient(90deg, ${stops})`;
  fill(byId('ticks'), ticks.map((value) => element('span', {}, brief(value, 3))));
}
