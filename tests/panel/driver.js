// Works the panel as a user would: by what it shows.
import { until } from '../harness/index.js';

/** Runs in the panel. */
function findControl(root, start, scope) {
  const controls = (root.querySelector('dialog[open]') ?? root.querySelector(scope))?.querySelectorAll('button, summary, [role=link]');
  const named = [...(controls ?? [])].filter((control) => (control.ariaLabel ?? control.textContent).trim().startsWith(start));
  return named.find((each) => (each.ariaLabel ?? each.textContent).trim() === start) ?? named[0];
}

export class Panel {
  /** The panel in a tab of its own, pinned to `tab`. */
  static async open(ext, tab, route = '') {
    const panel = new Panel(await ext.extensionPage(`panel.html?tab=${tab.id}${route && `#${route}`}`));
    await panel.waitFor('header');
    return panel;
  }

  /** As `open`, in Chrome, but its search for local model servers is never sent: their ports are not the test's own. */
  static async openWithoutDiscovery(ext, tab) {
    const page = await ext.browser.newPage();
    await page.evaluateOnNewDocument(() => {
      const connect = globalThis.chrome.runtime.connect;
      globalThis.chrome.runtime.connect = (options) => {
        const port = connect(options);
        const postMessage = (text) => JSON.parse(text).name !== 'models.discover' && port.postMessage(text);
        return { postMessage, onMessage: port.onMessage, onDisconnect: port.onDisconnect };
      };
    });
    await page.goto(`${ext.origin}/panel.html?tab=${tab.id}`);
    const panel = new Panel(page);
    await panel.waitFor('header');
    return panel;
  }

  /** The browser's real side panel. It opens only from a gesture, so this clicks a page that asks for it. */
  static async openBeside(ext) {
    await ext.control.bringToFront();
    await ext.control.evaluate(async () => {
      const { api } = globalThis.client;
      const { id: windowId } = await api.windows.getCurrent();
      document.documentElement.onclick = () => (api.sidePanel ? api.sidePanel.open({ windowId }) : api.sidebarAction.open());
    });
    await ext.control.mouse.click(20, 20);
    if (ext.name === 'firefox') return new Sidebar(ext.control);
    const target = await ext.browser.waitForTarget((found) => found.url().endsWith('/panel.html'));
    return new Panel(await target.asPage());
  }

  constructor(page) {
    this.page = page;
  }

  /** Runs `action(document, ...args)` in the panel. */
  run(action, ...args) {
    return this.page.evaluate(`(${action})(document, ...${JSON.stringify(args)})`);
  }

  texts(selector) {
    return this.run((root, wanted) => [...root.querySelectorAll(wanted)].map((element) => element.textContent.trim()), selector);
  }

  /** The text of the first element that matches `selector` and holds `pattern`, once there is one. */
  async waitFor(selector, pattern = '') {
    const matches = (text) => (pattern instanceof RegExp ? pattern.test(text) : text.includes(pattern));
    try {
      return (await until(async () => ((found) => found.length > 0 && found)((await this.texts(selector)).filter(matches))))[0];
    } catch {
      throw new Error(`no ${selector} with "${pattern}" in the panel:\n${await this.run((root) => root.body.innerText)}`);
    }
  }

  gone(selector) {
    return until(async () => (await this.texts(selector)).length === 0, `${selector} to go`);
  }

  /** Presses the control whose name starts with `name`. An open dialog hides all others. */
  press(name, within = 'body') {
    const press = `(root, ...args) => { const control = (${findControl})(root, ...args); control?.click(); return Boolean(control); }`;
    return until(() => this.run(press, name, within), `a control named "${name}"`);
  }

  /** As `press`, with the real mouse. */
  click(name, within = 'body') {
    return this.#clickOn(findControl, [name, within], `a control named "${name}"`);
  }

  /** Clicks the element that `find(document, ...args)` gives, once there is one. */
  async #clickOn(find, args, what) {
    const place = `(...args) => { const found = (${find})(...args); found?.scrollIntoView({ block: 'nearest' }); return found?.getBoundingClientRect().toJSON(); }`;
    // The panel may still be laying itself out.
    let last;
    const isStill = async () => {
      const [before, now] = [last, (last = await this.run(place, ...args))];
      return now && JSON.stringify(before) === JSON.stringify(now);
    };
    await until(isStill, what);
    await this.page.mouse.click(last.x + last.width / 2, last.y + last.height / 2);
  }

  /** Replaces the text of the field whose label starts with `label`, key by key, and leaves it. */
  async typeInto(label, text) {
    const find = (root, name) => {
      const labels = (root.querySelector('dialog[open]') ?? root).querySelectorAll('label');
      return [...labels].find((each) => each.textContent.startsWith(name))?.control;
    };
    await this.#clickOn(find, [label], `a field labelled "${label}"`);
    await this.run((root) => root.activeElement.select());
    await this.page.keyboard.press('Backspace');
    await this.page.keyboard.type(text);
    await this.page.keyboard.press('Tab');
  }

  /** Sets the field with this label, and leaves it. */
  fill(label, value) {
    const set = (root, name, text) => {
      const labels = (root.querySelector('dialog[open]') ?? root).querySelectorAll('label');
      const field = [...labels].find((each) => each.textContent === name)?.control;
      if (!field) return false;
      field.value = text;
      for (const type of ['input', 'change']) field.dispatchEvent(new root.defaultView.Event(type, { bubbles: true }));
      return true;
    };
    return until(() => this.run(set, label, value), `a field labelled "${label}"`);
  }

  async type(text) {
    await this.waitFor('.welcome, .entry');
    await this.page.focus('#message');
    await this.page.keyboard.type(text);
  }

  async say(text) {
    await this.type(text);
    await this.page.keyboard.press('Enter');
  }

  draft() {
    return this.run((root) => root.querySelector('#message').value);
  }

  async switchTo(mode) {
    await this.waitFor('.welcome, .entry');
    await this.press(mode, '.segments');
    await this.waitFor('.segments [aria-pressed=true]', mode);
  }

  go(route) {
    return this.run((root, hash) => void (root.location.hash = hash), route);
  }

  /** Gives a file to the first file input, as its picker would. */
  choose(name, content, type = 'text/plain') {
    const give = (root, ...file) => {
      const input = (root.querySelector('dialog[open]') ?? root).querySelector('input[type=file]');
      if (!input) return false;
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(file[1])], file[0], { type: file[2] }));
      input.files = transfer.files;
      return input.dispatchEvent(new Event('change', { bubbles: true }));
    };
    return until(() => this.run(give, name, [...Buffer.from(content)], type), 'a file input');
  }

  /** The `{name, text}` of the file that `action` makes the panel save. */
  async saved(action) {
    await this.page.evaluate(() => {
      globalThis.savedFile = null;
      HTMLAnchorElement.prototype.click = async function keep() {
        const bytes = await (await fetch(this.href)).arrayBuffer();
        globalThis.savedFile = { name: this.download, text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) };
      };
    });
    await action();
    return until(() => this.page.evaluate(() => globalThis.savedFile), 'a file to be saved');
  }

  close() {
    return this.page.close();
  }
}

/** Firefox's driver cannot reach the sidebar, so this works it through another page of the extension. */
class Sidebar extends Panel {
  run(action, ...args) {
    const root = "(browser.extension.getViews({ type: 'sidebar' })[0]?.document ?? new Document())";
    return this.page.evaluate(`(${action})(${root}, ...${JSON.stringify(args)})`);
  }

  click(name, within) {
    return this.press(name, within);
  }

  async say(text) {
    await this.waitFor('.welcome, .entry');
    await this.run((root, typed) => {
      const [box, view] = [root.querySelector('#message'), root.defaultView];
      box.value = typed;
      box.dispatchEvent(new view.Event('input', { bubbles: true }));
      box.dispatchEvent(new view.KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
    }, text);
  }

  async close() {}
}
