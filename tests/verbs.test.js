// The verbs, the skill, `setup`, and calls that outlast their client's patience. A mock stands in for the browser.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { homeFor } from './harness/bridge.js';
import { BINARY, until } from './harness/index.js';
import { mockBrowser } from './harness/relay.js';

async function withBrowser(t, answer) {
  const home = await homeFor(t);
  await home.serve();
  const browser = await mockBrowser(home, 'chrome', answer);
  return { home, browser, requests: () => browser.orders.flatMap((order) => order.request ?? []) };
}

test('the skill is at most 1,200 tokens, and each verb and option in it exists', async (t) => {
  const home = await homeFor(t);
  const { out: skill } = await home.run(['skill']);
  t.diagnostic(`${countTokens(skill)} tokens`);
  assert.ok(countTokens(skill) <= 1200);
  assert.match(skill, /^---\nname: tabwright\ndescription: .+\n---\n/);
  const rows = skill.split('\n').filter((line) => line.startsWith('| `'));
  assert.ok(rows.length > 10);
  for (const row of rows) {
    const verbs = [...row.split(' | ')[0].matchAll(/(?:\||,) `([a-z-]+)/g)].map(([, verb]) => verb);
    const helps = await Promise.all(verbs.map((verb) => home.run([verb, '--help'])));
    assert.deepEqual(helps.map(({ status }) => status), verbs.map(() => 0), row);
    for (const option of row.match(/--[a-z-]+/g) ?? []) assert.ok(helps.some(({ out }) => out.includes(`${option} `) || out.includes(`${option}\n`)), `${option} in ${row}`);
  }
});

test('a verb is one call, in the session that it names', async (t) => {
  const { home } = await withBrowser(t, (call, client) => JSON.stringify({ ...call, session: client.session }));
  const sent = async (args, options) => JSON.parse((await home.run(args, options)).out);
  const { session, ...call } = await sent(['fill', 'textbox', 'Notes', '- one', '--submit']);
  assert.deepEqual(call, { tool: 'browser_fill', args: { ref: 'textbox "Notes"', value: '- one', submit: true } });
  assert.equal((await sent(['call', 'browser_get_tabs'])).session, session);
  const named = (await sent(['tabs', '--session', 'b'])).session;
  assert.notEqual(named, session);
  assert.equal((await sent(['tabs'], { env: { TABWRIGHT_SESSION: 'b' } })).session, named);
  for (const args of [['tabs', '--session', '../x'], ['tabs', 'extra'], ['click', 'e1', '--tabb', '3'], ['open', 'a.localhost', '--headless']]) {
    assert.equal((await home.run(args)).status, 2, args.join(' '));
  }
  assert.match((await home.run(['eval', '1'])).err, /^PERMISSION_DENIED: .*--allow-js/);
});

test("a session whose launch failed never falls back on the user's browser", async (t) => {
  const { home, requests } = await withBrowser(t, () => 'Done');
  for (const first of [['open', 'http://a.localhost/'], ['batch', 'open http://a.localhost/', 'click Go']]) {
    const failed = await home.run([...first, '--launch', 'chrome', '--browser-path', 'false']);
    assert.match(failed.err, /^NOT_CONNECTED: .*it exited/);
    assert.match((await home.run(['click', 'e1'])).err, /^NOT_CONNECTED: .*launched is not running/);
    assert.deepEqual(requests(), []);
    assert.equal((await home.run(['close'])).status, 0);
  }
  assert.equal((await home.run(['click', 'e1'])).out, 'Done\n');
});

test('a slow call is PENDING, is sent once, and is taken up by a repeat or by resume', async (t) => {
  const { home, browser, requests } = await withBrowser(t, () => undefined);
  const finish = (text) => browser.tell({ reply: { id: requests().at(-1).request.id, result: { Ok: { text } } } });
  const client = await home.mcp(['--patience', '1']);
  await assert.rejects(client.call('browser_task', { task: 'Order' }), /^Error: PENDING: .*browser_resume/);
  await assert.rejects(client.call('browser_click', { ref: 'e1' }), /^Error: PENDING: This call was not made/);
  finish('Ordered.');
  assert.equal(await client.call('browser_task', { task: 'Order' }), 'Ordered.');
  assert.equal(requests().length, 1);

  assert.match((await home.run(['click', 'e1', '--patience', '1'])).err, /^PENDING: /);
  finish('Clicked.');
  assert.equal((await home.run(['resume'])).out, 'Clicked.\n');

  await home.run(['click', 'e2', '--patience', '1']);
  assert.match((await home.run(['resume', '--stop'])).out, /^Stopped browser_click/);
  await until(() => browser.orders.some((order) => order.cancel?.id === requests().at(-1).request.id), 'the call to be cancelled');
  assert.equal(requests().length, 3);
});

test('setup changes nothing without a yes, and then only its own entry', { skip: process.platform !== 'linux' && "it names Linux's folders" }, async (t) => {
  const home = await homeFor(t);
  const setup = (args, input) => home.run(['setup', ...args], { input, env: { PATH: home.file('nowhere') } });
  assert.match((await setup([])).err, /^NOT_FOUND: /);

  const before = '{\n  // Mine\n  "theme": "dark"\n}\n';
  const real = home.file('dotfiles/gemini.json', before);
  fs.chmodSync(real, 0o640);
  fs.mkdirSync(home.file('.gemini'));
  fs.symlinkSync(real, home.file('.gemini/settings.json'));
  const broken = home.file('.cursor/mcp.json', '{"mcpServers": ');
  for (const [args, input] of [[['--print'], 'y\n'], [[], ''], [[], 'no\n']]) {
    assert.ok((await setup(args, input)).out.includes(`"command": "${fs.realpathSync(BINARY)}"`));
    assert.equal(fs.readFileSync(real, 'utf8'), before);
  }

  const { status, err } = await setup([], 'y\n');
  assert.deepEqual([status, fs.readFileSync(broken, 'utf8')], [1, '{"mcpServers": ']);
  assert.match(err, /Cursor: .*was left alone: it is not JSON/);
  const after = fs.readFileSync(real, 'utf8');
  const tabwright = { command: fs.realpathSync(BINARY), args: ['mcp'], env: { TABWRIGHT_PORT: `${home.port}`, TABWRIGHT_HOME: home.dir } };
  assert.deepEqual(JSON.parse(after.replace('// Mine', '')), { theme: 'dark', mcpServers: { tabwright } });
  assert.deepEqual([after.includes('// Mine'), fs.statSync(real).mode & 0o777, after.includes(home.token)], [true, 0o640, false]);
  assert.equal((await setup(['gemini'])).out, 'Gemini CLI: set up already.\n');
});

test('./dev refuses tools that are too old, or other than those that are pinned', async (t) => {
  const home = await homeFor(t);
  const program = (name, script) => fs.chmodSync(home.file(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  for (const name of ['just', 'wasm2js']) program(name, 'true');
  for (const name of ['micromamba', 'rustup']) program(name, 'false');
  const check = async (rust, binaryen) => {
    program('rustc', `[ "$1" = --version ] && echo "rustc ${rust} (abc 2026-01-01)" || echo /`);
    program('wasm-opt', `echo "wasm-opt version ${binaryen} (version_${binaryen})"`);
    const script = 'set -euo pipefail; cd; source "$0"; ensure_toolchain';
    const file = new URL('../scripts/toolchain.sh', import.meta.url).pathname;
    return home.run(['-c', script, file], { binary: 'bash', env: { PATH: `${home.file('bin')}:/usr/bin:/bin` } });
  };
  assert.deepEqual([(await check('1.95.0', 121)).status, (await check('1.100.1', 132)).status], [0, 0]);
  assert.match((await check('1.96.0', 108)).err, /binaryen 121 or later \(found: 108\)/);
  assert.match((await check('1.94.1', 121)).err, /Rust 1.95 or later \(found: 1.94.1\)/);
  home.file('tool-versions', 'rust=1.96.0\nbinaryen=121\n');
  assert.deepEqual([(await check('1.96.0', 121)).status, (await check('1.96.0', 132)).status], [0, 1]);
});
