// Tests the report of a red unit sphere under a white sky, compared with a bake under a sky of
// 0.25. A second argument names a folder for a screenshot of each step.
import assert from 'node:assert/strict';
import {pathToFileURL} from 'node:url';
import {PNG} from 'pngjs';

import {projectLights} from '../../bake/report/relight.mjs';

import {launchChromium} from './chromium.mjs';

const NAME = '</script><b>&amp;<!--';
const [file, screenshots] = process.argv.slice(2);

// The addition theorem gives a sun's highest band without any basis.
const sun = projectLights(
    {sky: [[0, 0, 0]], skyStrength: 0, turn: 0, sun: [0.48, 0.6, 0.64], sunStrength: 1}, 5);
const highestBand =
    sun.filter((_, i) => i >= 48 && i % 3 === 0).reduce((sum, value) => sum + value * value, 0);
assert.ok(Math.abs(highestBand - (Math.PI * Math.cos(Math.PI / 3)) ** 2 * 9 / 4 / Math.PI) < 1e-5);

const browser = await launchChromium();
try {
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (fault) => faults.push(fault.message));
  page.on(
      'request', (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.setOfflineMode(true);
  await page.setViewport({width: 1000, height: 700});
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('body[data-ready]');

  const box = async (selector) => (await page.$(selector)).boundingBox();
  const text = (selector) => page.$eval(selector, (element) => element.textContent);
  const view = await box('#view');
  const [x, y] = [view.x + view.width / 2, view.y + view.height / 2];
  const look = async (step) => {
    await page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    const {data, width} = PNG.sync.read(
        Buffer.from(await page.screenshot({path: screenshots && `${screenshots}/${step}.png`})));
    const at = (dx) => [...data.subarray(4 * (y * width + Math.round(x + dx))).subarray(0, 3)];
    return {left: at(-130), right: at(130)};
  };
  const drag = async (from, to) => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, {steps: 3});
    await page.mouse.up();
  };
  const clickAt = async (selector, across) => {
    const {x: left, y: top, width, height} = await box(selector);
    await page.mouse.click(left + across * width, top + height / 2);
  };

  assert.equal(await text('#parts'), NAME);
  assert.equal(await page.$('b, i'), null);
  assert.match(await text('#verdict'), /^Changed since <i>old\.h5/);
  assert.match(await text('#timings'), /trace/);
  assert.match(await text('#settings tr.differs'), /^sky/);

  let seen = await look('wipe');
  assert.ok(
      seen.right[0] > seen.left[0] + 60 && seen.right[0] > 2 * seen.right[1],
      'the new bake is brighter, and red');
  await drag([x, y], [view.x + 20, y]);
  await page.click('#albedo');
  seen = await look('wiped');
  assert.deepEqual(seen.left, seen.right);
  assert.equal(seen.left[0], seen.left[1]);

  await page.select('#mode', 'heat');
  seen = await look('heat');
  assert.ok(seen.left[1] > 200 && seen.left[2] < 120, 'a large difference is yellow');
  await page.select('#output', 'ao');
  assert.ok((await look('no-heat')).left[0] < 90, 'none is dark');

  await page.select('#mode', 'alone');
  await page.select('#output', 'bent_normal');
  const before = await look('bent');
  assert.ok(before.right[0] > before.left[0] + 40, '+X is to the right');
  await drag([x, y + 100], [x + Math.PI / 4 * view.height / 2, y + 100]);
  await drag([x, y + 100], [x + Math.PI / 4 * view.height / 2, y + 100]);
  seen = await look('orbited');
  assert.ok(seen.left[0] > seen.right[0] + 40, 'half a turn later, it is to the left');

  await clickAt('#sky-turn', 0.5);
  await clickAt('#sky-strength', 0.6);
  seen = await look('sky');
  assert.equal(await text('#caption'), 'relit live');
  assert.ok(seen.left[0] > seen.right[0] + 10, 'the sky is warm towards +X');
  await clickAt('#sky-turn', 0.99);
  seen = await look('turned');
  assert.ok(seen.right[0] > seen.left[0] + 10, 'and then towards -X');

  await clickAt('#sky-strength', 0);
  const dome = await box('#dome');
  await drag([dome.x + 55, dome.y + 55], [dome.x + 118, dome.y - 2]);
  seen = await look('sun');
  assert.ok(seen.left[0] > seen.right[0] + 60, 'a sun towards +X and -Z is now to the left');

  await page.mouse.click(x, y);
  await look('vertex');
  const rows = Object.fromEntries(await page.$$eval(
      '#values tr',
      (all) => all.map((row) => [row.cells[0].textContent, row.lastChild.textContent])));
  assert.equal(rows.part, NAME);
  assert.equal(rows.illumination, '1 1 1');
  const place = rows.position.split(' ').map(Number);
  assert.ok(
      Math.hypot(place[0] + 0.637, place[1] - 0.296, place[2] + 0.712) < 0.15,
      `it faces the camera, unlike ${place}`);

  await page.click('#parts input');
  await page.mouse.click(x - 130, y);
  seen = await look('hidden');
  assert.deepEqual([seen.left, seen.right], [[107, 112, 120], [107, 112, 120]]);
  assert.deepEqual(faults, []);
  console.log('all checks passed');
} finally {
  await browser.close();
}
