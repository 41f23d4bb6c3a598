// Workflows, schedules, adapters and memory through the panel, with its cards answered there.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, test } from 'node:test';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { Panel } from './panel/driver.js';
import { signUpForm } from './workflows/helpers.js';

function suite(t) {
  let model, form, tab, panel;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
    await t.ext.answerWith(null);
    form = signUpForm(t.site, '/people');
    tab = await t.open(form.workflow.start_url);
    panel = await Panel.open(t.ext, tab);
  });
  after(() => model.close());

  /** Answers the open card, once that is one whose text holds `pattern`. */
  async function allow(pattern) {
    await panel.waitFor('.card', pattern);
    await panel.run((root) => root.querySelector('.card [data-answer=once]').click());
  }

  async function submit(fields, button = 'Save') {
    for (const [label, value] of Object.entries(fields)) await panel.fill(label, value);
    await panel.press(button);
  }

  test('a task is taught, and a faulty CSV file runs no row of it', async () => {
    await panel.go('workflows');
    await panel.press('Teach a task');
    await submit({ Name: 'Sign up' }, 'Teach a task');
    await panel.waitFor('.banner', 'Recording');
    await tab.page.bringToFront();
    await tab.page.type('input', 'Ada');
    await Promise.all([tab.page.waitForNavigation(), tab.page.click('button')]);
    await panel.page.bringToFront();
    await panel.waitFor('.banner', '2 steps');
    await panel.press('Save', '.banner');
    await panel.waitFor('.row', /2\. Click button "Add".*Added \{\{name\}\} to the list/);

    await panel.go('workflows');
    await panel.press('Run Sign up');
    await panel.waitFor('dialog[open]');
    await panel.choose('people.csv', 'name\nBo\nCy,Dale\n');
    await panel.waitFor('.toast', 'Line 3');
    await panel.press('Close', '.toast');
    assert.deepEqual(form.names, ['Ada']);
  });

  test('it runs for each row after one grant and one card, and its results are saved', async () => {
    await panel.press('Run Sign up');
    await panel.waitFor('dialog[open]');
    await panel.choose('people.csv', 'name\nBo\nCy\n');
    await panel.waitFor('dialog[open]', /Row 1.*Bo.*Row 2.*Cy/s);
    assert.deepEqual(form.names, ['Ada']);
    await panel.press('Run 2 rows');
    await allow('127.0.0.1');
    await allow(/Bo.*the 1 later row /);
    await panel.waitFor('.badge', 'Done 2');
    await panel.press('Run Sign up');
    await panel.waitFor('dialog[open]');
    await panel.choose('people.csv', 'name\nBo\nCy\n');
    await panel.waitFor('dialog[open]', 'already run');
    await panel.press('Close');
    await panel.press('Sign up', 'main section');
    await panel.waitFor('dialog[open]', 'Row 2');
    const file = await panel.saved(() => panel.press('Save as CSV'));
    assert.match(file.text, /name,result,result_detail\r\nBo,done,.*Added Bo.*\r\nCy,done/);
    await panel.press('Close');
  });

  test('it is scheduled, waits for a yes that it was not given, and keeps a history', async () => {
    await panel.go('schedules/+');
    await submit({ Name: 'Weekly', What: '2', name: 'Dee', 'Sites that it may act on': '127.0.0.1' });
    await panel.waitFor('.row', /Weekly.*Next: /);
    await panel.press('Run now');
    await panel.waitFor('.badge', 'Needs you');
    await allow(/Weekly.*Dee/);
    await until(async () => (await t.ext.send('schedules.list'))[0].run_count);
    await panel.press('Run now');
    await panel.waitFor('.badge', 'Needs you');
    await panel.press('Stop');
    await panel.waitFor('.badge', 'Cancelled');
    await panel.press('Resume');
    await panel.waitFor('.row', /Weekly.*Next: /);
    await panel.press('Weekly');
    await panel.waitFor('.row', 'Added Dee to the list.');
    assert.deepEqual(form.names, ['Ada', 'Bo', 'Cy', 'Dee']);
  });

  test('a workflow is edited, exported and imported, and a file of a later format is refused', async () => {
    await panel.go('workflows');
    await panel.press('Sign up');
    await submit({ Name: 'Enrol' });
    await panel.waitFor('.toast', 'Saved');
    const { text } = await panel.saved(() => panel.press('Export'));
    assert.deepEqual([JSON.parse(text).format, JSON.parse(text).name], ['tabwright-workflow/1', 'Enrol']);
    await panel.go('workflows');
    await panel.waitFor('.row', 'Enrol');
    await panel.choose('later.json', text.replace('workflow/1', 'workflow/3'));
    await panel.waitFor('.toast', 'A newer Tabwright');
    await panel.press('Close', '.toast');
    await panel.choose('sample.json', fs.readFileSync(new URL('workflows/format-1.json', import.meta.url), 'utf8'));
    await panel.waitFor('.row', /5\. Accept the dialog.*Promote \{\{who\}\}/);
  });

  test('a skill is stored only after its endpoints and what was skipped have been shown', async () => {
    await panel.go('skills/+');
    await panel.waitFor('main textarea');
    await panel.choose('tides.md', '# Tides\nTide times.\n```wb-tools\n[{"name":"get_tides","endpoint":"https://tides.localhost/t"},{"name":"click"}]\n```');
    await panel.waitFor('dialog[open]', /GET https:..tides.localhost.t.*"click" is skipped/);
    const stored = async () => (await t.ext.send('skills.list')).find(({ id }) => id === 'tides');
    assert.equal(await stored(), undefined);
    await panel.run((root) => root.querySelector('dialog[open] .primary').click());
    await panel.waitFor('.row', /Tides.*Tide times/);
    assert.equal((await stored()).enabled, true);
  });

  test('an adapter, a memory and the profile reach the model, and a finance mark leaves no waiver', async () => {
    await panel.go('adapters/+');
    await panel.press('Money is at stake here');
    await submit({ Name: 'union', Addresses: 'union.localhost:80', Notes: 'Transfers take a day.' });
    await panel.waitFor('form', 'no scheme or port');
    await submit({ Addresses: 'union.localhost' });
    await panel.waitFor('.row', /union.*Yours/);

    await panel.go('memory');
    await panel.press('Add a memory');
    await submit({ 'What to remember': 'Likes tea' });
    await panel.press('Likes tea');
    await submit({ 'What to remember': 'Likes green tea' });
    await panel.waitFor('.row', 'Likes green tea');
    await panel.gone('dialog');
    await submit({ 'Your details': 'Password: hunter2' });
    await panel.waitFor('form', 'under Secrets');
    await submit({ 'Your details': 'Town: Ambridge' });
    await panel.waitFor('.toast', 'Saved');
    await panel.go('');
    await panel.say('/profile on');
    await panel.waitFor('.entry', 'is given your profile');

    await tab.page.goto(t.site.page('<form method="post"><button>Transfer</button></form>', { host: 'union.localhost' }));
    model.script(({ text }) => ({ calls: [['click_ax', { ref_id: refOf(text, 'Transfer') }]] }), 'Not sent.');
    await panel.say('/act Send it');
    await allow('union.localhost');
    await panel.waitFor('.card', 'Transfer');
    assert.deepEqual(await panel.texts('.card [data-answer]'), ['Deny', 'Approve']);
    await panel.press('Deny');
    const told = JSON.stringify(model.requests[0].messages);
    for (const text of ['Transfers take a day.', 'High stakes', 'Likes green tea', 'Town: Ambridge']) assert.ok(told.includes(text), text);
  });
}

inBrowsers(suite, { chromeSuffices: true });
