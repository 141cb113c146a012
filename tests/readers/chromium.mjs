import puppeteer from 'puppeteer-core';

export function launchChromium(flags = []) {
  return puppeteer.launch({
    executablePath: '/usr/bin/chromium',
    pipe: true,
    args: ['--no-sandbox', '--enable-unsafe-swiftshader', ...flags]
  });
}
