// The binary by itself: its command line, its socket and its life cycle. A mock stands in for the browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { homeFor, isRunning } from './harness/bridge.js';
import { BINARY, until } from './harness/index.js';
import { EXTENSION_ORIGIN, dial, mockBrowser } from './harness/relay.js';

const DEFAULT_TOOLS = `get_tabs new_tab switch_tab close_tab navigate snapshot find_in_snapshot click hover drag fill
  press_key scroll wait dialog upload extract screenshot console network emulate page_tools call_page_tool task resume type batch`.split(/\s+/).map((name) => `browser_${name}`);

test('the default tool list is the documented one, in at most 2,000 tokens', async (t) => {
  const home = await homeFor(t);
  const names = async (...args) => (await (await home.mcp(args)).listTools()).tools.map((tool) => tool.name);
  const client = await home.mcp();
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), DEFAULT_TOOLS.toSorted());
  const tokens = countTokens(JSON.stringify(tools));
  t.diagnostic(`${tokens} tokens, and ${countTokens(client.getInstructions())} of instructions`);
  assert.ok(tokens <= 2000, `${tokens} tokens`);

  await assert.rejects(client.call('browser_evaluate', { code: '1' }), /PERMISSION_DENIED: .*--allow-js/);
  assert.deepEqual((await names('--allow-js')).filter((name) => !DEFAULT_TOOLS.includes(name)), ['browser_evaluate']);
  const all = await names('--tools', 'all');
  const dev = JSON.parse((await home.run(['tools', '--mode', 'dev', '--json'])).out).map((tool) => tool.name);
  assert.deepEqual(all.toSorted(), [...DEFAULT_TOOLS, 'browser_route', ...dev].sort());
});

test('a client of the 2026-07-28 revision needs no initialize', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  await mockBrowser(home, 'chrome', (call, client) => `${call.tool} for ${client.name}`);
  const client = new Client({ name: 'modern', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command: BINARY, args: ['mcp'], env: home.env }));
  t.after(() => client.close());
  assert.equal((await client.listTools()).tools.length, DEFAULT_TOOLS.length);
  assert.equal((await client.callTool({ name: 'browser_get_tabs' })).content[0].text, 'browser_get_tabs for modern');
});

test('bad usage is status 2, and a failure is status 1', async (t) => {
  const home = await homeFor(t);
  for (const args of [
    [],
    ['run'],
    ['run', ' '],
    ['run', '--api-key', 'x', 'task'],
    ['run', '--effort', 'low', 'task'],
    ['run', '--provider', 'ollama', '--header', 'no colon', 'task'],
    ['mcp', '--headless'],
    ['mcp', '--launch', 'chrome', '--approve', 'site'],
    ['mcp', '--upload-root', home.file('absent')],
    ['call', 'browser_click', '{'],
    ['call', 'browser_nothing'],
    ['adapter', 'http://'],
  ]) {
    assert.equal((await home.run(args)).status, 2, args.join(' '));
  }
  const alone = await home.run(['call', 'browser_get_tabs']);
  assert.deepEqual([alone.status, alone.out], [1, '']);
  assert.match(alone.err, /^NOT_CONNECTED: .*tabwright pair/);
  const unoffered = await home.run(['call', 'browser_evaluate', '{"code": "1"}']);
  assert.deepEqual([unoffered.status, unoffered.err.split(':')[0]], [1, 'PERMISSION_DENIED']);
  const missing = await home.run(['mcp', '--launch', 'chrome', '--browser-path', home.file('absent')]);
  assert.equal(missing.status, 1);
  assert.match(missing.err, /--browser-path/);
  const broken = await home.run(['serve', '--launch', 'chrome', '--browser-path', 'false']);
  assert.match(broken.err, /^NOT_CONNECTED: .*it exited/);
});

test('adapter, tools and completions need no browser', async (t) => {
  const home = await homeFor(t);
  assert.equal((await home.run(['adapter', 'https://github.com/a/b'])).out, 'github\n');
  assert.equal((await home.run(['adapter', 'https://github.com.example/'])).out, 'none\n');
  const tools = async (...args) => JSON.parse((await home.run(['tools', '--json', ...args])).out);
  const [ask, act] = [await tools('--mode', 'ask'), await tools()];
  assert.deepEqual(Object.keys(act[0]), ['name', 'description', 'parameters']);
  assert.deepEqual([ask, act].map((list) => list.some((tool) => tool.name === 'click_ax')), [false, true]);
  assert.match((await home.run(['completions', 'zsh'])).out, /--upload-root/);
  assert.equal(home.bridge, undefined);
});

