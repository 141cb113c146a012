// Tests the pages that report_test.cpp makes, on a laptop's screen.
//   many.html   a red ball on a floor turns blue, a crate goes, and 35 tiles move
//   small.html  a faint shadow comes to the floor at (1, 0, 1), under a sky that is bright at +X
import assert from 'node:assert/strict';

import {launchChromium} from './chromium.mjs';
import {openReport} from './report_page.mjs';

const LAPTOP = {
  width: 1366,
  height: 650
};  // 768, less the browser's bars
const faults = [];
const distance = (a, b) => Math.hypot(...a.map((x, i) => x - b[i]));

async function checkText({text, texts, page}) {
  assert.match(await text('h1'), /^CHANGED: 1 part removed; 35 parts moved; the light changed/);
  assert.match(await text('#subtitle'), /Before: old\/yard\.h5\. After: new\/yard\.h5/);
  const changes = await texts('#changes li');
  assert.equal(changes.filter((entry) => entry.includes('moved by (0, 0.05, 0)')).length, 35);
  assert.match(changes[0], /Crate\s+removed/);
  assert.match(await text('#settings'), /seed\s+0\s+20261225/);
  const names = await texts('#parts label');
  assert.ok(names.every((name) => name.length < 40), `${names}`);
  assert.ok(names.some((name) => name.includes('Left/Tile7 ')));
  assert.ok(await page.evaluate(() => document.body.scrollWidth <= innerWidth));
}

async function checkSides({page, click, box, look, text, readVertex}) {
  const view = await box('#view');
  const [x, y] = [view.x + view.width / 2, view.y + view.height / 2];
  const visit = (name) => page.click(`#changes button[title$="${name}"]`);
  assert.equal(await text('#left-label'), 'Before: old/yard.h5');

  await visit('Crate');
  await click(x, y);
  assert.match((await readVertex()).part, /Crate$/);
  await page.select('#mode', 'after');
  await click(x, y);
  assert.doesNotMatch((await readVertex()).part ?? '', /Crate$/);

  await page.select('#mode', 'wipe');
  await visit('Crate');
  await visit('Right/Tile7');
  assert.equal(await page.$eval('#mode', (mode) => mode.value), 'wipe');
  await page.select('#mode', 'after');
  await click(x, y);
  assert.match((await readVertex()).part, /Right\/Tile7$/);
  await page.click('#close-vertex');

  await page.select('#mode', 'wipe');
  await page.select('#output', 'illumination');
  await page.click('#reset-view');
  const at = await look();
  const [old, now] = [at(x - 15, y), at(x + 15, y)];
  assert.ok(old[0] > old[2] + 60 && now[2] > now[0] + 60, `red, then blue: ${old} and ${now}`);
}

async function checkIsolating({page, text}) {
  const isOff = (selector) => page.$eval(selector, (button) => button.disabled);
  assert.ok(await isOff('#restore'));
  await page.click('#parts button');
  assert.equal(await text('#shown'), '(1 of 38 shown)');
  assert.equal(await text('#parts button'), 'Restore all');
  await page.click('#parts button');
  assert.equal(await text('#shown'), '(38 of 38 shown)');
  await page.type('#filter', 'left/');
  assert.equal(await text('#only-listed'), 'Only these 18');
  await page.click('#hide-listed');
  assert.equal(await text('#shown'), '(20 of 38 shown)');
  assert.ok(await isOff('#hide-listed'));
  await page.click('#only-listed');
  assert.equal(await text('#shown'), '(18 of 38 shown)');
  await page.click('#restore');
  assert.equal(await text('#shown'), '(38 of 38 shown)');
}

