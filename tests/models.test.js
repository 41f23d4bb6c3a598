// Connecting to model servers, and what the user is told when that fails. Every server here is a mock.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { all, last } from './runs/util.js';

const failure = (chat) => last(chat, 'notice').error.message;

function reply(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(body === undefined ? undefined : JSON.stringify(body));
}

/** Answers as Ollama does with its default settings: 403 to any origin but its own computer's. */
function serveOllama(site, prefix, { refuses = (origin) => origin?.includes('-extension://') } = {}) {
  const guarded = (body) => (request, response) => (refuses(request.headers.origin) ? reply(response, 403) : reply(response, 200, body));
  site.route(`${prefix}/api/tags`, (_, response) => reply(response, 200, { models: [{ name: 'tiny' }] }));
  site.route(`${prefix}/api/show`, guarded({ capabilities: ['tools'], model_info: { 'general.architecture': 'a', 'a.context_length': 8192 } }));
  site.route(`${prefix}/api/chat`, guarded({ message: { content: 'Hello from Ollama' }, done: true }));
  return { provider: 'ollama', base_url: site.url(prefix), model: 'tiny' };
}

inBrowsers((t) => {
  let model, tab;
  before(async () => {
    model = await Model.start();
    tab = await t.open(t.site.page('<h1>Kettle</h1><button onclick="this.textContent=\'Pressed\'">Press</button>'));
  });
  after(() => model.close());

  test('Ollama works without OLLAMA_ORIGINS, for three turns and after a restart of the worker', async () => {
    const config = await t.ext.send('models.test', { config: serveOllama(model.site, '/stock') });
    assert.deepEqual([config.context_tokens, config.vision, config.native_tools], [8192, false, true]);
    await t.ext.send('models.save', { config });
    for (const turn of [1, 2, 3, 4]) {
      if (turn === 4 && t.name === 'chrome') await t.ext.killWorker();
      await until(() => t.ext.send('build.get').catch(() => false), 'the worker to start');
      assert.equal(last(await t.ext.chat(tab, `Turn ${turn}`, { fresh: true }), 'assistant').text, 'Hello from Ollama');
    }
  });

  test('pages, and other requests of the extension, keep their origin', async () => {
    const sent = () => model.site.requests.at(-1).headers.origin;
    const post = (url) => fetch(url, { method: 'POST' }).then(() => {}, () => {});
    await tab.page.evaluate(post, model.site.url('/stock/api/chat'));
    assert.equal(sent(), new URL(tab.page.url()).origin);
    await t.ext.control.evaluate(post, model.site.url('/stock/api/delete'));
    assert.match(sent(), /-extension:\/\//);
  });

  test('a server that lists its models but refuses a chat fails the test, with the remedy', t.chromeSuffices, async () => {
    const config = serveOllama(model.site, '/strict', { refuses: () => true });
    assert.deepEqual(await t.ext.send('models.list', { config }), ['tiny']);
    await assert.rejects(t.ext.send('models.test', { config }), /OLLAMA_ORIGINS/);
  });

  test('a base URL without /v1 gives an error that names it', t.chromeSuffices, async () => {
    model.site.route('/chat/completions', (_, response) => reply(response, 200, { error: 'Unexpected endpoint or method.' }));
    const config = { provider: 'custom', base_url: model.site.url(''), model: 'scripted' };
    await assert.rejects(t.ext.send('models.test', { config }), ({ message }) => message.includes(model.site.url('/chat/completions')) && message.includes(model.baseUrl));
  });

  test('a wrong key and a server that is down each give the cause, and the conversation is kept', async () => {
    const gone = await Model.start();
    await t.ext.useModel(gone);
    await gone.close();
    assert.match(failure(await t.ext.chat(tab, 'First', { fresh: true })), /cannot be reached\. Start the server/);

    await t.ext.send('models.save', { config: await t.ext.useModel(model), key: 'sk-wrong-key' });
    model.script(({ response }) => reply(response, 401, { error: { message: 'Bad key sk-wrong-key' } }), 'Fine');
    const refused = await t.ext.chat(tab, 'Second');
    assert.match(failure(refused), /did not accept the API key: "Bad key \[key\]"\. Check the key/);
    assert.equal(last(await t.ext.chat(tab, 'Third'), 'assistant').text, 'Fine');
    assert.match(JSON.stringify(model.requests.at(-1)), /First.*Second.*Third/);
  });

  test('a call in a fence after a sentence is run', t.chromeSuffices, async () => {
    await t.ext.useModel(model);
    const fenced = (view) => JSON.stringify({ name: 'click_ax', arguments: { ref_id: refOf(view, 'Press') } });
    model.script(({ last: view }) => `I will press it.\n\`\`\`json\n${fenced(view)}\n\`\`\``, 'Pressed it.');
    const chat = await t.ext.chat(tab, 'Press it', { fresh: true });
    assert.deepEqual(all(chat, 'assistant').map(({ text }) => text), ['I will press it.', 'Pressed it.']);
    assert.equal(await tab.page.$eval('button', (button) => button.textContent), 'Pressed');
  });

  test('a key does not follow a redirect', async () => {
    model.site.route('/moved/chat/completions', (_, response) => response.writeHead(307, { location: t.site.url('/elsewhere') }).end());
    await assert.rejects(t.ext.send('models.test', { config: { base_url: model.site.url('/moved'), model: 'm' }, key: 'sk-private-key' }), /no model server/);
    assert.ok(!JSON.stringify(t.site.requests.map((request) => request.headers)).includes('sk-private-key'));
  });

  test("Anthropic's format carries a tool call and its signed thinking", t.chromeSuffices, async () => {
    const bodies = [];
    model.site.route('/v1/messages', (request, response) => {
      const first = bodies.push(JSON.parse(request.body)) === 1;
      const block = (content_block) => ({ type: 'content_block_start', content_block });
      const delta = (delta) => ({ type: 'content_block_delta', delta });
      const call = [
        block({ type: 'thinking', thinking: '' }),
        delta({ type: 'signature_delta', signature: 'signed' }),
        block({ type: 'tool_use', id: 'toolu_1', name: 'scratchpad_write' }),
        delta({ type: 'input_json_delta', partial_json: '{"text":"a note"}' }),
      ];
      const events = [
        { type: 'message_start', message: { usage: { input_tokens: 10, cache_read_input_tokens: 90 } } },
        ...(first ? call : [block({ type: 'text', text: '' }), delta({ type: 'text_delta', text: 'Noted it' })]),
        { type: 'message_delta', delta: { stop_reason: first ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 5 } },
      ];
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    });
    await t.ext.send('models.save', { config: { provider: 'anthropic', base_url: model.baseUrl, model: 'claude-opus-5-5' }, key: 'sk-ant-test-key' });
    const chat = await t.ext.chat(tab, 'Take a note', { fresh: true });
    assert.deepEqual([last(chat, 'step').status, last(chat, 'assistant').text, last(chat, 'end').usage.cached_tokens], ['ok', 'Noted it', 180]);
    assert.equal(bodies[1].messages[1].content[0].signature, 'signed');
    assert.equal(model.site.requests.at(-1).headers['x-api-key'], 'sk-ant-test-key');
  });
});
