// Opens a report in Chromium, offline, and works it as a user would.
import {pathToFileURL} from 'node:url';
import {PNG} from 'pngjs';

/** `faults` gathers the page's errors, and any request that leaves the file. */
export async function openReport(browser, file, viewport, faults) {
  const page = await browser.newPage();
  page.on('pageerror', (fault) => faults.push(fault.message));
  page.on(
      'request', (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.setOfflineMode(true);
  await page.setViewport(viewport);
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('body[data-ready]');

  const box = async (selector) => {
    const element = await page.$(selector);
    await element.scrollIntoView();
    return element.boundingBox();
  };
  const settle = () => page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return {
    page,
    box,
    text: (selector) => page.$eval(selector, (element) => element.innerText),
    texts: (selector) => page.$$eval(selector, (all) => all.map((element) => element.innerText)),

    /** Returns a function that gives the screen's RGB at a point. */
    async look() {
      await settle();
      const {data, width} = PNG.sync.read(Buffer.from(await page.screenshot()));
      return (x,
              y) => [...data.subarray(4 * (Math.round(y) * width + Math.round(x))).subarray(0, 3)];
    },

    /** Clicks once the page has been drawn, as a user would have seen it by then. */
    async click(x, y) {
      await settle();
      await page.mouse.click(x, y);
    },

    async drag(from, to) {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, {steps: 3});
      await page.mouse.up();
    },

    async clickAt(selector, across) {
      const {x, y, width, height} = await box(selector);
      await page.mouse.click(x + across * width, y + height / 2);
    },

    /** The picked vertex's values by name, from the last column. */
    readVertex: async () => Object.fromEntries(await page.$$eval(
        '#vertex:not([hidden]) tr',
        (all) => all.map((row) => [row.cells[0].textContent, row.lastChild.textContent]))),
  };
}
