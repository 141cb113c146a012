// Calls a function of engines_page.mjs in Chromium, and prints what it returns as JSON.
// Usage: node engines.mjs FUNCTION FILE...
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

import {launchChromium} from './chromium.mjs';

const ORIGIN = 'http://files.test';
const HERE = path.dirname(fileURLToPath(import.meta.url));
const PAGE = `<script type="importmap">
  {"imports": {"three": "${HERE}/node_modules/three/build/three.module.js"}}</script>`;
const [name, ...files] = process.argv.slice(2);

const browser = await launchChromium();
try {
  const page = await browser.newPage();
  // Every request is answered from the disk, so nothing goes to a network.
  await page.setRequestInterception(true);
  page.on('request', (request) => {
    const url = new URL(request.url());
    if (url.protocol === 'blob:' || url.protocol === 'data:') return request.continue();
    const file = decodeURIComponent(url.pathname);
    if (url.origin !== ORIGIN || !fs.existsSync(file)) return request.abort();
    if (file === '/') return request.respond({contentType: 'text/html', body: PAGE});
    return request.respond({contentType: 'text/javascript', body: fs.readFileSync(file)});
  });
  await page.goto(ORIGIN);
  for (const script of ['babylonjs/babylon.js', 'babylonjs-loaders/babylonjs.loaders.min.js'])
    await page.addScriptTag({url: `${HERE}/node_modules/${script}`});
  console.log(JSON.stringify(await page.evaluate(
      async (module, name, files) => (await import(module))[name](...files),
      `${HERE}/engines_page.mjs`, name, files.map((file) => path.resolve(file)))));
} finally {
  await browser.close();
}
