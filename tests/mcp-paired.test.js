// MCP clients on the user's own browser, paired as in the panel.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { after, before, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { Home, homeFor } from './harness/bridge.js';
import { pdf, pdfText, serve } from './harness/files.js';
import { COUNTER, orderForm, placeOrder, tabOf } from './harness/forms.js';
import { inBrowsers, refOf, until } from './harness/index.js';
import { talk } from './harness/relay.js';

inBrowsers((t) => {
  const status = () => t.ext.send('bridge.status');
  const reaches = (kind) => until(async () => (await status()).state.kind === kind, `the link to be ${kind}`);
  const chromeOnly = { skip: t.name !== 'chrome' && 'only Chrome stops its worker' };
  let home, client;

  before(async () => {
    home = await Home.create();
    assert.equal((await home.pair(t.ext)).name, t.name);
    home.file('uploads/note.txt', 'hello');
    client = await home.mcp(['--allow-js', '--upload-root', home.file('uploads')], 'main client');
  });
  after(() => home.close());

  async function counter(caller = client) {
    const view = await caller.call('browser_new_tab', { url: t.site.page(COUNTER) });
    return { tab: tabOf(view), ref: refOf(view, 'Add') };
  }

  test('the official client fills and sends a form, in a labelled group and out of focus', async () => {
    const active = async () => (await t.ext.api('tabs.query', { active: true })).map((tab) => tab.id);
    const before = await active();
    await placeOrder(client.call, orderForm(t.site));
    const prompts = await t.ext.takePrompts();
    assert.deepEqual(prompts.filter(({ question }) => question.kind === 'commit').map(({ asker }) => asker), ['main client']);

    const [{ name, tabs }] = (await status()).clients;
    await client.call('browser_switch_tab', { tab: tabs[0] });
    const { groupId } = await t.ext.api('tabs.get', tabs[0]);
    assert.deepEqual([name, (await t.ext.api('tabGroups.get', groupId)).title], ['main client', 'main client']);
    assert.deepEqual(await active(), before);
    assert.equal((await home.run(['doctor'])).status, 0);
  });

  test("a tab that a client's link opens is the client's, and leaves the user's in front", async () => {
    const user = await t.open(t.site.page('Reading'));
    const view = await client.call('browser_new_tab', { url: t.site.page(`<a target="_blank" href="${t.site.page('Terms')}">Terms</a>`) });
    const opened = tabOf(await client.call('browser_click', { ref: refOf(view, 'Terms') }));
    await until(async () => (await t.ext.api('tabs.get', user.id)).active, "the user's tab to be in front");
    await client.call('browser_close_tab', { tab: opened });
    assert.equal(tabOf(await client.call('browser_snapshot')), tabOf(view));
    await user.close();
  });

  test("the user's tab is read-only until it is shared, and never closed", async () => {
    const user = await t.open(t.site.page(COUNTER));
    const guest = await home.mcp([], 'guest');
    const ref = refOf(await guest.call('browser_snapshot'), 'Add');
    await assert.rejects(guest.call('browser_click', { ref }), /^Error: TARGET_DENIED: /);
    await assert.rejects(guest.call('browser_navigate', { url: 'reload', tab: user.id }), /TARGET_DENIED/);

    await t.ext.send('bridge.share_tab', { tab: user.id, shared: true });
    assert.match(await guest.call('browser_click', { ref, tab: user.id }), /Count 1/);
    await assert.rejects(guest.call('browser_close_tab', { tab: user.id }), /TARGET_DENIED/);
    await t.ext.send('bridge.share_tab', { tab: user.id, shared: false });
    await assert.rejects(guest.call('browser_click', { ref }), /TARGET_DENIED/);

    const own = tabOf(await guest.call('browser_navigate', { url: t.site.page('Mine') }));
    assert.notEqual(own, user.id);
    await guest.close();
    await until(async () => (await status()).clients.every(({ name }) => name !== 'guest'));
    await t.ext.api('tabs.get', own);
    assert.equal(await user.page.evaluate(() => globalThis.count), 1);
    await user.close();
  });

  test('two clients keep to their own tabs, and one can reconnect', t.chromeSuffices, async () => {
    const other = await home.mcp([], 'other');
    const [mine, theirs] = await Promise.all([counter(), counter(other)]);
    await assert.rejects(other.call('browser_click', mine), /TARGET_DENIED/);
    assert.match(await other.call('browser_click', { ref: theirs.ref }), /Count 1/);
    await other.close();
    const again = await home.mcp([], 'other');
    assert.match(await again.call('browser_click', await counter(again)), /Count 1/);
    assert.match(await client.call('browser_click', { ref: mine.ref }), /Count 1/);
    await again.close();
  });

  test('interleaved flows on one connection keep their tabs, and calls on one tab take turns', t.chromeSuffices, async () => {
    const flows = [await counter(), await counter()];
    const results = await Promise.all([0, 1, 0, 1, 0].map((flow) => client.call('browser_click', flows[flow])));
    assert.deepEqual(results.map((text) => text.match(/Count (\d)/g).at(-1)), [1, 1, 2, 2, 3].map((count) => `Count ${count}`));
    await assert.rejects(client.call('browser_close_tab', { tabId: flows[1].tab }), /INVALID_ARGUMENT: .*tabId/);
    await client.call('browser_close_tab', { tab: flows[0].tab });
    assert.equal(tabOf(await client.call('browser_snapshot')), flows[1].tab);
    await assert.rejects(client.call('browser_snapshot', { tab: flows[0].tab }), /NOT_FOUND/);
  });

  test('a connection cut during a click is OUTCOME_UNKNOWN, and the click is not repeated', async () => {
    let held;
    t.site.route('/hold', (_, response) => {
      process.kill(home.bridge.pid, 'SIGKILL');
      held = response;
    });
    const html = `<button onclick="const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); out.textContent = 'Went'">Go</button><p id="out">`;
    const view = await client.call('browser_new_tab', { url: t.site.page(html) });
    await assert.rejects(client.call('browser_click', { ref: refOf(view, 'Go') }), /^Error: OUTCOME_UNKNOWN: /);
    held.end();
    await client.call('browser_wait', { text: 'Went' });
    assert.equal(tabOf(await client.call('browser_snapshot')), tabOf(view));
    assert.equal(t.site.received('/hold').length, 1);
  });

  test('a restarted worker reconnects, and the client keeps its tab and its grant', chromeOnly, async () => {
    const { tab, ref } = await counter();
    await client.call('browser_click', { ref });
    await t.ext.takePrompts();
    await t.ext.killWorker();
    await until(() => status().then(({ state }) => state.kind === 'connected', () => false));
    assert.equal(tabOf(await client.call('browser_snapshot')), tab);
    assert.match(await client.call('browser_click', { ref }), /Count 2/);
    assert.deepEqual(await t.ext.takePrompts(), []);
  });

  test('a prompt closes when its caller gives up', t.chromeSuffices, async (test) => {
    await t.ext.answerWith(null);
    test.after(() => t.ext.answerWith({ kind: 'once' }));
    const stop = new AbortController();
    const url = t.site.page('Never', { path: '/never', host: 'never.localhost' });
    const call = assert.rejects(client.call('browser_new_tab', { url }, { signal: stop.signal }));
    await until(async () => (await t.ext.send('prompts.list')).length === 1);
    stop.abort();
    await call;
    await until(async () => (await t.ext.send('prompts.list')).length === 0);
    assert.deepEqual(t.site.received('/never'), []);
  });

  test('a question outlasts its call, which is taken up and acts once', async (test) => {
    await t.ext.answerWith(null);
    test.after(() => t.ext.answerWith({ kind: 'once' }));
    const hasty = await home.mcp(['--patience', '1'], 'hasty');
    const url = t.site.page('Later', { path: '/later', host: 'later.localhost' });
    const attempt = () => hasty.call('browser_new_tab', { url }).catch((error) => error.message);
    await until(async () => /^PENDING: .*access to later.localhost/.test(await attempt()), 'the question');
    const [{ id }, ...others] = await t.ext.send('prompts.list');
    await t.ext.send('prompts.answer', { id, answer: { kind: 'once' } });
    await until(async () => /Later/.test(await attempt()), 'the result');
    assert.deepEqual([others, t.site.received('/later').length], [[], 1]);
    await hasty.close();
  });

  test('with localhost allowed for good, a new session is asked nothing, and close takes its tabs', async (test) => {
    const permission = { kind: 'localhost_for_clients' };
    await t.ext.send('permissions.add', { permission });
    test.after(() => t.ext.send('permissions.revoke', { permission }));
    await t.ext.takePrompts();
    const { out, err } = await home.run(['open', t.site.page(COUNTER, { host: 'app.localhost' }), '--session', 'mine']);
    assert.match(out, /Count 0/, err);
    assert.deepEqual(await t.ext.takePrompts(), []);
    assert.equal((await home.run(['close', '--session', 'mine'])).status, 0);
    await assert.rejects(t.ext.api('tabs.get', tabOf(out)));
  });

  test('the console and the requests of a page are read without script', async () => {
    t.site.route('/api/broken', (_, response) => response.writeHead(500, { 'content-type': 'text/plain' }).end('No stock'));
    const html = `<button onclick="console.log('Asking'); fetch('/api/broken').then((reply) => reply.text()).then(() => missing())">Ask</button>`;
    const view = await client.call('browser_new_tab', { url: t.site.page(html) });
    await client.call('browser_network');
    await client.call('browser_click', { ref: refOf(view, 'Ask') });
    await until(async () => /missing is not defined/.test(await client.call('browser_console')), 'the error');
    assert.match(await client.call('browser_console'), /Asking/);
    assert.doesNotMatch(await client.call('browser_console', { errors_only: true }), /Asking/);
    assert.match(await client.call('browser_network', { url: '/api/', details: true }), /GET .*\/api\/broken → 500[^]*No stock/);
  });

  test('a tab becomes a dark phone, stays one after a restart of the worker, and goes back', async () => {
    const says = `out.textContent = [screen.width, devicePixelRatio, matchMedia('(prefers-color-scheme: dark)').matches, matchMedia('(pointer: coarse)').matches].join(' ')`;
    const html = `<meta name="viewport" content="width=device-width"><button style="margin: 200px" onclick="${says}">Say</button><p id="out">`;
    const ref = refOf(await client.call('browser_new_tab', { url: t.site.page(html, { path: '/phone' }) }), 'Say');
    const emulate = (args) => client.call('browser_emulate', args);
    if (t.name === 'firefox') return assert.rejects(emulate({ device: 'phone' }), /UNSUPPORTED/);
    await emulate({ color_scheme: 'dark' });
    assert.match(await emulate({ device: 'tablet', width: 600 }), /viewport is 600×1180/);
    await t.ext.killWorker();
    await until(() => status().then(({ state }) => state.kind === 'connected', () => false));
    assert.match(await client.call('browser_click', { ref }), /600 2 true true/);
    const again = refOf(await client.call('browser_navigate', { url: 'reload' }).then(() => client.call('browser_snapshot')), 'Say');
    assert.match(t.site.received('/phone').at(-1).headers['user-agent'], /Android.*Mobile/);
    assert.match(await emulate({ device: 'off' }), /Emulating nothing/);
    assert.match(await client.call('browser_click', { ref: again }), / 1 false false/);
  });

  test('the other tools reach the page', async () => {
    const html = `<button onmouseover="out.textContent = 'Hovered'">Tip</button>
      <input aria-label="Word" onkeydown="if (event.key === 'Escape') out.textContent = 'Escaped'">
      <input type="file" aria-label="File" onchange="this.files[0].text().then((text) => (out.textContent = 'Got ' + text))">
      <div draggable="true" role="button">Card</div>
      <div role="button" ondragover="event.preventDefault()" ondrop="out.textContent = 'Dropped'">Bin</div>
      <p id="out"></p><div style="height: 3000px"></div>`;
    const view = await client.call('browser_new_tab', { url: t.site.page(html) });
    const ref = (name) => refOf(view, name);
    assert.match(await client.call('browser_find_in_snapshot', { query: 'Tip' }), new RegExp(ref('Tip')));
    assert.match(await client.call('browser_hover', { ref: ref('Tip') }), /Hovered/);
    await client.call('browser_fill', { ref: ref('Word'), value: 'x' });
    assert.match(await client.call('browser_press_key', { key: 'Escape' }), /Escaped/);
    assert.match(await client.call('browser_drag', { from: ref('Card'), to: ref('Bin') }), /Dropped/);
    await assert.rejects(client.call('browser_upload', { ref: ref('File'), paths: ['../paired'] }), /PERMISSION_DENIED/);
    await client.call('browser_upload', { ref: ref('File'), paths: ['note.txt'] });
    await client.call('browser_wait', { text: 'Got hello' });
    await client.call('browser_scroll', { direction: 'down', amount: 500 });
    assert.match(await client.call('browser_evaluate', { code: '"at " + Math.round(scrollY / 100)' }), /at 5/);
    assert.equal(await client.call('browser_evaluate', { code: 'async () => { return 6 * 7; }' }), '42');
    await client.call('browser_navigate', { url: t.site.page('Second') });
    assert.match(await client.call('browser_navigate', { url: 'back' }), /Tip/);
    await assert.rejects(client.call('browser_navigate', { url: 'javascript:1' }), /URL_REJECTED/);
    await assert.rejects(client.call('browser_fill', { ref: 'e1' }), /INVALID_ARGUMENT/);
    assert.match(await client.call('browser_get_tabs'), new RegExp(`${tabOf(view)}\\b.*yours`));
  });

  test('a dialog blocks the page until it is answered, and refs outlast it', async () => {
    const view = await client.call('browser_new_tab', { url: t.site.page(`<button onclick="this.after('Said ' + prompt('Name?'))">Ask</button>${COUNTER}`) });
    assert.match(await client.call('browser_click', { ref: refOf(view, 'Ask') }), /Name\?/);
    await assert.rejects(client.call('browser_click', { ref: refOf(view, 'Add') }), /DIALOG_OPEN/);
    assert.match(await client.call('browser_dialog', { accept: true, text: 'Ada' }), /Said Ada/);
    assert.match(await client.call('browser_click', { ref: refOf(view, 'Add') }), /Count 1/);
  });

  test('a 10,000-row table is capped, with a way to continue', t.chromeSuffices, async () => {
    const rows = Array.from({ length: 10_000 }, (_, row) => `<tr><td>Row ${row}<td>Value ${row}`).join('');
    await client.call('browser_new_tab', { url: t.site.page(`<table>${rows}</table>`) });
    const first = await client.call('browser_snapshot', { filter: 'all' });
    assert.ok(first.length <= 26_000 && /page[ =:]*2/i.test(first), first.slice(-300));
    assert.doesNotMatch(await client.call('browser_snapshot', { filter: 'all', page: 2 }), /Row 0\b/);
    assert.match(await client.call('browser_snapshot', { filter: 'all', max_chars: 5_000_000 }), /Row 9999/);

    const digest = await client.result('browser_extract');
    assert.ok(digest.content[0].text.length <= 2000);
    assert.match(fs.readFileSync(digest.structuredContent.fileRef, 'utf8'), /Row 9999/);
    assert.match((await client.result('browser_extract', { max_chars: 5_000_000 })).structuredContent.text, /Row 9999/);
    await client.call('browser_close_tab');
  });

  test('a long PDF is extracted whole, or from a page', t.chromeSuffices, async () => {
    const sheets = Array.from({ length: 60 }, (_, index) => pdfText(`Sheet ${index + 1}.`));
    await client.call('browser_new_tab', { url: serve(t.site, 'long.pdf', pdf(sheets), 'application/pdf') });
    assert.match(await client.call('browser_extract'), /Sheet 1\.[^]*Sheet 60\./);
    assert.match(await client.call('browser_extract', { page: 55, max_chars: 20 }), /pages 55 to 55 of 60[^]*Sheet 55\.[^]*Pass page=56/);
    await client.call('browser_close_tab');
  });

  test('emoji across a cut, and half of one in the page, come back well formed', async () => {
    const html = `<p>${'😀'.repeat(400)}</p><button id="b"></button><script>b.textContent = document.title = 'half \\ud83d'</script>`;
    await client.call('browser_new_tab', { url: t.site.page(html) });
    const texts = [await client.call('browser_snapshot'), await client.call('browser_get_tabs'), await client.call('browser_evaluate', { code: 'document.title' })];
    texts.forEach((text) => assert.match(text, /half/));
    for (const max_chars of [300, 301, 302]) texts.push(await client.call('browser_snapshot', { max_chars }), await client.call('browser_extract', { max_chars }));
    texts.forEach((text) => assert.ok(text.isWellFormed(), text));
  });

  test('a stranger on the port learns nothing and commands nothing', async (test) => {
    const elsewhere = await homeFor(test);
    const server = http.createServer((_, response) => response.end('{"service": "tabwright"}'));
    const sockets = new WebSocketServer({ server });
    await once(server.listen(elsewhere.port, '127.0.0.1'), 'listening');
    test.after(() => {
      sockets.clients.forEach((socket) => socket.terminate());
      server.close().closeAllConnections();
    });
    const dialled = once(sockets, 'connection');
    await elsewhere.pair(t.ext, 'private name');
    const socket = talk((await dialled)[0]);
    const heard = [];
    socket.on('message', (data) => heard.push(String(data)));
    socket.tell({ version: 1, nonce: 'theirs' });
    socket.tell({ proof: (await socket.next()).proof });
    const request = { id: 1, name: 'bridge.call', body: { tool: 'browser_get_tabs', args: {} } };
    socket.tell({ request: { client: { session: 's', name: 'stranger', lasting: false }, request } });
    assert.equal(await socket.closed, 4001);
    assert.deepEqual(heard.map((text) => Object.keys(JSON.parse(text))), [['version', 'nonce', 'proof']]);
    assert.ok(!heard[0].includes(elsewhere.token));
    await reaches('refused');
  });

  test('a wrong code shows as refused, and unpairing disconnects', async () => {
    await assert.rejects(t.ext.send('bridge.pair', { code: 'short' }), /INVALID_ARGUMENT/);
    await home.pair(t.ext);
    await reaches('connected');
    await t.ext.send('bridge.pair', { code: `${'f'.repeat(64)}@${home.port}` });
    await reaches('refused');
    assert.deepEqual(await t.ext.send('bridge.unpair'), { state: { kind: 'unpaired' }, name: '', launched: false, clients: [], shared_tabs: [] });
  });
});
