// The controls for live relighting. They begin at the light that each bake was made under.
import {after, givenSky} from 'vbake/data';
import {byId, numberIn, onArrows, onDrag} from 'vbake/dom';
import {projectLights, relight} from 'vbake/relight';

// Blue above, dim below and warm towards +X, so that turning it shows.
const DAYLIGHT = [[2.1, 2.2, 2.5], [0.5, 0.7, 1.1], [0, 0, 0], [0.9, 0.6, 0.2]];
const SKIES = {
  own: {name: 'the bake\'s own sky', of: (bake) => bake.sky},
  given: {name: 'the sky given to the report', of: () => givenSky},
  daylight: {name: 'a made-up daylight', of: () => DAYLIGHT},
};
const CONTROLS = ['sky', 'sky-turn', 'sky-strength', 'sun-strength', 'lamps'];

let sun;

export const chosenSky = () => SKIES[byId('sky').value];
export const isOwnSkyChosen = () => chosenSky() === SKIES.own;

/** Three floats for each vertex, or null if the bake cannot be relit so. */
export function relightBake(bake) {
  const {transfer_sh: transfer, illumination_lights: lamps} = bake.outputs;
  const lights = {
    sky: chosenSky().of(bake),
    skyStrength: numberIn('sky-strength'),
    turn: numberIn('sky-turn') * Math.PI / 180,
    sun,
    sunStrength: numberIn('sun-strength')
  };
  if (!transfer || !lights.sky) return null;
  return relight(
      transfer, projectLights(lights, Math.sqrt(transfer.shape[0])),
      byId('lamps').checked && lamps);
}

function placeSun(x, z) {
  const length = Math.max(Math.hypot(x, z), 1);
  sun = [x / length, Math.sqrt(Math.max(1 - x * x - z * z, 0)), z / length];
  Object.assign(byId('sun').style, {left: `${50 + 50 * sun[0]}%`, top: `${50 + 50 * sun[2]}%`});
}

function resetControls() {
  byId('sky').selectedIndex = 0;
  for (const input of CONTROLS.slice(1).map(byId))
    Object.assign(input, {value: input.defaultValue, checked: input.defaultChecked});
  placeSun(0.5, 0.5);
}

export function listenToLights({showRelit, showBaked}) {
  byId('relight').hidden = !after.outputs.transfer_sh;
  byId('lamps-row').hidden = !after.outputs.illumination_lights;
  byId('baked-light').hidden = !after.outputs.illumination;
  for (const [key, sky] of Object.entries(SKIES)) {
    if (sky.of(after)) byId('sky').add(new Option(sky.name, key));
  }
  resetControls();
  for (const id of CONTROLS) byId(id).oninput = showRelit;
  const moveSun = (x, z) => {
    placeSun(x, z);
    if (numberIn('sun-strength') === 0) byId('sun-strength').value = 1;
    showRelit();
  };
  onDrag(byId('dome'), (event) => {
    const {left, top, width} = byId('dome').getBoundingClientRect();
    moveSun(2 * (event.clientX - left) / width - 1, 2 * (event.clientY - top) / width - 1);
  });
  onArrows(byId('dome'), (event, dx, dy) => moveSun(sun[0] + dx / 10, sun[2] + dy / 10));
  byId('baked-light').onclick = () => {
    resetControls();
    showBaked();
  };
}
