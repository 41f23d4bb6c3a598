import assert from 'node:assert/strict';
import { after, before, beforeEach, test } from 'node:test';
import { homeFor } from './harness/bridge.js';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { base64, commandKilledHalfway, ended, killedHalfway, replay, signUpForm, teach } from './workflows/helpers.js';
import { taughtTests } from './workflows/taught.js';
import { SCENES, serve } from './workflows/scenes.js';

inBrowsers((t) => {
  let model;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
  });
  beforeEach(async () => {
    model.script();
    await t.ext.send('settings.update', { patch: { mend_workflows: false } });
  });
  after(() => model.close());

  const recordings = new Map();

  /** The scene called `name` and its workflow, which the first test to need it records from the user. */
  async function recorded(name) {
    if (!recordings.has(name)) {
      const scene = serve(t.site, name);
      const { id } = await teach(t.ext, scene.url, name, scene.task);
      recordings.set(name, { name, scene, id, taught: scene.deeds() });
    }
    return recordings.get(name);
  }

  async function allRecorded() {
    const all = [];
    for (const name of Object.keys(SCENES)) all.push(await recorded(name));
    return all;
  }

  /** Replays every recorded scene, several at a time. */
  async function replayAll(change) {
    const results = [];
    const queue = await allRecorded();
    const work = async () => {
      for (let next; (next = queue.shift()); ) {
        const { name, scene, id } = next;
        scene.change = change;
        results.push({ name, expected: scene.done, ...(await replay(t.ext, id, scene.values)), deeds: scene.deeds() });
      }
    };
    await Promise.all(Array.from({ length: 5 }, work));
    assert.equal(results.length, 10);
    assert.equal(model.requests.length, 0);
    return results;
  }

  test('ten tasks are recorded from the user', async () => {
    for (const { name, taught } of await allRecorded()) assert.equal(taught.length, 1, name);
  });

  for (const change of ['plain', 'changed']) {
    test(`ten workflows replay on ${change} pages with no model call`, change === 'plain' ? {} : t.chromeSuffices, async () => {
      const results = await replayAll(change);
      assert.deepEqual(results.filter(({ status, deeds, expected }) => status !== 'done' || String(deeds) !== String(expected)), []);
    });
  }

  for (const change of ['gone', 'twin']) {
    test(`ten workflows touch no wrong element: ${change}`, t.chromeSuffices, async () => {
      const results = await replayAll(change);
      assert.deepEqual(results.filter(({ status, deeds }) => status !== 'failed' || deeds.length), []);
    });
  }

  taughtTests(t);

  test('a run is saved without its password, exported, imported and replayed by the model', t.chromeSuffices, async () => {
    const url = t.site.page(`<form method="post" action="/in"><label>User <input name="user"></label>
      <label>Password <input name="pw" type="password"></label><label><input type="checkbox" name="stay"> Stay</label><button>Enter</button></form>`);
    t.site.page('<h1>Welcome back</h1>', { path: '/in' });
    const tab = await t.open(url);
    const set = (text, name, value) => ['set_field', { ref_id: refOf(text, name), text: value }];
    model.script(
      ({ text }) => ({ calls: [set(text, 'User', 'ada'), set(text, 'Password', 'tr0ub4dor'), ['click_ax', { ref_id: refOf(text, 'Stay') }], ['click_ax', { ref_id: refOf(text, 'Enter') }]] }),
      'Signed in.',
    );
    const { id: conversation } = await t.ext.chat(tab, 'Sign in');
    const file = await t.ext.send('workflows.export', { id: (await t.ext.send('workflows.save_run', { conversation, name: 'Sign in' })).id });
    assert.doesNotMatch(file, /tr0ub4dor/);
    assert.equal(JSON.parse(file).steps.at(-1).expect.text, 'Welcome back');

    const { id } = await t.ext.send('workflows.import', { base64: base64(file) });
    await t.ext.send('secrets.save', { name: 'password', origin: new URL(url).origin, kind: 'password', value: 'c0rrect-horse' });
    model.script({ calls: [['shortcuts_list']] }, { calls: [['shortcuts_execute', { id, values: { user: 'bo' } }]] }, 'Done.');
    await t.ext.chat(tab, 'Again, as bo', { fresh: true });
    assert.match(model.requests[1].messages.at(-1).content, new RegExp(`${id}: Sign in .*\\[user\\]`));
    assert.equal(t.site.received('/in').at(-1).body, 'user=bo&pw=c0rrect-horse&stay=on');

    model.script();
    await t.ext.chat(tab, `/workflow --run ${id} user="cy d"`, { fresh: true });
    assert.match(t.site.received('/in').at(-1).body, /^user=cy\+d&/);
    assert.equal(model.requests.length, 0);
  });

  test('a taught password is never stored', async () => {
    const url = t.site.page('<label>Password <input type="password" oninput="echo.textContent = this.value"></label><p id="echo"></p><button>Go</button>');
    const saved = await teach(t.ext, url, 'secret', async (user) => (await user.type('input', 'tr0ub4dor'), user.click('button')));
    assert.equal(saved.workflow.steps[0].value, '{{secret:password}}');
    assert.doesNotMatch(JSON.stringify(saved), /tr0ub/);
  });

  test('the model mends a renamed target, with a yes, and never picks another row', t.chromeSuffices, async () => {
    await t.ext.send('settings.update', { patch: { mend_workflows: true } });
    const form = signUpForm(t.site, '/renamed');
    form.workflow.steps[1].target.name = 'Sign up';
    const { id } = await t.ext.send('workflows.save', { workflow: form.workflow });
    const stored = async () => (await t.ext.send('workflows.list')).find((saved) => saved.id === id);
    model.script(({ text }) => refOf(text, 'Add'));
    await t.ext.takePrompts();
    assert.equal((await replay(t.ext, id, { name: 'Ada' })).status, 'done');
    assert.ok((await t.ext.takePrompts()).some(({ question }) => /would use button "Add"/.test(question.detail)));
    assert.equal((await stored()).workflow.steps[1].target.name, 'Sign up');
    await t.ext.send('workflows.settle_mend', { id, accept: true });
    assert.equal((await stored()).workflow.steps[1].target.name, 'Add');

    const { scene, id: rows } = await recorded('table row');
    scene.change = 'gone';
    model.script(({ text }) => [...text.matchAll(/"Remove" \[(e\d+)\]/g)].at(-1)[1]);
    assert.equal((await replay(t.ext, rows)).status, 'failed');
    assert.deepEqual([model.requests.length, scene.deeds()], [1, []]);
  });

  test('a dialog that a lesson could not see is put to the user, and another one is never accepted', async () => {
    let question = 'Remove order 17?';
    const page = () => `<button onclick="if (confirm('${question}')) { fetch('/removed'); out.textContent = 'Removed' }">Remove</button><p id="out">`;
    const url = t.site.route('/asks', (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page()));
    const { id } = await teach(t.ext, url, 'asks', async (user) => {
      user.page.once('dialog', (dialog) => dialog.accept());
      await user.click('button');
      await until(() => t.site.received('/removed').length);
    });
    await t.ext.takePrompts();
    assert.match((await replay(t.ext, id)).detail, /saw: Removed/);
    assert.ok((await t.ext.takePrompts()).some((prompt) => /the page says: Remove order 17/.test(prompt.question.detail)));
    await t.ext.send('workflows.settle_mend', { id, accept: true });

    question = 'Remove order 18?';
    assert.equal((await replay(t.ext, id)).status, 'done');
    assert.ok((await t.ext.takePrompts()).every((prompt) => prompt.question.kind !== 'confirm'));
    question = 'Remove all orders?';
    const { status, detail } = await replay(t.ext, id);
    assert.deepEqual([status, t.site.received('/removed').length], ['failed', 3]);
    assert.match(detail, /says "Remove all orders\?"/);
  });

  test("a run's dialog is replayed for other values, and a run that typed into one is not saved", async () => {
    const url = t.site.page(`<label>Name <input id="who"></label><p id="out"></p>
      <button onclick="if (confirm('Invite ' + who.value + '?')) out.textContent = 'Invited ' + who.value + ' today'">Invite</button>
      <button onclick="out.textContent = prompt('Why?')">Explain</button>`);
    const tab = await t.open(url);
    const click = (name) => ({ text }) => ({ calls: [['click_ax', { ref_id: refOf(text, name) }]] });
    const save = async () => t.ext.send('workflows.save_run', { conversation: (await t.ext.chat(tab, 'Do it')).id, name: 'Invite' });
    const fill = ({ text }) => ({ calls: [['set_field', { ref_id: refOf(text, 'Name'), text: 'Ada' }]] });
    model.script(fill, click('Invite'), { calls: [['handle_dialog', { accept: true }]] }, 'Invited.');
    const { id, workflow } = await save();
    assert.deepEqual(workflow.steps[2], { action: 'dialog', accept: true, message: 'Invite {{name}}?', expect: { text: 'Invited {{name}} today' } });
    assert.match((await replay(t.ext, id, { name: 'Grace' })).detail, /saw: Invited Grace today/);

    model.script(click('Explain'), { calls: [['handle_dialog', { accept: true, text: 'Because' }]] }, 'Explained.');
    const refusal = await save().catch((error) => error);
    assert.equal(await tab.page.$eval('#out', (out) => out.textContent), 'Because');
    assert.match(refusal.message, /text typed into a dialog/);
  });

  test('a CSV run has one grant, one card and a true result for each row', t.chromeSuffices, async () => {
    const form = signUpForm(t.site, '/people');
    const { id } = await t.ext.send('workflows.save', { workflow: form.workflow });
    await t.ext.takePrompts();
    const started = await t.ext.send('workflows.run', { id, csv_base64: base64('\ufeffName;Note\r\nAda;x\r\nTaken;y\r\n=1+1;z\r\n') });
    assert.deepEqual((await ended(t.ext, started.id)).rows.map((row) => row.status), ['done', 'unknown', 'done']);
    assert.deepEqual(form.names, ['Ada', 'Taken', '=1+1']);
    assert.deepEqual((await t.ext.takePrompts()).map(({ question }) => question.kind), ['grant', 'commit']);
    assert.match(await t.ext.send('batches.export', { id: started.id }), /Taken,unknown,.*That name is taken.*\r\n'=1\+1,done/);
  });

  test('a CSV run outlives its worker and repeats no row', { skip: t.name !== 'chrome' && 'only Chrome ends its worker' }, async () => {
    const { rows, submitted, batch } = await killedHalfway(t.ext, t.site, 4, async () => (await t.ext.killWorker(), t.ext));
    assert.deepEqual(submitted, rows);
    assert.deepEqual(batch.rows.map((row) => row.status), ['done', 'done', 'unknown', 'done']);
  });

  test('`tabwright workflow` carries on after it is killed, and repeats no row', t.chromeSuffices, async (test) => {
    const home = await homeFor(test);
    await home.serve();
    await home.pair(t.ext);
    const { rows, submitted, results } = await commandKilledHalfway(home, [], t.site, 4);
    assert.deepEqual(submitted, rows);
    // The browser lives on, and may have seen the third row through.
    assert.match(String(results), /^done,done,(unknown|done),done$/);
  });
});
