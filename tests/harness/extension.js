import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { installClient } from './client.js';
import * as launchers from './launch.js';
import { DIST, until } from './util.js';

/** A real browser with the built extension, and a client of its background. */
export class Extension {
  /** Options: `dir` (the extension), `profile` (kept after close), `args`, `env`, `prefs` and `xpi` (Firefox), `extensions` (Chrome). */
  static async launch(name, { dir = path.join(DIST, name), profile, ...options } = {}) {
    const ext = new Extension();
    ext.name = name;
    ext.scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tabwright-test-'));
    ext.downloads = path.join(ext.scratch, 'downloads');
    fs.mkdirSync(ext.downloads);
    Object.assign(ext, await launchers[name]({ dir, profile: profile ?? ext.scratch, downloads: ext.downloads, ...options }));
    await ext.connect();
    return ext;
  }

  /** Opens `control`, the page through which tests reach the background. */
  async connect() {
    // A page of the extension that runs no code of its own.
    this.control = await this.extensionPage('shim.js');
    await this.control.evaluate(installClient);
    await this.send('build.get');
  }

  /** Opens one of the extension's pages in a tab, such as `panel.html?tab=3`. */
  async extensionPage(file) {
    const page = await this.browser.newPage();
    const url = `${this.origin}/${file}`;
    // Firefox goes there, but never tells the driver that it has.
    const going = page.goto(url, { timeout: 60_000 }).catch(() => {});
    if (this.name === 'chrome') await going;
    const arrived = () => page.evaluate(() => document.readyState === 'complete' && location.href).catch(() => false);
    await until(async () => (await arrived()) === url, `${url} to load`);
    return page;
  }

  /** Sends a command and returns its reply. A failure throws an error with a `code` and the text `CODE: message`. */
  async send(name, body = {}) {
    const result = await this.control.evaluate((...request) => globalThis.client.send(...request), name, body);
    if ('Ok' in result) return result.Ok;
    throw Object.assign(new Error(`${result.Err.code}: ${result.Err.message}`), { code: result.Err.code });
  }

  /** Calls the WebExtension API: `api('tabs.discard', id)`. */
  api(method, ...args) {
    return this.control.evaluate(
      (dotted, values) => {
        const names = dotted.split('.');
        const last = names.pop();
        return names.reduce((owner, key) => owner[key], globalThis.client.api)[last](...values);
      },
      method,
      args,
    );
  }

  /** Sets how prompts are answered: `{kind: 'deny'}`, `{grant: {kind: 'once'}}`, or null for not at all. */
  answerWith(answers) {
    return this.control.evaluate((value) => void (globalThis.client.answers = value), answers);
  }

  /** The prompts that have opened since this was last called. */
  takePrompts() {
    return this.control.evaluate(() => globalThis.client.prompts.splice(0));
  }

  takeEvents() {
    return this.control.evaluate(() => globalThis.client.events.splice(0));
  }

  /** Opens a tab as the user would. `call` runs a tool on it and returns the text; `output` returns all of it. */
  async open(url, { mode = 'act' } = {}) {
    const ids = async () => (await this.api('tabs.query', {})).map((tab) => tab.id);
    const earlier = await ids();
    const page = await this.browser.newPage();
    await page.goto(url, { timeout: 120_000 });
    const id = (await ids()).find((tab) => !earlier.includes(tab));
    const tab = { id, page, mode, session: randomUUID() };
    tab.output = (tool, args = {}) => this.send('tools.call', { session: tab.session, tab: id, mode: tab.mode, tool, args });
    tab.call = async (tool, args) => (await tab.output(tool, args)).text;
    tab.close = async () => {
      await this.send('tools.end', { session: tab.session });
      await this.api('tabs.remove', id).catch(() => {});
    };
    return tab;
  }

  /** Makes a scripted `Model` the active one. */
  useModel(model, config = {}) {
    const scripted = { provider: 'custom', base_url: model.baseUrl, model: 'scripted', tier: 'full', context_tokens: 128_000 };
    return this.send('models.save', { config: { ...scripted, native_tools: true, ...config }, key: null });
  }

  /** Sends a message in the tab's conversation, and returns the conversation once its run has ended. */
  async chat(tab, text, { mode = tab.mode, context = [], fresh = false } = {}) {
    const { id: conversation, entries } = await this.send('chat.open', { tab: tab.id, fresh });
    await this.send('chat.mode', { conversation, mode });
    await this.send('chat.send', { conversation, text, context });
    return until(
      async () => {
        const now = await this.send('chat.get', { conversation });
        return now.entries.slice(entries.length).some((entry) => entry.kind === 'end') && now;
      },
      'the run to end',
      180_000,
    );
  }

  /** Hands the background a browser event where its loader would. No driver can reach the browser's own menus and keys. */
  dispatch(name, ...args) {
    return this.inBackground((scope, ...event) => scope.tabwrightLoader.forward(...event), name, ...args);
  }

  /** Runs `action(scope, ...args)`, where `scope` is the background's global object. */
  async inBackground(action, ...args) {
    const call = (scope) => `void (${action})(${scope}, ...${JSON.stringify(args)})`;
    if (this.name === 'firefox') return this.control.evaluate(call('browser.extension.getBackgroundPage()'));
    // The driver's own list of targets can lose a worker that has been stopped and started.
    await this.send('build.get');
    const devtools = await this.browser.target().createCDPSession();
    const { targetInfos } = await devtools.send('Target.getTargets');
    const found = targetInfos.find(({ type, url }) => type === 'service_worker' && url.startsWith(this.origin));
    const worker = await devtools.connection().createSession(found);
    const { exceptionDetails } = await worker.send('Runtime.evaluate', { expression: call('globalThis') });
    await Promise.all([worker.detach(), devtools.detach()]);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  }

  /** Stops Chrome's service worker, as the browser does when it pleases. */
  async killWorker() {
    const devtools = await this.control.createCDPSession();
    await devtools.send('ServiceWorker.enable');
    await devtools.send('ServiceWorker.stopAllWorkers');
    await devtools.detach();
  }

  async close() {
    await this.browser.close();
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
