// Tests the report of a box, "part1", between two copies of it that face inwards and so are black.
import assert from 'node:assert/strict';

import {launchChromium} from './chromium.mjs';
import {openReport} from './report_page.mjs';

const browser = await launchChromium();
try {
  const faults = [];
  const report = await openReport(browser, process.argv[2], {width: 1000, height: 800}, faults);
  const view = await report.box('#view');
  const at = await report.look();
  for (const [right, down] of [[-60, 40], [-30, -50], [20, 70], [70, -10]]) {
    const [x, y] = [view.x + view.width / 2 + right, view.y + view.height / 2 + down];
    assert.ok(at(x, y)[0] > 150, `the box is lit, not ${at(x, y)}`);
    await report.click(x, y);
    assert.equal((await report.readVertex()).part, 'part1');
  }
  assert.deepEqual(faults, []);
  console.log('all checks passed');
} finally {
  await browser.close();
}
