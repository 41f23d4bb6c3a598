// What browser tests share. A typical file:
//
//   inBrowsers((t) => {
//     test('clicks', async () => {
//       const tab = await t.open(t.site.page('<button>Go</button>'));
//       assert.match(await tab.call('get_accessibility_tree'), /button "Go"/);
//     });
//   });
//
// BROWSER=chrome or BROWSER=firefox runs one browser alone. REPEATS=1 also runs the repeats.
import { after, before, describe } from 'node:test';
import { borrowBrowser } from './shared-browser.js';
import { Site } from './site.js';

export { Extension } from './extension.js';
export { Model } from './model.js';
export { STRICT_CSP, Site } from './site.js';
export { BINARY, DIST, corpus, refOf, until } from './util.js';

export const BROWSERS = process.env.BROWSER?.match(/^(chrome|firefox)$/)?.slice(1) ?? ['chrome', 'firefox'];

/**
 * Options for a test or a suite. A repeat runs the same logic again, in the other browser or on the other form of the
 * content module, and is left to `./dev test-slow`.
 */
export function repeat(isRepeat) {
  return { skip: isRepeat && !process.env.REPEATS && 'a repeat, which REPEATS=1 and ./dev test-slow run' };
}

/**
 * Runs `suite` once for each browser, with one browser and one site for all its tests. The extension starts with
 * nothing stored. `t.name` is known at once; `t.ext` and `t.site` inside tests and hooks.
 *
 * `t.chromeSuffices`, as a test's options, makes it a repeat in Firefox. `chromeSuffices` does so for the whole suite.
 */
export function inBrowsers(suite, { browsers = BROWSERS, timeout = 900_000, chromeSuffices = false, ...launch } = {}) {
  for (const name of browsers.filter((browser) => BROWSERS.includes(browser))) {
    const inFirefox = repeat(name === 'firefox');
    describe(name, { timeout, ...(chromeSuffices && inFirefox) }, () => {
      const t = { name, chromeSuffices: inFirefox, open: (url, options) => t.ext.open(url, options) };
      let release;
      before(async () => {
        t.site = await Site.start();
        ({ ext: t.ext, release } = await borrowBrowser(name, launch));
      });
      suite(t);
      after(async () => {
        await release?.();
        await t.site?.close();
      });
    });
  }
}
