import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../tests/harness/index.js';

/** @typedef {{ text?: string, row?: string[], frame?: string }} Where What it says, what its row says, and its frame's selector. */

/** Someone at a page, who moves the pointer to things, and looks at the result before they go on. */
export class Person {
  /** @param {any} ext @param {any} page */
  constructor(ext, page) {
    this.ext = ext;
    this.page = page;
  }

  /** @param {any} ext @param {any} page */
  static async at(ext, page) {
    const person = new Person(ext, page);
    await person.pause();
    return person;
  }

  async pause() {
    await sleep(250);
    await this.page.waitForNetworkIdle({ idleTime: 350, timeout: 6000, concurrency: 1 }).catch(() => {});
    await until(() => this.page.evaluate(() => document.readyState === 'complete').catch(() => false), 'the page');
    await sleep(250);
  }

  /** @param {string} css @param {Where} where */
  find(css, { text = '', row = [], frame } = {}) {
    const search = async () => {
      const scope = frame ? await (await this.page.$(frame)).contentFrame() : this.page;
      const found = await scope.evaluateHandle(
        (/** @type {string} */ selector, /** @type {string} */ own, /** @type {string[]} */ around) =>
          [...document.querySelectorAll(selector)].find(
            (element) =>
              element.checkVisibility() &&
              element.textContent?.includes(own) &&
              around.every((words) => element.closest('tr, .flex-item, li, article')?.textContent?.includes(words)),
          ),
        css,
        text,
        row,
      );
      return found.asElement();
    };
    return until(() => search().catch(() => null), `${css} ${text} ${row}`, 15_000);
  }

  /** @param {string} css @param {Where} [where] */
  async hover(css, where) {
    const element = await this.find(css, where);
    await element.hover();
    await sleep(200);
    return element;
  }

  /** @param {string} css @param {Where & { holding?: string, button?: string, count?: number }} options */
  async click(css, { holding, button, count, ...where } = {}) {
    const element = await this.hover(css, where);
    if (holding) await this.page.keyboard.down(holding);
    await element.click({ button, count });
    if (holding) await this.page.keyboard.up(holding);
    await this.pause();
  }

  /** Replaces what the field holds. @param {string} css @param {string} text @param {Where} [where] */
  async type(css, text, where) {
    await (await this.hover(css, where)).click();
    await this.press('Control', 'a');
    await this.write(text);
  }

  /** Types at the caret. @param {string} text */
  async write(text) {
    await this.page.keyboard.type(text);
    await sleep(200);
  }

  /** Holds all but the last. @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.down(key);
    for (const key of keys.reverse()) await this.page.keyboard.up(key);
  }

  async enter() {
    await this.press('Enter');
    await this.pause();
  }

  /** Picks a native list's option by its first letters. @param {string} css @param {string} letters */
  async choose(css, letters) {
    await (await this.find(css)).focus();
    await this.page.keyboard.type(letters);
  }

  async clickAway() {
    await this.page.mouse.click(4, 400);
    await this.pause();
  }

  /** @param {any} source @param {any} destination */
  async drag(source, destination) {
    const [from, to] = [await source.clickablePoint(), await destination.clickablePoint()];
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    for (let step = 1; step <= 12; step++) {
      await this.page.mouse.move(from.x + ((to.x - from.x) * step) / 12, from.y + ((to.y - from.y) * step) / 12);
      await sleep(40);
    }
    await sleep(300);
    await this.page.mouse.up();
    await this.pause();
  }

  /** @param {string} at @param {string} css @param {Where} [where] */
  async point(at, css, where) {
    await this.ext.send('workflows.teach_point', { at });
    await (await this.hover(css, where)).click();
    await until(async () => !(await this.ext.send('workflows.teaching')).pointing, `the ${at} to be taken`, 10_000);
  }
}