async function checkKeyboard({page, text, readVertex}) {
  const focused = () => page.evaluate(() => {
    const control = document.activeElement;
    const {left, top, width, height} = control.getBoundingClientRect();
    const onTop = document.elementFromPoint(left + width / 2 + 1, top + height / 2);
    return {
      id: control.id || control.closest('ul')?.id,
      title: control.title,
      isSeen: control === document.body || control.contains(onTop) || onTop?.id === 'divider'
    };
  });
  const unreached = new Set(await page.$$eval(
      'input[id], select, button[id]:enabled, canvas, #dome, #divider, ul.list',
      (all) => all.filter((control) => control.checkVisibility() && !control.disabled)
                   .map(({id}) => id)));
  assert.ok(unreached.size > 12);
  for (let presses = 0; presses < 40 && unreached.size > 0; presses++) {
    await page.keyboard.press('Tab');
    const {id, isSeen} = await focused();
    assert.ok(isSeen, `${id} is off the screen`);
    unreached.delete(id);
  }
  assert.deepEqual([...unreached], []);

  const press = async (selector, ...keys) => {
    await page.focus(selector);
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('#divider', 'ArrowLeft');
  assert.equal(await page.$eval('#divider', (divider) => divider.ariaValueNow), '46');
  await press('#changes button', 'ArrowDown', 'ArrowDown', 'Enter');
  const {title} = await focused();
  await press('#view', 'Enter');
  assert.equal((await readVertex()).part, title);
  await press('#view', 'Home', 'Enter');
  const before = await readVertex();
  await press('#view', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Enter');
  assert.match(before.part, /Ball$/);
  assert.notEqual((await readVertex()).position, before.position);
  await press('#dome', 'ArrowUp');
  await page.waitForFunction(() => document.getElementById('caption').innerText.includes('relit'));
  assert.match(await text('#caption'), /^relit live/);
}

async function checkSmallChange({page, click, box, look, text, texts, readVertex, clickAt}) {
  const view = await box('#view');
  const [x, y] = [view.x + view.width / 2, view.y + view.height / 2];
  const positionAt = async (point) => {
    await click(...point);
    const position = (await readVertex()).position.split(' ').map(Number);
    await page.keyboard.press('Escape');
    return position;
  };

  await page.select('#mode', 'heat');
  let at = await look();
  const ring = await box('#rings div');
  const spot = [ring.x + ring.width / 2, ring.y + ring.height / 2];
  assert.ok(at(...spot)[0] > 220 && at(...spot)[2] < 120, `the change glows: ${at(...spot)}`);
  assert.ok(at(x - 120, y + 40)[0] < 90, 'the rest of the floor is cold');
  assert.ok(distance(await positionAt(spot), [1, 0, 1]) < 0.25);

  await page.select('#mode', 'after');
  const aside = [x - 150, y + 40];
  const [under, beside] = [await positionAt(aside), await positionAt([aside[0] + 60, aside[1]])];
  await page.mouse.move(...aside);
  await page.mouse.wheel({deltaY: -1200});
  await look();
  assert.ok(distance(await positionAt(aside), under) < 0.01, 'what is under the pointer stays');
  assert.ok(
      distance(await positionAt([aside[0] + 60, aside[1]]), under) < distance(beside, under) / 2);
  await page.click('#reset-view');
  assert.deepEqual(await positionAt([aside[0] + 60, aside[1]]), beside);

  for (const [output, ticks] of [['ao', ['0', '0.5', '1']], ['bent_normal', ['-1', '0', '1']]]) {
    await page.select('#output', output);
    await look();
    assert.deepEqual(await texts('#ticks span'), ticks);
  }

  await page.select('#output', 'illumination');
  const points = [aside, [x - 25, y - 20], [x + 25, y - 20]];
  at = await look();
  const baked = points.map((point) => at(...point));
  await page.select('#output', 'relit live');
  at = await look();
  assert.match(await text('#caption'), /under the bake's own sky/);
  points.forEach(
      (point, i) =>
          assert.ok(distance(at(...point), baked[i]) < 8, `${at(...point)} was ${baked[i]}`));
  await clickAt('#sky-turn', 0.99);
  at = await look();
  assert.ok(distance(at(...points[2]), baked[2]) > 30, 'turning that sky shows');
  await page.click('#baked-light');
  assert.deepEqual((await look())(...points[2]), baked[2]);
}

async function inBrowser(flags, steps) {
  const browser = await launchChromium(flags);
  try {
    for (const [file, check] of steps) await check(await openReport(browser, file, LAPTOP, faults));
  } finally {
    await browser.close();
  }
}

await inBrowser([], [
  [
    'many.html',
    async (report) => {
      await checkText(report);
      await checkSides(report);
      await checkIsolating(report);
    }
  ],
  ['many.html', checkKeyboard],
  ['small.html', checkSmallChange],
]);
await inBrowser(
    ['--disable-3d-apis'], [[
      'many.html',
      async (report) => {
        assert.ok(await report.page.$eval('#no-view', (note) => note.checkVisibility()));
        await checkText(report);
      }
    ]]);
assert.deepEqual(faults, []);
console.log('all checks passed');
