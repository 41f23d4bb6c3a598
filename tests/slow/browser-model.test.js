// The browser's own model. Chromium has none, so a stub stands in for its Prompt API: this proves only our side of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BROWSERS, Extension, Site } from '../harness/index.js';
import { Panel } from '../panel/driver.js';

/** The two scopes share the state of the download, and the log, through the extension's storage. */
function stub(scope) {
  const { session } = scope.chrome.storage;
  scope.LanguageModel = {
    availability: async () => ((await session.get('fetched')).fetched ? 'available' : 'downloadable'),
    async create({ monitor, initialPrompts }) {
      if ((await this.availability()) !== 'available' && !scope.navigator.userActivation?.isActive) throw new DOMException('Requires a user gesture.', 'NotAllowedError');
      monitor?.(new EventTarget());
      await session.set({ fetched: true });
      return {
        promptStreaming(prompt) {
          void session.set({ asked: [...initialPrompts, ...prompt] });
          return new ReadableStream({ start: (out) => (['A kettle', ' costs', ' £40.'].forEach((text) => out.enqueue(text)), out.close()) });
        },
        destroy() {},
      };
    },
  };
}

test("the browser's own model is offered first, fetched by a click, and cited", { skip: !BROWSERS.includes('chrome') }, async (context) => {
  const [ext, site] = await Promise.all([Extension.launch('chrome'), Site.start()]);
  context.after(() => Promise.all([ext.close(), site.close()]));
  assert.equal((await ext.send('built_in.get')).browser_model, 'unavailable');
  await ext.inBackground(stub);
  const tab = await ext.open(site.page('<p>We sell pots. A kettle costs £40.</p>'), { mode: 'ask' });
  const panel = await Panel.openWithoutDiscovery(ext, tab);
  await panel.page.evaluate(`(${stub})(globalThis)`);
  await panel.waitFor('li', 'The browser first downloads it');
  await panel.click('Use this model');
  await panel.waitFor('#message');
  await panel.say('What does a kettle cost?');
  await panel.waitFor('.entry .citation.good');
  const { asked } = await ext.api('storage.session.get', 'asked');
  assert.deepEqual(asked.map(({ role }) => role), ['system', 'user']);
  assert.match(asked[1].content, /A kettle costs £40\.[^]*What does a kettle cost\?$/);
});

test('Firefox says that it has no built-in model', { skip: !BROWSERS.includes('firefox') }, async (context) => {
  const [ext, site] = await Promise.all([Extension.launch('firefox'), Site.start()]);
  context.after(() => Promise.all([ext.close(), site.close()]));
  await ext.send('models.save', { config: { provider: 'builtin', id: 'builtin' } });
  const tab = await ext.open(site.page('<p>Kettles</p>'), { mode: 'ask' });
  const { entries } = await ext.chat(tab, 'What is sold?');
  assert.match(entries.find((entry) => entry.error).error.message, /cannot run the built-in model/);
  await (await Panel.open(ext, tab, 'models/builtin')).waitFor('.note', 'use a local server such as Ollama');
});
