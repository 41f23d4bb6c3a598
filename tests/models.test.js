// Connecting to model servers, and what the user is told when that fails. Every server here is a mock.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, before, test } from 'node:test';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { Panel } from './panel/driver.js';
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

  test('a run goes on when its screenshots pass the limit of the server', async () => {
    await t.ext.useModel(model, { vision: true });
    await tab.page.bringToFront();
    const images = (body) => JSON.stringify(body).split('data:image/').length - 1;
    const limited = (turn) => ({ body, response }) =>
      images(body) > 1 ? reply(response, 400, { error: { message: 'At most 1 image(s) may be provided in one request.' } }) : turn;
    const look = limited({ calls: [['screenshot']] });
    model.script(look, look, limited('Seen.'), limited('Seen.'));
    assert.equal(last(await t.ext.chat(tab, 'Look twice', { fresh: true }), 'assistant').text, 'Seen.');
    assert.deepEqual(model.requests.map(images), [0, 1, 2, 1]);
  });

  test('a click may name its target in several ways, if they agree', async (context) => {
    const page = await t.open(t.site.page('<button id="a" onclick="this.append(1)">Add</button><button id="b" onclick="this.append(1)">Back</button>'));
    context.after(() => page.close());
    const ref_id = refOf(await page.call('get_accessibility_tree'), 'Add');
    await assert.rejects(page.call('click', { text: 'Add', selector: '#b', ref_id }), /exactly one way/);
    await page.call('click', { text: 'Add', selector: '#a', ref_id });
    assert.equal(await page.page.$eval('body', (body) => body.textContent), 'Add1Back');
  });

  const SMALL = { tier: null, parameters: 3e9, constrained: true };

  test('a small model can name only the refs that are on the page, and sees no other id', async (context) => {
    await t.ext.useModel(model, { ...SMALL, parameters: 8e9 });
    const page = await t.open(t.site.page('<button onclick="this.remove()">Dismiss</button><button>Keep</button>'));
    context.after(() => page.close());
    const allowed = ({ response_format: format }) => JSON.stringify(format).match(/"enum":(\["e\d[^\]]*\])/)[1];
    const click = ({ body, last: view }) => {
      const calls = body.response_format.json_schema.schema.anyOf.map(({ properties }) => properties);
      const { name, arguments: args } = calls.find((call) => call.name?.enum[0].startsWith('click'));
      const target = Object.keys(args.properties).find((key) => args.properties[key].enum?.includes(refOf(view, 'Dismiss')));
      return JSON.stringify({ name: name.enum[0], arguments: { [target]: refOf(view, 'Dismiss') } });
    };
    model.script(click, JSON.stringify({ answer: 'It is "gone".' }));
    const chat = await t.ext.chat(page, 'Press Dismiss');
    assert.deepEqual([last(chat, 'assistant').text, last(chat, 'end').outcome], ['It is "gone".', 'success']);
    const view = model.requests[0].messages.at(-1).content;
    const [dismiss, keep] = [refOf(view, 'Dismiss'), refOf(view, 'Keep')];
    assert.deepEqual(model.requests.map((body) => JSON.parse(allowed(body))), [[dismiss, keep], [keep]]);
    assert.doesNotMatch(view, /id="|tab \d|ev_/);
  });

  test('the smallest model picks a control by its name, from those that take the step', async (context) => {
    await t.ext.useModel(model, SMALL);
    const form = 'Town <input><select aria-label="Size"><option>S<option>M</select><button disabled>Pay</button><button>Keep "it"</button>';
    const page = await t.open(t.site.page(form));
    context.after(() => page.close());
    const aimed = (body) => {
      const calls = body.response_format.json_schema.schema.anyOf.filter(({ properties }) => properties.arguments?.properties.ref_id);
      return calls.map(({ properties: { name, arguments: args } }) => [name.enum[0], ...args.properties.ref_id.enum, ...(args.properties.text?.enum ?? [])]);
    };
    const fill = ({ body }) => JSON.stringify({ name: 'set_field', arguments: { ref_id: aimed(body)[0][1], text: 'York' } });
    model.script(fill, JSON.stringify({ answer: 'Done.' }));
    await t.ext.chat(page, 'Enter York');
    assert.equal(await page.page.$eval('input', (input) => input.value), 'York');
    const [first, second] = model.requests.map((body) => aimed(body).map((call) => call.join(', ').replace(/e\d+/, 'ref')));
    assert.deepEqual(first, ['set_field, Town [ref]', 'set_field, Size [ref], S, M', 'click_ax, Keep it [ref]']);
    assert.deepEqual(second, first.slice(1));
    const [opening, reminder] = model.requests.map((body) => body.messages.at(-1).content);
    assert.ok(opening.includes('Task: Enter York\nNothing has been done yet') && !opening.includes('http'), opening);
    assert.match(reminder, /<\/tool_response>\s+Task: Enter York\n/);
  });

  test("code cites a small model's answer", async (context) => {
    await t.ext.useModel(model, SMALL);
    const page = await t.open(t.site.page('<h1>Kettle</h1><p>It is blue. Delivery is <b>free</b> over £40.</p>'), { mode: 'ask' });
    context.after(() => page.close());
    model.script(JSON.stringify({ answer: 'Delivery is free over £40. It ships from Peru.' }));
    const { text } = last(await t.ext.chat(page, 'When is delivery free?'), 'assistant');
    assert.match(text, /^Delivery is free over £40\. \[E:ev_\w+ "Delivery is free over £40\."\] It ships from Peru\.$/);
    assert.doesNotMatch(JSON.stringify(model.requests[0].messages), /ev_/);
  });

  function serveOpenRouter() {
    let challenge;
    model.site.route('/auth', (request, response) => {
      const query = new URLSearchParams(request.query);
      challenge = query.get('code_challenge');
      response.writeHead(302, { location: `${query.get('callback_url')}?code=once` }).end();
    });
    model.site.route('/v1/auth/keys', (request, response) => {
      const { code, code_verifier: verifier } = JSON.parse(request.body);
      const proven = code === 'once' && createHash('sha256').update(verifier).digest('base64url') === challenge;
      reply(response, proven ? 200 : 403, proven ? { key: 'sk-or-signed-in' } : {});
    });
  }

  test("the browser's sign-in window brings back a key from OpenRouter", async () => {
    serveOpenRouter();
    const begun = await t.ext.send('models.begin_sign_in', { base_url: model.baseUrl, callback: await t.ext.api('identity.getRedirectURL') });
    const returned = await t.ext.api('identity.launchWebAuthFlow', { url: begun.url, interactive: true });
    await t.ext.send('models.test', { config: await t.ext.send('models.finish_sign_in', { sign_in: begun, returned }) });
    assert.equal(model.site.received('/v1/chat/completions').at(-1).headers.authorization, 'Bearer sk-or-signed-in');
  });

  const preloads = { skip: t.name !== 'chrome' && "Firefox's driver runs no script before an extension's page" };

  test('the form signs in with no key pasted, and a hanging Connect can be cancelled', preloads, async (context) => {
    serveOpenRouter();
    const panel = await Panel.openWithoutDiscovery(t.ext, tab);
    context.after(() => panel.page.close());
    await panel.go('models/+');
    await panel.fill('Provider', 'openrouter');
    await panel.press('Advanced');
    await panel.fill('Server address', model.baseUrl);
    await panel.press('Sign in with OpenRouter');
    await panel.waitFor('.toast', 'Signed in');

    model.script(() => {});
    await panel.press('Connect', 'section:last-of-type');
    await until(() => model.requests.length, 'the test to start');
    await panel.press('Cancel');
    await panel.gone('button[aria-busy=true]');
    await panel.press('Connect', 'section:last-of-type');
    await panel.waitFor('.toast', 'openrouter/auto answered');
    assert.equal(last(await t.ext.chat(tab, 'Hello', { fresh: true }), 'assistant').text, model.fallback);
    assert.equal(model.site.received('/v1/chat/completions').at(-1).headers.authorization, 'Bearer sk-or-signed-in');
  });

  test('the welcome page opens the panel with one click', async (context) => {
    const page = await t.ext.extensionPage('welcome.html');
    context.after(() => page.close());
    await page.bringToFront();
    const middle = () => {
      const { x, y, width, height } = document.querySelector('#open').getBoundingClientRect();
      return document.querySelector('h1').textContent === 'Welcome to Tabwright' && [x + width / 2, y + height / 2];
    };
    const point = await until(() => page.evaluate(middle), 'its words');
    const isOpen = async () => (t.name === 'chrome' ? (await t.ext.api('runtime.getContexts', { contextTypes: ['SIDE_PANEL'] })).length : t.ext.api('sidebarAction.isOpen', {}));
    assert.ok(!(await isOpen()));
    await page.mouse.click(...point);
    await until(isOpen, 'the panel to open');
    if (t.name === 'firefox') await t.ext.control.evaluate(() => globalThis.client.api.extension.getViews({ type: 'sidebar' })[0]?.close());
    else await page.evaluate(() => globalThis.chrome.extension.getViews().find((view) => view.location.pathname === '/panel.html')?.close());
  });
});