test('docs/tools.md is what the declarations give', async (t) => {
  const { out } = await (await homeFor(t)).run(['tool-reference']);
  assert.equal(fs.readFileSync(new URL('../docs/tools.md', import.meta.url), 'utf8'), out, 'it is out of date: run ./dev tool-docs');
});

test('the token is 64 hex digits in a private file, until it is reset', async (t) => {
  const home = await homeFor(t);
  const pair = async (...args) => (await home.run(['pair', ...args], { env: { TABWRIGHT_TOKEN: '' } })).out;
  const [code, ...others] = await Promise.all([pair(), pair(), pair()]);
  assert.match(code, new RegExp(`^[0-9a-f]{64}@${home.port}\n$`));
  assert.deepEqual(others, [code, code]);
  assert.equal(fs.statSync(home.file('token')).mode & 0o777, 0o600);
  assert.notEqual(await pair('--reset'), code);
});

test('the bridge listens on loopback alone', { skip: process.platform !== 'linux' && 'it reads /proc' }, async (t) => {
  const home = await homeFor(t);
  const { pid } = await home.serve();
  const sockets = fs.readdirSync(`/proc/${pid}/fd`).map((fd) => fs.readlinkSync(`/proc/${pid}/fd/${fd}`));
  const tables = ['tcp', 'tcp6'].map((name) => `/proc/${pid}/net/${name}`).filter(fs.existsSync);
  const rows = tables.flatMap((table) => fs.readFileSync(table, 'utf8').split('\n')).map((row) => row.trim().split(/\s+/));
  const bound = rows.filter((row) => sockets.includes(`socket:[${row[9]}]`)).map((row) => row[1]);
  const loopback = os.endianness() === 'LE' ? '0100007F' : '7F000001';
  assert.deepEqual(bound, [`${loopback}:${home.port.toString(16).toUpperCase()}`]);
});

test('a foreign Origin or Host gets 403, even with the token', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const upgrade = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-version': '13', 'sec-websocket-key': 'a'.repeat(22) + '==' };
  for (const [path, usual] of [['/ws', upgrade], ['/api/health', {}], ['/api/evidence/query?q=a', {}]]) {
    for (const foreign of [{ origin: 'https://foreign.test' }, { origin: 'null' }, { origin: 'http://127.0.0.1' }, { host: `foreign.test:${home.port}` }]) {
      const headers = { ...usual, ...foreign, authorization: `Bearer ${home.token}` };
      const [response] = await once(http.get({ host: '127.0.0.1', port: home.port, path, headers, agent: false }), 'response');
      assert.equal(response.resume().statusCode, 403, `${path} ${JSON.stringify(foreign)}`);
    }
  }
});

test('no Origin stands in for the token, and a wrong token or version closes with 4001', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const wrong = 'f'.repeat(64);
  for (const attempt of [{ origin: EXTENSION_ORIGIN, token: wrong }, { token: wrong }, { origin: EXTENSION_ORIGIN, version: 2 }]) {
    const socket = await dial(home, attempt);
    socket.on('message', () => assert.fail('the bridge answered a stranger'));
    assert.equal(await socket.closed, 4001);
  }
  const program = await dial(home);
  assert.equal((await program.next()).proof, program.expectedProof);
  program.tell({ browser: { name: 'chrome', instance: 'a', build: { browser: 'chrome', read_only: false } } });
  assert.equal(await program.closed, 4001, 'a browser has an Origin');

  const other = await home.run(['call', 'browser_get_tabs'], { env: { TABWRIGHT_TOKEN: wrong } });
  assert.match(other.err, /^NOT_CONNECTED: .*another token/);
  const doctor = await home.run(['doctor']);
  assert.equal(doctor.status, 1);
  assert.match(doctor.out, /^ok +bridge .*\nFAIL +browser .*another token.*tabwright pair/m);
});

test('a port that is taken is left to its owner, and two clients share the next', async (t) => {
  const home = await homeFor(t, { ports: 2 });
  const dummy = http.createServer((_, response) => response.end('dummy'));
  await once(dummy.listen(home.port, '127.0.0.1'), 'listening');
  t.after(() => dummy.close().closeAllConnections());
  assert.match((await home.run(['serve', '--port', `${home.port}`])).err, /in use by another program/);

  await home.run(['pair']);
  const clients = await Promise.all([home.mcp([], 'one'), home.mcp([], 'two')]);
  const answers = Promise.all(clients.map((client) => client.call('browser_get_tabs')));
  assert.equal((await until(() => home.bridge)).port, home.port + 1);
  await mockBrowser(home, 'chrome', (_, client) => client.name);
  assert.deepEqual(await answers, ['one', 'two']);
  assert.equal(await (await fetch(`http://127.0.0.1:${home.port}`)).text(), 'dummy');
});

