// The built extension against real llama.cpp and Ollama servers. Their model has 135 million parameters: it proves
// the wire, and can do no task that is not dictated to it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { corpus, inBrowsers, refOf, until } from '../harness/index.js';
import { all, begin, last } from '../runs/util.js';
import { llama, ollama } from './servers.js';

const SLOW_MS = 800_000;
const pages = corpus('pages');

inBrowsers((t) => {
  const chromeOnly = t.name !== 'chrome' && 'the wire is the same in both browsers';

  async function connect(provider, base_url, changes = {}) {
    const config = await t.ext.send('models.test', { config: { provider, base_url } });
    await t.ext.send('models.save', { config: { ...config, ...changes } });
    await t.ext.send('settings.update', { patch: { max_steps: 1, traces: true } });
    return config;
  }

  /** Such a model may never finish, so it is stopped once it has said something. */
  async function firstWords(run) {
    const chat = await run.when((now) => last(now, 'assistant')?.text.length > 10 || last(now, 'end'), 'a reply', SLOW_MS);
    await run.control('stop');
    assert.ok(last(chat, 'assistant')?.text, JSON.stringify(chat.entries));
    return last(chat, 'assistant').text;
  }

  test('llama.cpp streams a reply about a real page', { skip: chromeOnly || pages.skip }, async (context) => {
    const config = await connect('llamacpp', await llama(context), { constrained: false });
    assert.deepEqual([config.context_tokens, config.vision, config.native_tools], [8192, false, true]);
    const tab = await t.open(t.site.page(fs.readFileSync(path.join(pages.dir, 'mozilla-1.html'), 'utf8')), { mode: 'ask' });
    await t.ext.takeEvents();
    const chat = await (await begin(t.ext, tab, 'What is this page about?')).ended(SLOW_MS);
    const deltas = (await t.ext.takeEvents()).filter((event) => event.type === 'delta');
    context.diagnostic(JSON.stringify([last(chat, 'assistant')?.text, last(chat, 'end').usage]));
    assert.ok(deltas.length > 1, JSON.stringify(chat.entries));
    assert.equal(deltas.map((delta) => delta.text).join('').trim(), last(chat, 'assistant').text.replace(/ \[E:ev_.*?"\]/g, ''));
  });

  test('llama.cpp makes a dictated click, which takes effect', { skip: chromeOnly }, async (context) => {
    await connect('llamacpp', await llama(context), { constrained: false });
    const tab = await t.open(t.site.page('<button onclick="this.textContent = \'Pressed\'">Press</button>'));
    const ref = refOf(await tab.call('get_accessibility_tree'), 'Press');
    const task = `Make this tool call: {"name": "click_ax", "arguments": {"ref_id": "${ref}"}}`;
    const chat = await (await begin(t.ext, tab, task)).ended(SLOW_MS);
    assert.deepEqual(all(chat, 'step').map((step) => [step.tool, step.status]), [['click_ax', 'ok']], JSON.stringify(chat.entries));
    assert.equal(await tab.page.$eval('button', (button) => button.textContent), 'Pressed');
  });

  for (const [provider, start] of [['llamacpp', llama], ['ollama', ollama]]) {
    test(`${provider} holds a small model to a valid call or an answer`, { skip: chromeOnly }, async (context) => {
      await connect(provider, await start(context), { max_output: 64 });
      const tab = await t.open(t.site.page('<button>Press</button>'));
      const run = await begin(t.ext, tab, 'Press the button');
      await run.ended(SLOW_MS);
      const [{ id }] = await t.ext.send('traces.list', { conversation: run.conversation });
      const { events } = await t.ext.send('traces.get', { id });
      const { text, data } = events.find((event) => event.kind === 'response');
      context.diagnostic(JSON.stringify({ text, ...data }));
      assert.deepEqual(events.filter((event) => event.kind === 'error'), []);
      const isCall = data.calls.length === 1 && !data.calls[0].fault;
      const isCutCall = data.finish === 'broken_call' && data.tokens.output >= 48;
      assert.ok(isCall || isCutCall || (text && !text.startsWith('{')), text);
    });
  }

  test('Ollama, which refuses extensions by default, is connected and answers', async (context) => {
    const url = await ollama(context);
    assert.equal((await fetch(`${url}/api/chat`, { method: 'POST', headers: { origin: t.ext.origin } })).status, 403);
    const config = await connect('ollama', url, { constrained: false });
    assert.deepEqual([config.model, config.context_tokens, config.vision], ['smol:latest', 8192, false]);
    const tab = await t.open(t.site.page('<p>Paris is in France.</p>'), { mode: 'ask' });
    context.diagnostic(await firstWords(await begin(t.ext, tab, 'Where is Paris?')));
    assert.equal((await (await fetch(`${url}/api/ps`)).json()).models[0].context_length, 8192);
  });

  test('Ollama refuses an overflow rather than cut it in silence, and the request is shortened', { skip: chromeOnly }, async (context) => {
    await connect('ollama', await ollama(context), { context_tokens: 4096, constrained: false });
    // This model spends far more tokens on such text than the extension guesses.
    const tab = await t.open(t.site.page(`<p>${'ᚠᚢᚦᚨᚱᚲ'.repeat(230)}</p><p>Paris is in France.</p>`), { mode: 'ask' });
    const run = await begin(t.ext, tab, 'Where is Paris?');
    await firstWords(run);
    const [{ id }] = await until(async () => {
      const traces = await t.ext.send('traces.list', { conversation: run.conversation });
      return traces[0]?.ended && traces;
    });
    const { events } = await t.ext.send('traces.get', { id });
    assert.match(events.find((event) => event.kind === 'error')?.text ?? 'no refusal', /does not fit the context/);
  });
}, { timeout: 3_600_000 });
