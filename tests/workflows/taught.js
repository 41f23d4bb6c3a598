// Teaching beyond clicks and typing: other gestures, collecting, and mending by pointing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../harness/index.js';
import { base64, ended, replay, signUpForm, teach } from './helpers.js';

const DID = `<p role="status" id="out"></p><script>function did(what) {
  const request = new XMLHttpRequest(); request.open('POST', '/deed', false); request.send(what); }</script>`;

export function taughtTests(t) {
  /** Returns a function that lists what pages have reported since it was last called. */
  function deeds() {
    const all = [];
    t.site.route('/deed', ({ body }, response) => response.end(void all.push(body)));
    return () => all.splice(0);
  }

  async function point(page, at, selector) {
    await t.ext.send('workflows.teach_point', { at });
    await page.click(selector);
    await until(async () => !(await t.ext.send('workflows.teaching')).pointing, 'the element to be taken');
  }

  test('a hover, a click with a key, a double click and a drag are taught, and the row becomes a parameter', async () => {
    const done = deeds();
    const row = (name) => `<tr onmouseenter="this.cells[1].innerHTML = '<button onclick=&quot;did(\\'pinned ${name}\\')&quot;>Pin</button>'" onmouseleave="this.cells[1].innerHTML = ''">
      <td onclick="if (event.shiftKey) did('added ${name}')" ondblclick="did('opened ${name}')">${name}<td width="90" height="30"><td>${name.length} kg`;
    const column = (name, card = '') => `<div class="column" style="height: 90px; width: 140px" onpointerup="if (held) { this.append(held); did('moved to ${name}'); held = null }"><b>${name}</b>${card}</div>`;
    const url = t.site.page(`<table>${['Kettle', 'Toaster', 'Whisk'].map(row).join('')}</table><script>let held</script>
      <div style="display: flex; user-select: none">${column('Open', '<div onpointerdown="held = this">Descale</div>')}${column('Closed')}</div>${DID}`);
    const saved = await teach(t.ext, url, 'gestures', async ({ page, click }) => {
      await page.hover('tr:nth-child(2) td:last-child');
      await click('button');
      await page.keyboard.down('Shift');
      await click('tr:nth-child(2) td');
      await page.keyboard.up('Shift');
      await sleep(500);
      await page.click('tr:nth-child(2) td', { count: 2 });
      await page.hover('.column div');
      await page.mouse.down();
      await page.hover('.column + .column');
      await page.mouse.up();
    });
    assert.deepEqual(done(), ['pinned Toaster', 'added Toaster', 'opened Toaster', 'moved to Closed']);
    const workflow = await t.ext.send('workflows.make_parameter', { workflow: saved.workflow, step: 0, text: 'Toaster', name: 'item' });
    await t.ext.send('workflows.save', { id: saved.id, workflow });
    const { status, detail } = await replay(t.ext, saved.id, { item: 'Whisk' });
    assert.deepEqual([status, ...done()], ['done', 'pinned Whisk', 'added Whisk', 'opened Whisk', 'moved to Closed'], detail + JSON.stringify(workflow.steps));
    assert.match(await t.ext.send('workflows.export', { id: saved.id }), /tabwright-workflow\/2/);
  });

  test('a second tab is followed, and what cannot be recorded is said at once and left to the user', async () => {
    const done = deeds();
    const second = t.site.page(`<canvas></canvas><button onclick="did('signed'); out.textContent = 'Signed'">Sign</button>${DID}`);
    const { id, workflow } = await teach(t.ext, t.site.page(`<a href="${second}" target="_blank">Contract</a>`), 'tabs', async ({ click }) => {
      await click('a');
      const page = await until(async () => (await t.ext.browser.pages()).find((it) => it.url() === second), 'the second tab');
      await until(async () => (await page.click('canvas'), (await t.ext.send('workflows.teaching')).warnings.some((it) => it.includes('drawing'))), 'the warning');
      await page.click('button');
      await until(() => done().length);
    });
    assert.deepEqual(workflow.steps.map(({ action }) => action), ['click', 'tab', 'manual', 'click']);
    await t.ext.takePrompts();
    const { status, detail } = await replay(t.ext, id);
    assert.deepEqual([status, ...done()], ['done', 'signed'], detail);
    assert.ok((await t.ext.takePrompts()).some(({ question }) => /drawing/.test(question.detail)));
  });

  test('a value, and a table on every page of its pager, are collected for each row', async () => {
    const url = t.site.route('/orders', ({ query }, response) => {
      const { who, page = '1' } = Object.fromEntries(new URLSearchParams(query));
      const lines = [1, 2].map((line) => `<tr><td>${who} ${page}.${line}<td>${line === 1 ? '=1+1' : ''}`).join('');
      const next = page === '1' ? `<a href="/orders?who=${who}&page=2">Next</a>` : '<span>Next</span>';
      const found = `<dl><dt>Owes<dd>${who?.length} euros</dl><table><thead><tr><th>Order<th>Note<tbody>${lines}</table>${next}`;
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<form><label>Customer <input name="who"></label> <button>Find</button></form>${who ? found : ''}`);
    });
    const { id } = await teach(t.ext, url, 'orders', async (user) => {
      await user.type('input', 'Ada');
      await user.follow('button');
      await point(user.page, 'value', 'dd');
      await point(user.page, 'list', 'td');
      await point(user.page, 'pager', 'a');
      assert.doesNotMatch(user.page.url(), /page=2/);
    });
    const batch = await t.ext.send('workflows.run', { id, csv_base64: base64('customer\nGrace\n') });
    await ended(t.ext, batch.id);
    const lines = (await t.ext.send('batches.export', { id: batch.id })).trim().split('\r\n');
    assert.deepEqual(lines.map((line) => line.split(',').slice(0, 5).join()), [
      'customer,Owes,Order,Note,result',
      "Grace,5 euros,Grace 1.1,'=1+1,done",
      'Grace,5 euros,Grace 1.2,,done',
      "Grace,5 euros,Grace 2.1,'=1+1,done",
      'Grace,5 euros,Grace 2.2,,done',
    ], lines.join('\n'));
  });

  test('a step that fits two elements is mended by pointing, and the replay goes on', async (test) => {
    const done = deeds();
    const start_url = t.site.page(`<h2>Old</h2><button onclick="did('old')">Go</button><h2>New</h2><button id="new" onclick="did('new')">Go</button>${DID}`);
    const steps = [{ action: 'click', target: { role: 'button', name: 'Go' } }];
    const { id } = await t.ext.send('workflows.save', { workflow: { name: 'Go', start_url, steps } });
    const mending = (on) => Promise.all([t.ext.send('settings.update', { patch: { mend_workflows: on } }), t.ext.answerWith(on ? { grant: { kind: 'once' }, commit: { kind: 'once' } } : { kind: 'once' })]);
    test.after(() => mending(false));
    await mending(true);
    const batch = await t.ext.send('workflows.run', { id });
    const prompt = await until(async () => (await t.ext.send('prompts.list')).find(({ question }) => /^Point out/.test(question.title)), 'the question');
    const page = await until(async () => (await t.ext.browser.pages()).find((it) => it.url() === start_url), 'the tab');
    await sleep(300);
    await page.click('#new');
    assert.deepEqual(done(), []);
    await t.ext.send('prompts.answer', { id: prompt.id, answer: { kind: 'once' } });
    const [{ status, detail }] = (await ended(t.ext, batch.id)).rows;
    assert.deepEqual([status, ...done()], ['done', 'new'], detail);
    assert.equal((await t.ext.send('workflows.list')).find((saved) => saved.id === id).mended[0].target.heading, 'New');
  });

  test('a dry run fills the form and does not send it', async () => {
    const form = signUpForm(t.site, '/rehearsed');
    const { id } = await t.ext.send('workflows.save', { workflow: form.workflow });
    const batch = await t.ext.send('workflows.run', { id, values: { name: 'Ada' }, dry: true });
    assert.match((await ended(t.ext, batch.id)).rows[0].detail, /stopped before step 2 of 2/);
    assert.deepEqual(form.names, []);
  });
}
