// The built-in engine in real Chromium, from a fresh profile and through the real side panel. Its weights have 135 million
// parameters: they prove the machinery, and say nothing of how good an answer is. SHOTS=FOLDER saves the panel's pictures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { Extension, Site, until } from '../harness/index.js';
import { Panel } from '../panel/driver.js';
import { begin, last } from '../runs/util.js';
import { Mirror } from './mirror.js';
import { WEIGHTS } from './servers.js';

const SLOW_MS = 600_000;
const FACT = 'The lighthouse was built in 1874.';
const days = (from) => Array.from({ length: 400 }, (_, day) => `<p>On day ${from + day} the keeper trimmed the wick and wrote down the weather.</p>`).join('');
const LONG_PAGE = `<!doctype html><title>Log</title><main>${days(1)}<p>${FACT}</p>${days(401)}</main>`;

let ext, site, mirror, panel, tab;
before(async () => {
  [site, mirror, ext] = await Promise.all([Site.start(), Mirror.start(WEIGHTS), Extension.launch('chrome')]);
  await refuseDiscovery();
  panel = await Panel.openBeside(ext);
  tab = await ext.open(site.page(LONG_PAGE), { mode: 'ask' });
});
after(() => Promise.all([ext?.close(), site?.close(), mirror?.site.close()]));

/** First run looks for model servers at their usual ports, which are not this test's own. */
function refuseDiscovery() {
  const condition = { regexFilter: '^http://127\\.0\\.0\\.1:(11434|1234|8080|9931|8000)/' };
  return ext.api('declarativeNetRequest.updateDynamicRules', { addRules: [{ id: 1, action: { type: 'block' }, condition }] });
}

const shoot = (name) => process.env.SHOTS && panel.page.screenshot({ path: path.join(process.env.SHOTS, `${name}.png`) });
const status = () => ext.send('built_in.get');
const pieces = () => ext.control.evaluate(async () => (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length);
const isReady = () => until(async () => (await panel.texts('#message')).length, 'the chat', SLOW_MS);

test('first run offers it with its size and licence, and fetches nothing unasked', async () => {
  assert.match(await panel.waitFor('li', 'MiniCPM5-2B'), /1\.5 GB · Apache-2\.0 licence/);
  await panel.waitFor('.note', 'an answer can take minutes');
  await shoot('offer');
  assert.equal(await pieces(), 0);
});

test('a download that is cut off says so, outlasts the worker, and resumes where it stopped', async () => {
  mirror.allowance = 60 << 20;
  await panel.click('Other weights');
  await panel.typeInto('Weights', mirror.name);
  await panel.typeInto('Hub or mirror', mirror.site.url());
  await shoot('other');
  await panel.click('Download', 'details[open]');
  await panel.waitFor('progress');
  await shoot('downloading');
  await panel.waitFor('main', /The download broke off at \d+ MB of 1\d\d MB/);
  await shoot('broken');
  await ext.killWorker();
  const { weights } = await until(() => status().catch(() => false));
  assert.ok(weights.stage === 'paused' && weights.received > 0 && weights.received <= 60 << 20, JSON.stringify(weights));

  mirror.allowance = Infinity;
  await panel.click('Resume');
  await isReady();
  assert.equal(mirror.starts.at(-1), weights.received);
  assert.equal(mirror.starts.filter((start) => start === 0).length, 1);
});

test('it streams an answer from the passage of a long page that bears on the question, with a checked citation', async (context) => {
  await ext.send('settings.update', { patch: { traces: true } });
  await ext.takeEvents();
  await panel.say('When was the lighthouse built?');
  const { id: conversation } = await ext.send('chat.open', { tab: tab.id });
  const chat = await until(() => ext.send('chat.get', { conversation }).then((now) => last(now, 'end') && now), 'an answer', SLOW_MS);
  const { text } = last(chat, 'assistant') ?? assert.fail(JSON.stringify(chat.entries));
  context.diagnostic(JSON.stringify([text, last(chat, 'end').usage]));
  assert.ok((await ext.takeEvents()).filter((event) => event.type === 'delta').length > 3);
  assert.ok(last(chat, 'end').usage.input_tokens < 700);
  const [citation] = await ext.send('evidence.check', { text });
  assert.deepEqual([citation?.verdict.kind, citation?.quote], ['verified', FACT]);
  await panel.waitFor('.entry', '1874');
  await shoot('answer');
});

test('Stop ends a reply, a file can be saved meanwhile, and the engine answers again', async () => {
  const short = await ext.open(site.page('<p>Paris is in France.</p>'), { mode: 'ask' });
  const run = await begin(ext, short, 'Write a long story about Paris.');
  await run.when((now) => last(now, 'assistant')?.text, 'the first words', SLOW_MS);
  short.mode = 'act';
  await short.call('download_files', { urls: [site.page('kept', { path: '/kept.txt' })] });
  await until(() => fs.readdirSync(ext.downloads).some((name) => name.startsWith('kept')), 'the file');
  assert.equal((await ext.api('runtime.getContexts', { contextTypes: ['OFFSCREEN_DOCUMENT'] })).length, 1);
  await run.control('stop');
  const chat = await ext.chat(short, 'Where is Paris?', { mode: 'ask', fresh: true });
  assert.match(last(chat, 'assistant').text, /France/);
  await short.close();
});

test('Act says that it needs a larger model', async () => {
  await tab.page.bringToFront();
  await panel.click('New');
  await panel.switchTo('Act');
  await panel.waitFor('.welcome', 'only answers questions');
  await shoot('act');
  await panel.switchTo('Ask');
});

test('removal frees the disk, and leads back to first run', async () => {
  await panel.go('models/builtin');
  await panel.waitFor('li', /apache-2\.0 licence/);
  await shoot('stored');
  await panel.click('Delete');
  await panel.click('Delete');
  await until(async () => (await ext.send('settings.get')).models.length === 0, 'the model to go');
  assert.equal(await pieces(), 0);
  await panel.go('');
  await panel.waitFor('li', 'MiniCPM5-2B');
});

async function choose(file) {
  await panel.click('Other weights');
  const [chooser] = await Promise.all([panel.page.waitForFileChooser(), panel.click('Choose a GGUF file')]);
  await chooser.accept([file]);
}

test("a user's file that is not a whole model gives the cause", async () => {
  const [text, half] = ['notes.gguf', 'half.gguf'].map((name) => path.join(ext.scratch, name));
  fs.writeFileSync(text, 'Dear diary');
  fs.writeFileSync(half, fs.readFileSync(WEIGHTS).subarray(0, 20 << 20));
  await choose(text);
  await panel.waitFor('main', 'notes is not in the GGUF format');
  await choose(half);
  await panel.waitFor('main', /The engine cannot read half: .*corrupted or incomplete/);
  await shoot('unreadable');
  await ext.send('built_in.remove');
  await panel.waitFor('li', 'MiniCPM5-2B');
});

test("a user's file runs, on several threads where there are cores for them", async () => {
  await ext.inBackground((scope) => Object.defineProperty(scope.navigator, 'hardwareConcurrency', { value: 4 }));
  await choose(WEIGHTS);
  await isReady();
  assert.equal((await ext.send('settings.get')).models[0].model, 'model');
  const devtools = await ext.browser.target().createCDPSession();
  const { targetInfos } = await devtools.send('Target.getTargets');
  assert.ok(targetInfos.some(({ url }) => url.endsWith('/wllama/thread.js')), JSON.stringify(targetInfos.map(({ url }) => url)));
});
