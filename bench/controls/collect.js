// Collects controls from running applications, with the facts that the content module reports of each, into
// bench/out/controls.json. Takes a pattern for the scenes to collect again. Nothing is pressed but what a scene lists.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Extension } from '../../tests/harness/index.js';
import { APPS, SCENES } from './scenes.js';

const OUT = path.join(import.meta.dirname, '../out/controls.json');
const BUTTONS = 'button, [type=submit], [type=button], [role=button], [role=menuitem], .btn, .button';
const [MAX_BUTTONS, MAX_LINKS] = [9, 3];

/** @typedef {{ path: string, steps?: string[][], also?: string, enter?: string, within?: string }} Scene */

/** @param {string} text */
const digest = (text) => createHash('sha256').update(text).digest('hex');

/**
 * What the content module reports of the element, which this gives the focus.
 * @param {any} tab @param {any} element @param {string} input
 */
async function inspect(tab, element, input) {
  await element.evaluate((/** @type {HTMLElement} */ it) => {
    if (it.tabIndex < 0 || (it.localName === 'a' && !it.hasAttribute('href'))) it.tabIndex = 0;
    it.focus();
  });
  if (!(await element.evaluate((/** @type {HTMLElement} */ it) => it.matches(':focus-within')))) return undefined;
  const call = `guard.control\n${JSON.stringify({ target: 'focused', input })}`;
  return JSON.parse(await ext.api('tabs.sendMessage', tab.id, call, { frameId: 0 })).Ok;
}

/** @param {any} tab @param {string[]} step */
async function perform(tab, [action, selector, value]) {
  const element = await tab.page.waitForSelector(selector, { timeout: 15_000 });
  if (action === 'click') await element.click().catch(() => element.evaluate((/** @type {HTMLElement} */ it) => it.click()));
  if (action === 'right-click') await element.click({ button: 'right' });
  if (action === 'double-click') await element.click({ count: 2 });
  if (action === 'select') await element.select(value);
  if (action === 'key') await tab.page.keyboard.press(value);
  if (action === 'type') await inspect(tab, element, 'value').then(() => element.type(value));
  if (action === 'shift-click') {
    await tab.page.keyboard.down('Shift');
    await element.click();
    await tab.page.keyboard.up('Shift');
  }
  await sleep(action.endsWith('click') ? 400 : 0);
}

/**
 * The enabled elements that show, one of each name, in an order that owes nothing to what they say.
 * @param {any} tab @param {string | undefined} selector @param {number} most
 */
async function sample(tab, selector, most) {
  const named = new Map();
  const elements = selector ? await tab.page.$$(selector) : [];
  const names = await tab.page.evaluate((/** @type {HTMLInputElement[]} */ ...all) => all.map((it) => {
    const usable = it.checkVisibility({ visibilityProperty: true }) && !it.matches(':disabled, .disabled, [aria-disabled=true]');
    return usable && (it.innerText.trim() || it.value || it.ariaLabel || it.title || it.className);
  }), ...elements);
  names.forEach((/** @type {string} */ name, /** @type {number} */ index) => name && !named.has(name) && named.set(name, elements[index]));
  return [...named].sort(([a], [b]) => digest(a).localeCompare(digest(b))).slice(0, most).map(([, element]) => element);
}

/** @param {any} tab @param {string} scene @param {Scene} options */
async function collect(tab, scene, { path: address, steps = [], also, enter, within = 'body' }) {
  await tab.page.goto(APPS[/** @type {keyof APPS} */ (scene.split('/')[0])] + address, { waitUntil: 'load' });
  await tab.call('scroll', { direction: 'up' });
  for (const step of steps) await perform(tab, step);
  const clicked = [
    ...(await sample(tab, also, 20)),
    ...(await sample(tab, `${within} :is(${BUTTONS})`, MAX_BUTTONS)),
    ...(await sample(tab, `${within} a[href]`, MAX_LINKS)),
  ];
  const controls = new Map();
  for (const [trigger, elements] of [['click', clicked], ['enter', await sample(tab, enter, 5)]]) {
    for (const element of elements) {
      const facts = await inspect(tab, element, 'key');
      const name = `${trigger === 'enter' ? 'Enter in ' : ''}${(facts?.text || facts?.name || facts?.hints || '').slice(0, 40).trim()}`;
      if (facts && !controls.has(name)) controls.set(name, { scene, name, trigger, facts });
    }
  }
  return [...controls.values()];
}

const pattern = new RegExp(process.argv[2] ?? '');
const all = fs.existsSync(OUT) ? JSON.parse(fs.readFileSync(OUT, 'utf8')) : {};
const ext = await Extension.launch('chrome');
try {
  await ext.answerWith({ grant: { kind: 'once' } });
  const tab = await ext.open(APPS.git);
  tab.page.on('dialog', (/** @type {any} */ dialog) => (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(() => {}));
  fs.mkdirSync(path.dirname(OUT), { recursive: true });
  for (const [scene, options] of Object.entries(SCENES).filter(([name]) => pattern.test(name))) {
    all[scene] = await collect(tab, scene, options).catch((error) => (console.error(`${scene}: ${error.message}`), []));
    console.log(`${scene}: ${all[scene].length}`);
    fs.writeFileSync(OUT, JSON.stringify(all));
  }
} finally {
  await ext.close();
}
