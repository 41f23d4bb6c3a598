// The panel's pages with the real background, and its cards with a staged one.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { Model, inBrowsers, until } from './harness/index.js';
import { Panel } from './panel/driver.js';
import { QUESTIONS, conversation } from './panel/samples.js';
import { StagedPanel } from './panel/staged.js';

const SKILL = `# Charts\n\nDraws charts.\n\n\`\`\`webbrain-tools\n[{"name":"chart","description":"Draws","endpoint":"https://charts.example/draw"},{"name":"broken"}]\n\`\`\``;

function pages(t) {
  let model, tab, panel;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
    tab = await t.open(t.site.page('<h1>Kettles</h1>'), { mode: 'ask' });
    panel = await Panel.open(t.ext, tab);
  });
  after(() => model.close());

  const stored = (command, holds) => until(async () => holds(await t.ext.send(command)), `${command} to change`);

  test('history is searched, exported, reopened and deleted', async () => {
    model.script('Oolong is a tea.', 'Comté is a cheese.');
    await t.ext.chat(tab, 'About drinks');
    await t.ext.chat(tab, 'About food', { fresh: true });
    await panel.press('History');
    await panel.waitFor('.row-title', 'About food');
    await panel.fill('Search conversations', 'oolong');
    await until(async () => String(await panel.texts('.row-title')) === 'About drinks');
    const file = await panel.saved(() => panel.press('Export About drinks'));
    assert.equal(file.name, 'about-drinks.md');
    assert.match(file.text, /## You\n\nAbout drinks\n\n## Tabwright\n\nOolong is a tea\./);
    await panel.press('About drinks');
    await panel.waitFor('.answer', 'Oolong');

    await panel.press('History');
    await panel.press('Delete About food');
    await panel.press('Cancel');
    assert.equal((await t.ext.send('chat.list')).length, 2);
    await panel.press('Delete About food');
    await panel.waitFor('dialog[open]');
    await panel.press('Delete');
    await stored('chat.list', (list) => String(list.map(({ title }) => title)) === 'About drinks');
  });

  test('a slash command is completed from the keyboard', async () => {
    await panel.go('');
    await panel.type('/ac');
    await panel.waitFor('[role=option][aria-selected=true]', '/act');
    await panel.page.keyboard.press('Tab');
    assert.equal(await panel.draft(), '/act ');
    await panel.page.keyboard.press('Enter');
    await panel.waitFor('.segments [aria-pressed=true]', 'Act');
  });

  test('language and theme change at once, and a bad number is refused', async () => {
    await panel.go('general');
    await panel.fill('Theme', 'dark');
    await panel.fill('Language', 'zh-CN');
    await panel.waitFor('h1', '通用');
    assert.deepEqual(await panel.run(({ documentElement: root }) => [root.lang, root.dataset.theme]), ['zh-CN', 'dark']);
    await panel.fill('语言', '');
    await panel.fill('Step limit', '-3');
    await panel.waitFor('.toast', 'needs a number');
    assert.equal((await t.ext.send('settings.get')).max_steps, 130);
    await panel.press('Close', '.toast');
  });

  test('a site is blocked and unblocked, and a switch keeps the focus', async () => {
    await panel.go('permissions');
    await panel.fill('Site to block', 'https://www.bank.example/login');
    await panel.press('Block');
    await stored('permissions.list', (list) => list[0]?.site === 'bank.example');
    await panel.press('Remove bank.example');
    await stored('permissions.list', (list) => list.length === 0);

    await panel.go('adapters');
    await panel.fill('Search sites', 'github');
    await panel.waitFor('.row-title', 'github');
    await panel.page.focus('.row [role=switch]');
    await panel.page.keyboard.press('Space');
    await panel.waitFor('.row [aria-checked=false]:focus', 'github');
  });

  test('a skill shows its endpoints and what was left out before it is stored', async () => {
    await panel.go('skills/+');
    await panel.choose('charts.md', SKILL);
    await panel.waitFor('dialog[open] code', 'https://charts.example/draw');
    await panel.waitFor('dialog[open] .note', 'broken');
    const isStored = (skills) => skills.some(({ name, enabled }) => name === 'Charts' && enabled);
    assert.equal(isStored(await t.ext.send('skills.list')), false);
    await panel.press('Approve and turn on');
    await stored('skills.list', isStored);
  });

  test('a schedule is stored as the form shows it', async () => {
    await panel.go('schedules/+');
    await panel.fill('Name', 'Price');
    await panel.fill('What', '1');
    await panel.fill('Tell me when', '"£29"');
    await panel.fill('Time', '07:45');
    await panel.press('Thu');
    await panel.press('Save');
    await panel.waitFor('.row', 'Thu · 07:45');
    const [{ schedule }] = await t.ext.send('schedules.list');
    assert.deepEqual(schedule.task, { kind: 'watch', url: tab.page.url(), condition: '"£29"', keep: false, beep: false });
    assert.deepEqual(schedule.rule, { kind: 'calendar', hour: 7, minute: 45, weekdays: [4], month_days: [] });
    await panel.press('Pause');
    await panel.waitFor('.badge', 'Paused');
  });

  test('a workflow is imported, edited and replayed for each row of a CSV file', async () => {
    const start_url = t.site.page('<form action="/found"><label>Word <input name="q"></label><button>Look</button></form>');
    t.site.page('<h1>Found</h1>', { path: '/found' });
    const steps = [{ action: 'fill', value: '{{word}}', target: { role: 'textbox', name: 'Word' } }, { action: 'click', target: { role: 'button', name: 'Look' } }];
    const { id } = await t.ext.send('workflows.save', { workflow: { name: 'Look up', start_url, parameters: [{ name: 'word' }], steps } });
    await panel.go(`workflows/${id}`);
    const file = await panel.saved(() => panel.press('Export'));
    await t.ext.send('workflows.delete', { id });
    await panel.go('workflows');
    await panel.waitFor('.empty');
    await panel.choose(file.name, file.text);

    await panel.press('1. Fill in');
    await panel.fill('Value', 'green {{word}}');
    await panel.press('Done');
    await panel.gone('dialog');
    await panel.press('Save');
    await panel.waitFor('.toast', 'Saved');
    await panel.press('Back');
    await panel.press('Run Look up');
    await panel.waitFor('dialog[open]');
    await panel.choose('words.csv', 'word\ntea\nkettle\n');
    await panel.press('Run 2 rows');
    await panel.waitFor('.badge', 'Done 2');
    assert.deepEqual(t.site.received('/found').map(({ query }) => query), ['?q=green+tea', '?q=green+kettle']);
  });

  test('a backup brings back what was deleted, and holds a secret only when asked to', async () => {
    await panel.go('secrets');
    await panel.press('Add a secret');
    for (const [label, value] of [['Name', 'shop'], ['Site', 'https://shop.example'], ['Value', 'correct-horse']]) await panel.fill(label, value);
    await panel.press('Save');
    await panel.waitFor('.row', 'https://shop.example');
    await panel.go('memory');
    await panel.press('Add a memory');
    await panel.fill('What to remember', 'Likes green tea');
    await panel.press('Save');
    await panel.waitFor('.row', 'Likes green tea');

    await panel.go('backup');
    assert.doesNotMatch((await panel.saved(() => panel.press('Save a backup'))).text, /correct-horse/);
    await panel.press('Include keys and secrets');
    const file = await panel.saved(() => panel.press('Save a backup'));
    const contents = () => Promise.all(['chat.list', 'memory.list', 'secrets.list', 'workflows.list'].map((name) => t.ext.send(name)));
    const original = await contents();
    await t.ext.send('chat.delete', { conversation: original[0][0].id });
    await t.ext.send('memory.forget', { id: original[1][0].id });
    await t.ext.send('secrets.delete', { name: 'shop' });

    for (const [text, outcome] of [[file.text.slice(0, 500), 'Nothing was changed'], [file.text, 'Restored']]) {
      await panel.choose(file.name, text);
      await panel.waitFor('dialog[open]');
      await panel.press('Restore');
      await panel.waitFor('.toast', outcome);
    }
    assert.deepEqual(await contents(), original);
  });
}

