// Tests the report of a red unit sphere under a white sky, compared with a bake under a sky of
// 0.25.
import assert from 'node:assert/strict';

import {projectLights} from '../../bake/report/relight.mjs';

import {launchChromium} from './chromium.mjs';
import {openReport} from './report_page.mjs';

const NAME = '</script><b>&amp;<!--';

// The addition theorem gives a sun's highest band without any basis.
const sun = projectLights(
    {sky: [[0, 0, 0]], skyStrength: 0, turn: 0, sun: [0.48, 0.6, 0.64], sunStrength: 1}, 5);
const highestBand =
    sun.filter((_, i) => i >= 48 && i % 3 === 0).reduce((sum, value) => sum + value * value, 0);
assert.ok(Math.abs(highestBand - (Math.PI * Math.cos(Math.PI / 3)) ** 2 * 9 / 4 / Math.PI) < 1e-5);

const browser = await launchChromium();
try {
  const faults = [];
  const report = await openReport(browser, process.argv[2], {width: 1000, height: 800}, faults);
  const {page, box, text, drag, clickAt} = report;
  const view = await box('#view');
  const [x, y] = [view.x + view.width / 2, view.y + view.height / 2];
  const look = async () => {
    const at = await report.look();
    return {left: at(x - 130, y), right: at(x + 130, y)};
  };

  assert.equal(await page.$eval('#parts label', (label) => label.title), NAME);
  assert.match(await text('#parts label'), /script><b>&amp;<!--/);
  assert.equal(await page.$('b, i'), null);
  assert.match(await text('#banner'), /^CHANGED: .*Before: <i>old\.h5/s);
  assert.match(await text('#timings'), /trace/);
  assert.match(await text('#settings tr.differs'), /^sky/);

  let seen = await look();
  assert.ok(
      seen.right[0] > seen.left[0] + 60 && seen.right[0] > 2 * seen.right[1],
      'the new bake is brighter, and red');
  await drag([x, y], [view.x + 20, y]);
  await page.click('#albedo');
  seen = await look();
  assert.deepEqual(seen.left, seen.right);
  assert.equal(seen.left[0], seen.left[1]);

  await page.select('#mode', 'heat');
  seen = await look();
  assert.ok(seen.left[1] > 200 && seen.left[2] < 120, 'a large difference is yellow');
  await page.select('#output', 'ao');
  assert.ok((await look()).left[0] < 90, 'none is dark');

  await page.select('#mode', 'alone');
  await page.select('#output', 'bent_normal');
  const before = await look();
  assert.ok(before.right[0] > before.left[0] + 40, '+X is to the right');
  await drag([x, y + 100], [x + Math.PI / 4 * view.height / 2, y + 100]);
  await drag([x, y + 100], [x + Math.PI / 4 * view.height / 2, y + 100]);
  seen = await look();
  assert.ok(seen.left[0] > seen.right[0] + 40, 'half a turn later, it is to the left');

  await page.select('#sky', 'daylight');
  await clickAt('#sky-strength', 0.6);
  seen = await look();
  assert.equal(await text('#caption'), 'relit live, under a made-up daylight');
  assert.ok(seen.left[0] > seen.right[0] + 10, 'the sky is warm towards +X');
  await clickAt('#sky-turn', 0.99);
  seen = await look();
  assert.ok(seen.right[0] > seen.left[0] + 10, 'and then towards -X');

  await clickAt('#sky-strength', 0);
  const dome = await box('#dome');
  await drag([dome.x + 48, dome.y + 48], [dome.x + 104, dome.y - 2]);
  seen = await look();
  assert.ok(seen.left[0] > seen.right[0] + 60, 'a sun towards +X and -Z is now to the left');

  await page.mouse.click(x, y);
  await look();
  const rows = await report.readVertex();
  assert.equal(rows.part, NAME);
  assert.equal(rows.illumination, '1 1 1');
  const place = rows.position.split(' ').map(Number);
  assert.ok(
      Math.hypot(place[0] + 0.637, place[1] - 0.296, place[2] + 0.712) < 0.15,
      `it faces the camera, unlike ${place}`);

  await page.click('#parts input');
  await page.mouse.click(x - 130, y);
  seen = await look();
  assert.deepEqual([seen.left, seen.right], [[107, 112, 120], [107, 112, 120]]);
  assert.deepEqual(faults, []);
  console.log('all checks passed');
} finally {
  await browser.close();
}
