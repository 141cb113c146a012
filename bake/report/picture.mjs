// Turns the toolbar's choices into colours for each side.
import {pickColors, usualTop} from 'vbake/colors';
import {after, bakes, before, changes, labelOf} from 'vbake/data';
import {byId, clamp, numberIn} from 'vbake/dom';
import {chosenSky, isOwnSkyChosen, relightBake} from 'vbake/lights';

export const RELIT = 'relit live';

const outputs = Object.assign({}, ...bakes.map((bake) => bake.outputs));
const topOfLight = (colors) => usualTop(colors) / 0.85;

export const listOutputs =
    () => [...Object.keys(outputs), ...(after.outputs.transfer_sh ? [RELIT] : [])];

function chosenCoefficient(output) {
  return output.isSh ? clamp(Math.round(numberIn('coefficient')), 0, output.shape[0] - 1) : 0;
}

function colorsOf(bake, name) {
  if (name === RELIT) return relightBake(bake);
  const output = bake.outputs[name];
  return output && pickColors(output, chosenCoefficient(output));
}

// Live relighting keeps a fixed exposure, or turning the sun up would only dim the sky.
function topOfRelit() {
  const {illumination, illumination_lights: lamps} = after.outputs;
  if (isOwnSkyChosen() && illumination) return topOfLight(illumination.values);
  return 0.6 * Math.max(...chosenSky().of(after)[0]) + (lamps ? usualTop(lamps.values) : 0) || 1;
}

function paintHeat(name) {
  const {values, scale, top, isBeyondNoise} = changes.heat[name];
  const colors = new Float32Array(3 * values.length);
  values.forEach((steps, vertex) => colors[3 * vertex] = steps * scale);
  const caption = isBeyondNoise ? `${name}: the change beyond its noise` :
                                  `${name}: all differences, noise included`;
  return {sides: [{bake: after, colors}], style: 'heat', top, caption};
}

function describeOutput(name, output) {
  if (name === RELIT) return `${RELIT}, under ${chosenSky().name}`;
  if (output.isSh) return `${name}, coefficient ${chosenCoefficient(output)}`;
  return name === 'bent_normal' ? `${name}: X, Y and Z as red, green and blue` : name;
}

/** Returns the sides as {bake, colors}, a style for the viewer, its top value, and a caption. */
export function paint() {
  const name = byId('output').value;
  const mode = changes ? byId('mode').value : 'after';
  const heated = name === RELIT ? 'transfer_sh' : name;
  if (mode === 'heat' && changes.heat[heated]) return paintHeat(heated);

  const output = outputs[name] ?? {isLight: true};
  const paintSides = (wanted) =>
      wanted.map((bake) => ({bake, colors: colorsOf(bake, name)})).filter(({colors}) => colors);
  const wanted = {before: [before], after: [after]}[mode] ?? bakes;
  let sides = paintSides(wanted);
  const lacking = wanted.filter((bake) => !sides.some((side) => side.bake === bake));
  if (sides.length === 0) sides = paintSides(bakes);
  // Both bakes have one scale, whichever is shown.
  const scaled = sides.at(-1).bake === after ? sides.at(-1).colors : colorsOf(after, name);
  const {isLight, isSh} = output;
  return {
    sides,
    style: isLight                     ? 'light' :
        isSh || name === 'bent_normal' ? 'signed' :
                                         'plain',
    top: name === RELIT ? topOfRelit() :
        isLight || isSh ? topOfLight(scaled ?? sides[0].colors) :
                          1,
    coefficients: isSh ? output.shape[0] : 0,
    caption: [
      describeOutput(name, output), ...lacking.map((bake) => `Not in ${labelOf(bake)}`),
      ...mode === 'heat' ? ['It has no heat map, since the bakes share no such values'] : []
    ].join('. ')
  };
}
