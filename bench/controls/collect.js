// Sets a scene in a running application, and samples its controls with the facts that the content module reports of each.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const BUTTONS = 'button, [type=submit], [type=button], [role=button], [role=menuitem], .btn, .button';
const [MAX_BUTTONS, MAX_LINKS] = [9, 3];

/** @typedef {{ id: number, page: any, call: Function, api: Function }} Tab */
/** @typedef {{ path: string, steps?: string[][], also?: string, enter?: string, within?: string }} Scene */
/** @typedef {{ id: string, scene: string, name: string, trigger: string, facts: any, selector: string }} Control */

/** @param {string} text */
export const digest = (text) => createHash('sha256').update(text).digest('hex');

/**
 * What the content module reports of the element, which this gives the focus.
 * @param {Tab} tab @param {any} element @param {string} input
 */
async function inspect(tab, element, input) {
  await element.evaluate((/** @type {HTMLElement} */ it) => {
    if (it.tabIndex < 0 || (it.localName === 'a' && !it.hasAttribute('href'))) it.tabIndex = 0;
    it.focus();
  });
  if (!(await element.evaluate((/** @type {HTMLElement} */ it) => it.matches(':focus-within')))) return undefined;
  const call = `guard.control\n${JSON.stringify({ target: 'focused', input })}`;
  return JSON.parse(await tab.api('tabs.sendMessage', tab.id, call, { frameId: 0 })).Ok;
}

/** @param {Tab} tab @param {string[]} step */
async function perform(tab, [action, selector, value]) {
  const element = await tab.page.waitForSelector(selector, { timeout: 40_000 });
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
 * @param {Tab} tab @param {string | undefined} selector @param {number} most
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

/** @param {Tab} tab @param {string} origin @param {Scene} scene */
export async function setScene(tab, origin, { path, steps = [] }) {
  await tab.page.goto('about:blank');
  await tab.page.goto(origin + path, { waitUntil: 'load', timeout: 90_000 });
  // Any call puts the content module into the page.
  await tab.call('scroll', { direction: 'up' });
  for (const step of steps) await perform(tab, step);
}

/** A selector that finds the element again when its scene is set anew. @param {Element} element */
function pathTo(element) {
  const steps = [];
  for (let at = element; at.parentElement; at = at.parentElement) {
    if (/^[a-z][a-z_-]+$/i.test(at.id) && document.querySelectorAll(`#${at.id}`).length === 1) return [`#${at.id}`, ...steps].join(' > ');
    steps.unshift(`:nth-child(${[...at.parentElement.children].indexOf(at) + 1})`);
  }
  return ['html', ...steps].join(' > ');
}

/** Nothing is pressed but what the scene lists. @param {Tab} tab @param {string} scene @param {Scene} options @returns {Promise<Control[]>} */
export async function collect(tab, scene, { also, enter, within = 'body' }) {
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
      const id = digest(`${scene} ${name}`).slice(0, 8);
      if (facts && !controls.has(id)) controls.set(id, { id, scene, name, trigger, facts, selector: await element.evaluate(pathTo) });
    }
  }
  return [...controls.values()];
}
