// Runs in real browsers. The model is scripted, so these prove the machinery and not that any model can do a task.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { Extension, Model, inBrowsers, refOf, until } from './harness/index.js';
import { orderUnderFire } from './runs/kills.js';
import { all, begin, last, tokensOf } from './runs/util.js';

const COUNTER = '<button onclick="this.dataset.clicks = 1; this.textContent = \'Pressed\'">Press</button>';
const done = { calls: [['done', { summary: 'Done.', outcome: 'success' }]] };

inBrowsers((t) => {
  const chromeOnly = (reason) => ({ skip: t.name !== 'chrome' && reason });
  let model;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
  });
  after(() => model.close());

  test('the system prompt and the schemas stay within their budgets', t.chromeSuffices, async (context) => {
    const tab = await t.open(t.site.page('<p>Hello</p>'));
    for (const [tier, budget] of Object.entries({ compact: 2500, standard: 2300, mid: 6500, full: 6500 })) {
      await t.ext.useModel(model, { tier });
      model.script('Hi');
      await t.ext.chat(tab, 'Hi', { fresh: true });
      const [{ messages, tools }] = model.requests;
      const sizes = tools.map((tool) => `${tool.function.name} ${countTokens(JSON.stringify(tool))}`);
      const tokens = countTokens(messages[0].content) + countTokens(JSON.stringify(tools));
      context.diagnostic(`Act, ${tier}: ${tokens} tokens, ${tools.length} tools`);
      assert.ok(tokens <= budget, `${tier} takes ${tokens} tokens: ${sizes.join(', ')}`);
    }
  });

  test('a turn goes on across pages, shows only the last, and stops at a ref of an earlier one', async () => {
    const third = t.site.page('<title>Third</title><h1>Thank you</h1><a href="/">Home</a>');
    const second = t.site.page(`<!doctype html><title>Second</title><p>Interlude</p><label>Name <input></label><a href="${third}">Finish</a>`);
    const tab = await t.open(t.site.page(`<a href="${second}">Begin</a><button>Stay</button>`));
    const plan = [['click', { target: 'link "Begin"' }], ['set_field', { target: '"Name"', value: 'Ada' }], ['click', { target: '"Finish"' }], ['click', { target: 'e2' }]];
    model.script({ calls: plan }, 'Finished.');
    const steps = all(await t.ext.chat(tab, 'Go', { fresh: true }), 'step');
    assert.deepEqual(steps.map((step) => step.status), ['ok', 'ok', 'ok', 'skipped']);
    assert.match(steps[0].detail, /^Clicked link "Begin".*\nNow on Second[^\n]*$/);
    assert.match(steps[2].detail, /# Thank you/);
    assert.match(steps[3].detail, /moved to another page/);
    assert.doesNotMatch(JSON.stringify(model.requests.at(-1).messages), /Interlude/);
  });

  test('what a step loads into a frame is told, though a later step has searched the page', t.chromeSuffices, async () => {
    const letter = t.site.page('<p>Friday suits me');
    const tab = await t.open(t.site.page(`<a href="${letter}" target="pane">Open</a><iframe name="pane" src="${t.site.page('<a href="/">None</a>')}"></iframe>
      <button onclick="document.body.append('Flagged')">Flag</button>`));
    model.script({ calls: [['click', { target: '"Open"' }], ['click', { target: 'Flag' }]] }, 'Finished.');
    assert.match(last(await t.ext.chat(tab, 'Go', { fresh: true }), 'step').detail, /Friday suits me[^]*Flagged/);
  });

  test('reading a price takes one model call', t.chromeSuffices, async (context) => {
    const tab = await t.open(t.site.page('<h1>Kettle</h1><p>Price: £39.50</p>'), { mode: 'ask' });
    model.script(({ text }) => `It costs ${text.match(/£[\d.]+/)}.`);
    assert.equal(last(await t.ext.chat(tab, 'What does it cost?'), 'assistant').text, 'It costs £39.50.');
    assert.equal(model.requests.length, 1);
    context.diagnostic(`1 call, ${tokensOf(model.requests[0])} input tokens`);
  });

  test('a form of three fields takes at most 3 calls and 25,000 tokens', t.chromeSuffices, async (context) => {
    const values = { Name: 'Ann Lee', Email: 'ann@example.com', City: 'Leeds' };
    const fields = Object.keys(values).map((name) => `<label>${name} <input name=${name}></label>`);
    t.site.page('<h1>Thank you</h1>', { path: '/joined' });
    const tab = await t.open(t.site.page(`<form method=post action=/joined>${fields.join('')}<button>Join</button></form>`));
    const fill = (view) => Object.entries(values).map(([name, text]) => ['set_field', { ref_id: refOf(view, name), text }]);
    model.script(
      ({ last: view }) => ({ calls: [...fill(view), ['click_ax', { ref_id: refOf(view, 'Join') }]] }),
      ({ last: result }) => (result.includes('Thank you') ? done : 'No thanks were shown.'),
    );
    assert.equal(last(await t.ext.chat(tab, 'Sign up Ann Lee of Leeds, ann@example.com'), 'assistant').text, 'Done.');
    assert.deepEqual(Object.fromEntries(new URLSearchParams(t.site.received('/joined')[0].body)), values);
    const tokens = model.requests.reduce((sum, request) => sum + tokensOf(request), 0);
    context.diagnostic(`${model.requests.length} calls, ${tokens} input tokens`);
    assert.ok(model.requests.length <= 3 && tokens <= 25_000);
  });

  test('Stop closes a stream that would never end', async () => {
    let closed;
    model.script(({ response }) => {
      closed = once(response, 'close');
      response.write(`data: ${JSON.stringify({ choices: [{ delta: { content: 'Thinking' } }] })}\n\n`);
    });
    const run = await begin(t.ext, await t.open(t.site.page(COUNTER)), 'Go');
    await run.when((chat) => last(chat, 'assistant')?.text === 'Thinking', 'the first words');
    await run.control('stop');
    assert.equal(last(await run.get(), 'end').outcome, 'stopped');
    await closed;
  });

  test('Stop ends a wait, and the action behind it never runs', t.chromeSuffices, async () => {
    const tab = await t.open(t.site.page(COUNTER));
    const wait = ['wait_for_element', { selector: '#late', timeout: 60_000 }];
    model.script(({ last: view }) => ({ calls: [wait, ['click_ax', { ref_id: refOf(view, 'Press') }]] }), { calls: [wait] }, 'It is there.');
    const run = await begin(t.ext, tab, 'Go');
    await run.when((chat) => last(chat, 'step')?.status === 'running', 'the wait');
    await run.control('stop');
    assert.deepEqual(all(await run.get(), 'step').map((step) => step.status), ['skipped', 'skipped']);
    // A wait that had lived on would see this no later than the next run's does.
    await tab.page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<p id=late>Late</p>'));
    await t.ext.chat(tab, 'Is it there?');
    assert.equal(await tab.page.$eval('button', (button) => button.textContent), 'Press');
  });

  test('bad arguments and a stale ref are explained, and a claim of success after them is not taken', t.chromeSuffices, async () => {
    const tab = await t.open(t.site.page(COUNTER));
    model.script({ calls: [['click_ax', '{"ref_id": e1']] }, async ({ text }) => {
      await tab.page.$eval('button', (button) => button.remove());
      return { calls: [['click_ax', { ref_id: refOf(text, 'Press') }]] };
    }, done);
    const chat = await t.ext.chat(tab, 'Press it');
    assert.match(all(chat, 'step')[0].detail, /^INVALID_ARGUMENT: The arguments are not valid JSON.*Send it again/);
    assert.match(all(chat, 'step')[1].detail, /^STALE_REF: /);
    assert.equal(last(chat, 'end').outcome, 'partial');
  });

  test('a claim of success is not taken while the page waits on a dialog', chromeOnly('only Chrome lets an extension see an open dialog'), async () => {
    const tab = await t.open(t.site.page('<button onclick="confirm(\'Sure?\')">Delete</button>'));
    tab.page.on('dialog', () => {});
    model.script(({ last: view }) => ({ calls: [['click_ax', { ref_id: refOf(view, 'Delete') }]] }), done, done, done);
    const chat = await t.ext.chat(tab, 'Delete it');
    assert.match(last(chat, 'step').detail, /^DIALOG_OPEN: /);
    assert.equal(last(chat, 'end').outcome, 'partial');
    await tab.close();
  });

  test('on a page that extensions may not touch, the model is told why and can still answer', async () => {
    const { id } = await t.ext.api('tabs.create', t.name === 'chrome' ? { url: 'chrome://version' } : {});
    // A new tab in Firefox is complete once on its blank page, before it has the real one.
    await until(() => t.ext.api('tabs.get', id).then(({ status, url }) => status === 'complete' && url !== 'about:blank'), 'the page');
    model.script(({ last: view }) => view.match(/(RESTRICTED_PAGE|URL_REJECTED): .*/)[0]);
    assert.match(last(await t.ext.chat({ id, mode: 'ask' }, 'What is this?'), 'assistant').text, /^[A-Z_]+: .+\. .+\.$/);
  });

  test('an approved plan grants the sites that the user left in it, and no other', t.chromeSuffices, async () => {
    const [kept, struck] = ['kept.localhost', 'struck.localhost'].map((host) => t.site.page(COUNTER, { host }));
    const tab = await t.open(t.site.page('<p>Start</p>'));
    await t.ext.send('settings.update', { patch: { always_plan: true } });
    await t.ext.answerWith({ plan: { kind: 'plan', steps: ['Press'], sites: ['kept.localhost'] }, flow: { kind: 'once' }, grant: { kind: 'deny' } });
    await t.ext.takePrompts();
    model.script(
      { calls: [['navigate', { url: kept }]] },
      { calls: [['update_plan', { steps: ['Press', 'Press again'], sites: ['kept.localhost', 'struck.localhost'] }], ['navigate', { url: kept }]] },
      ({ last: view }) => ({ calls: [['click_ax', { ref_id: refOf(view, 'Press') }], ['navigate', { url: struck }]] }),
      'One of two.',
    );
    const chat = await t.ext.chat(tab, 'Press both buttons');
    await t.ext.send('settings.update', { patch: { always_plan: false } });
    await t.ext.answerWith({ kind: 'once' });
    assert.deepEqual(all(chat, 'step').map((step) => step.status), ['failed', 'ok', 'ok', 'ok', 'declined']);
    const grants = (await t.ext.takePrompts()).filter((prompt) => prompt.question.kind === 'grant');
    assert.deepEqual(grants.map((prompt) => prompt.question.site), ['struck.localhost']);
  });

  test('a killed worker orders nothing twice and loses no message', chromeOnly('only Chrome ends its worker'), async (context) => {
    context.diagnostic(JSON.stringify(await orderUnderFire(t, 8)));
    await t.ext.useModel(model);
  });

  test('after the browser restarts, a run waits to be continued', t.chromeSuffices, async (context) => {
    const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'tabwright-profile-'));
    let ext = await Extension.launch(t.name, { profile });
    context.after(() => ext.close().then(() => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 })));
    await ext.useModel(model);
    model.script(() => {}, ({ text, last: view }) => `${text.match(/Count them/)}: ${view.match(/\d+ kettles/)}`);
    const { conversation } = await begin(ext, await ext.open(t.site.page('<p>12 kettles</p>')), 'Count them');
    await until(() => model.requests.length === 1, 'the first request');
    await ext.close();
    ext = await Extension.launch(t.name, { profile });
    const get = () => ext.send('chat.get', { conversation });
    assert.deepEqual([(await get()).status.state, model.requests.length], ['interrupted', 1]);
    await ext.send('chat.control', { conversation, control: 'resume' });
    assert.equal((await until(async () => last(await get(), 'end') && last(await get(), 'assistant'), 'the answer')).text, 'Count them: 12 kettles');
  });
});
