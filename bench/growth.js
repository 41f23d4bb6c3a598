// Inputs that could stall a tab. Each must get its result or a refusal within 5 s, and the next call must work.
// BROWSER=chrome picks one browser.
import { BROWSERS, Extension, Site, refOf } from '../tests/harness/index.js';
import { printTargets } from './targets.js';

/** @typedef {Awaited<ReturnType<Extension['open']>>} Tab */

const MOST_SECONDS = 5;
const site = await Site.start();
const serve = (/** @type {string} */ html) => site.page(html, { strict: true });
const numbered = (/** @type {number} */ count, /** @type {string} */ start) => Array.from({ length: count }, (_, n) => `${start} ${n}`);
const hugeText = Buffer.alloc(50 << 20, 'The kettle is on, and the water is not yet boiling.\n');
const hugeUrl = site.route('/huge.log', (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(hugeText));

/** @param {string} text @returns {(tab: Tab) => Promise<string>} */
const setField = (text) => async (tab) => tab.call('set_field', { ref_id: refOf(await tab.call('get_accessibility_tree'), 'Field'), text });

/** @type {[name: string, html: string, work: (tab: Tab) => Promise<string>][]} */
const CASES = [
  ['See and fill a field with 2,000 lines', '<textarea aria-label=Field></textarea>', setField(numbered(2000, 'Line').join('\n'))],
  ['See and set a select of 50,000 options', `<select aria-label=Field>${numbered(50_000, '<option>Part').join('')}</select>`, setField('Part 49999')],
  ['See 200 frames', `<iframe src="${serve('<p>Tile</p>')}"></iframe>`.repeat(200), (tab) => tab.call('get_accessibility_tree')],
  ['Open 50 MB of text', '<p>Logs</p>', (tab) => tab.call('navigate', { url: hugeUrl })],
];

const rows = [];
for (const browser of BROWSERS) {
  const ext = await Extension.launch(browser);
  try {
    await ext.answerWith({ kind: 'once' });
    for (const [name, html, work] of CASES) {
      const tab = await ext.open(serve(html));
      const began = performance.now();
      const detail = await work(tab).then(() => 'a result', (error) => error.message.slice(0, 60));
      rows.push({ name: `${name}, s, in ${browser}`, value: (performance.now() - began) / 1000, most: MOST_SECONDS, detail });
      const next = await tab.call('navigate', { url: serve('<h1>Next</h1>') });
      if (!next.includes('# Next')) throw new Error(`After "${name}" the next call gave: ${next}`);
      await tab.close();
    }
  } finally {
    await ext.close();
  }
}
await site.close();
process.exit(printTargets(rows) ? 0 : 1);