test('closing stdin five times leaves no process', async (t) => {
  const home = await homeFor(t);
  const pids = [];
  for (let round = 0; round < 5; round++) {
    const child = home.spawn(['mcp']);
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'brief', version: '1' } };
    const messages = [{ id: 1, method: 'initialize', params }, { method: 'notifications/initialized' }, { id: 2, method: 'tools/list' }];
    messages.forEach((message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`));
    pids.push((await until(() => child.out.includes('browser_click') && home.bridge)).pid);
    child.stdin.end();
    assert.equal(await child.ended, 0);
  }
  await until(() => !pids.some(isRunning) && !home.bridge, 'the bridge to end');
});

test('serve takes over from an on-demand bridge, and its clients follow', async (t) => {
  const home = await homeFor(t);
  const client = await home.mcp();
  await client.listTools();
  const { pid } = await until(() => home.bridge);
  const served = await home.serve();
  await until(() => !isRunning(pid));
  await mockBrowser(home, 'chrome', () => 'here');
  assert.equal(await client.call('browser_get_tabs'), 'here');
  assert.equal(home.bridge.pid, served.pid);
  assert.match((await home.run(['serve'])).err, /already running/);
});

test('a call made just before serve starts is carried out once, by the new bridge', async (t) => {
  const home = await homeFor(t);
  await home.run(['pair']);
  const call = home.run(['call', 'browser_click', '{"ref": "e1"}']);
  const { pid } = await until(() => home.bridge);
  const served = await home.serve();
  assert.notEqual(served.pid, pid);
  const browser = await mockBrowser(home, 'chrome', () => 'Clicked.');
  assert.deepEqual(await call, { status: 0, out: 'Clicked.\n', err: '' });
  assert.equal(browser.orders.filter((order) => order.request).length, 1);
});

test('run asks again for its own conversation when the browser comes back', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const asked = (browser) => until(() => browser.orders.find((order) => order.request)?.request.request);
  const before = await mockBrowser(home, 'chrome', () => undefined);
  const run = home.run(['run', 'Order']);
  const first = await asked(before);
  before.terminate();
  const after = await mockBrowser(home, 'chrome', () => undefined);
  const second = await asked(after);
  assert.deepEqual(second.body, first.body);
  after.tell({ reply: { id: second.id, result: { Ok: { outcome: 'success', answer: 'Ordered.', error: null, usage: { model_calls: 1, input_tokens: 1, cached_tokens: 0, output_tokens: 1 } } } } });
  assert.deepEqual(await run, { status: 0, out: 'Ordered.\n', err: '' });
});

test('several browsers are told apart by name', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const call = (...args) => home.run(['call', 'browser_get_tabs', ...args]);
  for (const name of ['work', 'home']) {
    await mockBrowser(home, name, () => name);
    assert.equal((await call('--paired', name)).out, `${name}\n`);
  }
  assert.match((await call()).err, /^NOT_CONNECTED: Several browsers .*work, home.*--paired/);
});

test('a cancelled call and a departed client are passed on to the browser', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const browser = await mockBrowser(home, 'chrome', () => undefined);
  const client = await home.mcp();
  const stop = new AbortController();
  const call = assert.rejects(client.call('browser_click', { ref: 'e1' }, { signal: stop.signal }));
  const { request } = await until(() => browser.orders.find((order) => order.request));
  stop.abort();
  await call;
  await until(() => browser.orders.some((order) => order.cancel?.id === request.request.id));
  await client.close();
  await until(() => browser.orders.some((order) => order.left?.session === request.client.session));
});

test('a large result is a digest of at most 2,000 tokens, and a file', async (t) => {
  const home = await homeFor(t);
  await home.serve();
  const whole = '𠮷😀\u{10ffff}'.repeat(20_000);
  await mockBrowser(home, 'chrome', ({ args }) => args.query ?? whole);
  const client = await home.mcp();
  const { content, structuredContent } = await client.result('browser_extract');
  assert.ok(countTokens(content[0].text) <= 2000 && content[0].text.isWellFormed());
  assert.ok(content[0].text.endsWith(`fileRef: ${structuredContent.fileRef}`));
  assert.equal(fs.readFileSync(structuredContent.fileRef, 'utf8'), whole);
  assert.equal(await client.call('browser_find_in_snapshot', { query: 'half \ud83d' }), 'half \ufffd');
});