function cards(t) {
  let panel;
  before(async () => {
    panel = await StagedPanel.open(t.ext, await t.open(t.site.page('<h1>Kettles</h1>')));
  });

  const question = (kind) => QUESTIONS.find((each) => each.kind === kind);
  const open = (id, asked, more) => panel.emit({ type: 'prompt_opened', prompt: { id, session: 'c1', asker: null, tab: null, question: asked, ...more } });

  async function answerTo(asked, act) {
    await open('p', asked);
    await panel.waitFor('.card');
    await act();
    const { answer } = await panel.sent('prompts.answer');
    await panel.emit({ type: 'prompt_closed', id: 'p' });
    await panel.gone('.card');
    return answer;
  }

  test('each kind of card sends the answer that the user gave', async () => {
    const presses = [['grant', 'Always', 'always'], ['flow', 'Deny', 'deny'], ['commit', 'Approve', 'once'], ['handover', 'I have done it', 'once'], ['confirm', 'Deny', 'deny']];
    for (const [kind, label, expected] of presses) assert.deepEqual(await answerTo(question(kind), () => panel.press(label)), { kind: expected });
    assert.deepEqual(await answerTo(question('clarify'), () => panel.press('Green')), { kind: 'text', text: 'Green' });
    const edit = () => panel.fill('Steps, one a line', 'Only look\n\n').then(() => panel.fill('Sites', '')).then(() => panel.press('Approve and start'));
    assert.deepEqual(await answerTo(question('plan'), edit), { kind: 'plan', steps: ['Only look'], sites: [] });
    const files = [{ name: 'a.txt', mime: 'text/plain', base64: 'aGk=' }];
    assert.deepEqual(await answerTo(question('pick_files'), () => panel.choose('a.txt', 'hi')), { kind: 'files', files });
  });

  test('a card spells out hidden characters, and offers no waiver where there may be none', async () => {
    const card = { target: 'button "Pay"', page_url: '', destination: null, fields: [['Amount', '\u202e001']] };
    await answerTo({ kind: 'commit', site: 'bank.example', waivable: false, card }, async () => {
      assert.deepEqual(await panel.texts('.card [data-answer]'), ['Deny', 'Approve']);
      await panel.waitFor('.card dd', '‹U+202E›001');
      await panel.press('Deny');
    });
  });

  test('a card from elsewhere shows on any page, and neither a newer card nor a double click gets past it', async () => {
    await panel.show('settings');
    await open('first', question('grant'), { session: 'bridge', asker: 'my-agent' });
    await open('second', question('grant'));
    await panel.waitFor('.card', /Asked by my-agent.*1 more waiting/);
    const { x, y } = await (await panel.page.$('[data-answer=once]')).clickablePoint();
    await panel.page.mouse.click(x, y);
    assert.equal((await panel.sent('prompts.answer')).id, 'first');
    await panel.emit({ type: 'prompt_closed', id: 'first' });
    await panel.gone('.card-source > *');
    await panel.run((root) => root.querySelector('[data-answer=once]').dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 2 })));
    await panel.press('Deny');
    assert.deepEqual(await panel.sent('prompts.answer'), { id: 'second', answer: { kind: 'deny' } });
  });

  test('a message that is refused comes back into the box', async () => {
    await panel.show('', { 'chat.send': { code: 'STORAGE_ERROR', message: 'The disk is full.' } });
    await panel.say('Keep me');
    await panel.waitFor('.toast', 'The disk is full.');
    assert.equal(await panel.draft(), 'Keep me');
  });

  test('streaming into a long conversation redraws only the last block, and follows the end until the user scrolls up', async () => {
    const bodies = Array.from({ length: 1000 }, (_, seq) => (seq % 2 ? { kind: 'assistant', text: `Answer ${seq}\n\nMore`, thinking: '' } : { kind: 'user', text: 'Why?', context: [] }));
    const long = { ...conversation('ask', { state: 'running' }, ...bodies), id: 'long' };
    const from = (earlier) => ({ ...long, earlier, entries: long.entries.slice(earlier, earlier + 100) });
    await panel.show('', { 'chat.open': from(900), 'chat.get': from(800) });
    await panel.waitFor('.earlier', '900');
    const stream = (text) => panel.emit({ type: 'delta', conversation: 'long', seq: 999, text, thinking: false }).then(() => panel.waitFor('.answer p', text.trim()));
    const distance = () => panel.run((root) => ((box) => box.scrollHeight - box.scrollTop - box.clientHeight)(root.querySelector('.transcript')));
    await panel.run((root) => root.querySelectorAll('.entry p').forEach((paragraph) => (paragraph.dataset.old = '')));
    await stream(' and more');
    assert.deepEqual(await panel.texts('.entry p:not([data-old])'), ['More and more']);
    await stream('\n\nA new paragraph');
    await until(async () => (await distance()) < 2, 'the end to be in view');

    await panel.run((root) => void (root.querySelector('.transcript').scrollTop -= 300));
    await panel.waitFor('.latest');
    await stream('\n\nAnother');
    await panel.settled();
    assert.ok((await distance()) > 300);
    await panel.press('Go to the latest');
    await until(async () => (await distance()) < 2, 'the end to be in view');

    await panel.press('Show earlier');
    await panel.waitFor('.earlier', '800');
    assert.deepEqual([(await panel.sent('chat.get')).before, (await panel.texts('.entry')).length], [900, 200]);
  });

  test('a request that looks like a task suggests Act, and switches nothing by itself', async () => {
    await panel.show('', { 'research.route': { label: 'controlled_browse', confidence: 0.9 } });
    await panel.type('Book a table');
    await panel.waitFor('.banner', 'This looks like something to do.');
    assert.deepEqual(await panel.texts('.segments [aria-pressed=true]'), ['Ask']);
    await panel.press('Switch to Act');
    assert.equal((await panel.sent('chat.mode')).mode, 'act');
  });

  test('the read-only package offers Ask alone', async () => {
    await panel.show('', { 'build.get': { browser: 'chrome', read_only: true } });
    assert.deepEqual(await panel.texts('.segments button'), ['Ask']);
  });
}

describe('pages', () => inBrowsers(pages, { chromeSuffices: true }));
// Firefox's driver cannot run a script before an extension's page does, which staging needs.
describe('cards and states', () => inBrowsers(cards, { browsers: ['chrome'] }));
