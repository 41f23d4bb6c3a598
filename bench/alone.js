// The figures that need no peer: Tabwright's times in each browser, among them a click that changes nothing, and the
// worker's memory after many navigations. Options: `--rounds 5`, `--navigations 500`. BROWSER=chrome picks one browser.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Home } from '../tests/harness/bridge.js';
import { BROWSERS, Extension, Site, corpus, refOf } from '../tests/harness/index.js';
import { workerMemory } from '../tests/harness/memory.js';
import { PAGES, geometricMean, median, printTargets } from './targets.js';

const { values: options } = parseArgs({
  strict: false,
  options: { rounds: { type: 'string', default: '5' }, navigations: { type: 'string', default: '500' } },
});
const { dir, skip } = corpus('pages');
if (skip) throw new Error(skip);

const CSP = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'nonce-bench'";
const WHOLE = { filter: 'all', max_chars: 5_000_000 };
const BUTTONS = `<button id=bump>Bump</button><button>Dead</button><p id=count>Not yet</p>
  <script nonce=bench>bump.onclick = () => { count.textContent = 'Bumped'; }</script>`;
const TEXTS = ['First name', 'Last name', 'Email', 'Phone', 'Street', 'City', 'Postcode'];
const FIELDS = [...TEXTS.map((name) => [name, `My ${name}`]), ['Notes', 'At the door'], ['Country', 'Japan'], ['Terms', 'true']];
const FORM = `${BUTTONS}<form id=order>${TEXTS.map((name) => `<div><label>${name} <input></label></div>`).join('')}
  <div><label>Notes <textarea></textarea></label></div>
  <div><select aria-label=Country><option>France<option>Japan</select></div>
  <div><label>Terms <input type=checkbox></label></div><button>Order</button></form>
  <script nonce=bench>order.onsubmit = (event) => { event.preventDefault(); count.textContent = 'Ordered'; }</script>`;

const site = await Site.start();
/** @param {string} name @param {string} html */
const serve = (name, html) => site.page(html, { path: `/${name}`, headers: { 'content-security-policy': CSP, 'x-dns-prefetch-control': 'off' } });
/** @param {string} name */
const saved = (name) => fs.readFileSync(path.join(dir, `${name}.html`), 'utf8').replaceAll(/<iframe\b[^]*?<\/iframe>/gi, '');
const pages = PAGES.map((name) => serve(name, saved(name)));
const [form, long] = [serve('form', FORM), serve('long', saved('wikipedia-2').replace(/<body[^>]*>/, (tag) => tag + BUTTONS))];

/**
 * For each measure, the geometric mean of its pages' median times.
 * @param {string} browser
 */
async function times(browser) {
  const home = await Home.create();
  /** @type {Record<string, Record<string, number[]>>} */
  const samples = {};
  try {
    const client = await home.mcp(home.launch(browser, 'all'));
    const open = (/** @type {string} */ url) => client.call('browser_navigate', { url });
    const see = () => client.call('browser_snapshot', WHOLE);
    /** @param {string} measure @param {string} url @param {() => Promise<string>} work @param {RegExp} [expected] */
    const time = async (measure, url, work, expected = /./) => {
      const began = performance.now();
      const text = await work();
      ((samples[measure] ??= {})[url] ??= []).push(performance.now() - began);
      if (!expected.test(text)) throw new Error(`${measure}: ${text}`);
    };
    /** @param {string} measure @param {string} url @param {string} name @param {RegExp} expected */
    const click = async (measure, url, name, expected) => {
      const ref = refOf(await open(url).then(see), name);
      await time(measure, url, () => client.call('browser_click', { ref }), expected);
    };
    const order = async () => {
      const view = await see();
      await client.call('browser_fill', { fields: FIELDS.map(([name, value]) => ({ ref: refOf(view, name), value })) });
      return client.call('browser_click', { ref: refOf(view, 'Order') });
    };
    await open(form).then(order);
    for (let round = 0; round < Number(options.rounds); round++) {
      for (const url of pages) {
        await time('Open a page and see it', url, async () => (await open(url), await time('First whole-page snapshot', url, see), 'seen'));
        await time('Snapshot again, nothing changed', url, see);
      }
      await click('Click and see the effect, long page', long, 'Bump', /Bumped/);
      await click('The same, small page', form, 'Bump', /Bumped/);
      await click('A click that changes nothing', form, 'Dead', /No change/);
      await open(form);
      await time('Ten-field form, read back', form, order, /Ordered/);
    }
  } finally {
    await home.close();
  }
  return Object.fromEntries(Object.entries(samples).map(([measure, byPage]) => [measure, geometricMean(Object.values(byPage).map(median))]));
}

/** @param {number} navigations */
async function printMemory(navigations) {
  const ext = await Extension.launch('chrome');
  try {
    await ext.answerWith({ kind: 'once' });
    const tab = await ext.open(form);
    console.log("\n| After navigations | The worker's WebAssembly memory, MB | Its JavaScript heap, MB |\n|--:|--:|--:|");
    for (let done = 1; done <= navigations; done++) {
      await tab.call('navigate', { url: serve(`page-${done}`, `<h1>Page ${done}</h1>${FORM}`) });
      if (done !== 10 && done !== navigations) continue;
      const { module, heap } = await workerMemory(ext);
      console.log(`| ${done} | ${(module / 1e6).toFixed(1)} | ${(heap / 1e6).toFixed(1)} |`);
    }
  } finally {
    await ext.close();
  }
}

/** @type {Record<string, Record<string, number>>} */
const results = {};
try {
  for (const browser of BROWSERS) results[browser] = await times(browser);
  console.log(`\n| Measure, ms | ${BROWSERS.join(' | ')} |\n|---|${'--:|'.repeat(BROWSERS.length)}`);
  for (const measure of Object.keys(results[BROWSERS[0]])) {
    console.log(`| ${measure} | ${BROWSERS.map((browser) => Math.round(results[browser][measure])).join(' | ')} |`);
  }
  if (BROWSERS.includes('chrome')) await printMemory(Number(options.navigations));
} finally {
  await site.close();
}
console.log();
const rows = Object.entries(results).map(([browser, ms]) => {
  const [dead, live] = [ms['A click that changes nothing'], ms['The same, small page']];
  const detail = `${Math.round(dead)} / ${Math.round(live)}`;
  return { name: `A click that changes nothing, to one that does, in ${browser}`, value: dead / live, most: 3, detail };
});
process.exit(printTargets(rows) ? 0 : 1);
