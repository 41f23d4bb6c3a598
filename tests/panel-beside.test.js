// The browser's real side panel while tabs come and go. In Chrome its input is real too; Firefox's driver cannot reach
// the sidebar, so there it is worked by script.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { pdf, pdfText } from './harness/files.js';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { Panel } from './panel/driver.js';

inBrowsers((t) => {
  let model, panel, ownTabs;
  const tabIds = async () => (await t.ext.api('tabs.query', {})).map((tab) => tab.id);
  const withKeys = { skip: t.name !== 'chrome' && "Firefox's driver cannot send keys to the sidebar" };

  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model, { vision: false });
    panel = await Panel.openBeside(t.ext);
    ownTabs = await tabIds();
  });
  afterEach(async () => {
    await panel.go('');
    await t.ext.api('tabs.remove', (await tabIds()).filter((id) => !ownTabs.includes(id)));
  });
  after(() => model.close());

  const page = (title, html = '') => t.site.page(`<!doctype html><title>${title}</title>${html}`);

  async function show(tab, title) {
    await t.ext.api('tabs.update', tab.id, { active: true });
    await panel.waitFor('h1', title);
    await panel.waitFor('.welcome, .entry');
  }

  async function visit(title, html) {
    const tab = await t.open(page(title, html));
    await show(tab, title);
    return tab;
  }

  test('a conversation follows its run into a new tab, and is one click away from any other', async () => {
    const other = await visit('News');
    await visit('Home', `<a target="_blank" href="${page('Inbox', '<p>3 letters</p>')}">Inbox</a>`);
    model.script(({ text }) => ({ calls: [['click_ax', { ref_id: refOf(text, 'Inbox') }]] }), () => {}, ({ text }) => `I see ${text.match(/\d letters/)}.`);
    await panel.switchTo('Act');
    await panel.say('Go through the inbox');
    await until(() => model.requests.length === 2, 'the click');
    const inbox = await until(async () => (await t.ext.api('tabs.query', { title: 'Inbox' }))[0], 'the new tab');
    await show(inbox, 'Inbox');
    await panel.waitFor('.bubble', 'Go through the inbox');
    await panel.click('Pause');
    await panel.waitFor('.run-bar', 'Paused');

    await show(other, 'News');
    await panel.waitFor('.elsewhere', /Go through the inbox.*Paused in another tab/);
    assert.deepEqual(await panel.texts('.bubble'), []);
    await panel.click('Show', '.elsewhere');
    await panel.waitFor('.bubble', 'Go through the inbox');
    await show(inbox, 'Inbox');
    await panel.click('Stop');
    await panel.waitFor('.entry.end', 'Stopped');
    await panel.say('What is here?');
    await panel.waitFor('.answer', 'I see 3 letters.');
  });

  test('a closed tab says where its conversation went', t.chromeSuffices, async () => {
    await visit('News');
    const tab = await visit('Shop');
    model.script(() => {});
    await panel.say('Which is cheaper?');
    await until(() => model.requests.length, 'the request');
    await t.ext.api('tabs.remove', tab.id);
    await panel.waitFor('.elsewhere', /Which is cheaper\?.*Its tab was closed/);
    await panel.click('Show', '.elsewhere');
    await panel.waitFor('.entry.end', 'Stopped');
  });

  test('Ask opens a page that the user names from a new tab, and no other', t.chromeSuffices, async () => {
    await t.ext.send('settings.update', { patch: { allow_private_networks: true } });
    const [named, unnamed] = ['named', 'unnamed'].map((name) => t.site.page(`<!doctype html><title>${name} page</title><p>Open at 9</p>`, { host: `${name}.localhost` }));
    await t.ext.api('tabs.create', {});
    await panel.waitFor('.welcome', 'name one in your message');
    const open = (url) => ({ calls: [['research_url', { url, show: true, timeout: 30_000 }]] });
    model.script(open(unnamed), open(named), ({ last }) => last.match(/Open at \d/)[0]);
    await panel.say(`When does ${named} open?`);
    await panel.waitFor('h1', 'named page');
    await panel.waitFor('.answer', 'Open at 9');
    assert.deepEqual((await t.ext.api('tabs.query', { url: '*://*.localhost/*' })).map((tab) => tab.url), [named]);
  });

  test('a draft stays with its conversation, also when the panel is loaded again', withKeys, async () => {
    const first = await visit('First');
    await panel.type('Half a thought');
    await visit('Second');
    assert.equal(await panel.draft(), '');
    await panel.page.reload();
    await show(first, 'First');
    await until(async () => (await panel.draft()) === 'Half a thought', 'the draft');
  });

  test('a message that is sent while a conversation opens goes to no other', withKeys, async () => {
    const [shop, news] = [await visit('Shop'), await visit('News')];
    model.script('Noted.');
    // An open transaction holds up the background's reads, as a slow disk would.
    await t.ext.control.evaluate(async () => {
      const database = await new Promise((resolve) => (indexedDB.open('tabwright').onsuccess = ({ target }) => resolve(target.result)));
      const store = database.transaction('records', 'readwrite').objectStore('records');
      const hold = () => (globalThis.isReleased ? database.close() : (store.get('').onsuccess = hold));
      hold();
    });
    await t.ext.api('tabs.update', shop.id, { active: true });
    await panel.waitFor('.waiting', 'Opening');
    await panel.page.type('#message', 'For the shop\n');
    await t.ext.control.evaluate(() => void (globalThis.isReleased = true));
    await panel.waitFor('.answer', 'Noted.');
    const said = async (tab) => (await t.ext.send('chat.open', { tab: tab.id })).entries[0]?.text;
    assert.deepEqual([await said(shop), await said(news)], ['For the shop', undefined]);
  });

  test('numbers are typed key by key, with a point or a comma', withKeys, async () => {
    const stored = (name, value) => until(async () => (await t.ext.send('settings.get'))[name] === value, `${name} to be ${value}`);
    await panel.go('general');
    for (const [typed, value] of [['0.50', 0.5], ['1,25', 1.25], ['.5', 0.5], ['', null]]) {
      await panel.typeInto('Spending cap', typed);
      await stored('spending_cap', value);
    }
    for (const [typed, refusal] of [['0', 'at least 1'], ['2,5', 'whole number'], ['1,000', 'such as 1000']]) {
      await panel.typeInto('Step limit', typed);
      await panel.waitFor('.toast', refusal);
    }
    await panel.click('Close', '.toast');
    await stored('max_steps', 130);
  });

  test('the panel says which files the model will not get, and the rest reach it as text', async () => {
    await visit('Shop');
    const workbook = (rows) => t.ext.send('tables.workbook', { sheets: [{ name: 'People', rows }] }).then((file) => Buffer.from(file, 'base64'));
    const [first, second] = [await workbook([['Name'], ['Zoë']]), await workbook([['Name'], ['Bo']])];
    const picture = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');
    const files = [
      ['people.xlsx', first],
      ['people.xlsx', second],
      ['cut.xlsx', first.subarray(0, 300), 'damaged'],
      ['cut.pdf', pdf([pdfText('Lost')]).subarray(0, 200), 'damaged'],
      ['tool.bin', Buffer.alloc(600, Buffer.from([0, 1, 2, 255])), 'not text'],
      ['dot.gif', picture, 'not set to see images'],
    ];
    for (const [count, [name, bytes, reason]] of files.entries()) {
      await panel.choose(name, bytes, '');
      await until(async () => (await panel.texts('.composer .chip')).length === count + 1, name);
      if (reason) await panel.waitFor('.file-notes .note', new RegExp(`will not get ${name}.*${reason}`));
    }
    assert.equal((await panel.texts('.file-notes .note')).length, 4);
    model.script('Two people.');
    await panel.click('Send');
    await panel.waitFor('.answer', 'Two people.');
    const sent = JSON.stringify(model.requests[0].messages);
    assert.match(sent, /\| Zoë \|.*people \(2\)\.xlsx.*\| Bo \|/);
    assert.doesNotMatch(sent, /AAEC\/wAB|UEsDB/);
  });

  test('a sent message becomes a prompt with a blank', withKeys, async () => {
    await visit('Shop');
    model.script('Yes.');
    await panel.say('Is it in stock?');
    await panel.waitFor('.entry.end');
    await panel.click('Keep as a prompt');
    await panel.typeInto('Name', 'help');
    await panel.typeInto('Message', 'Is {{item}} in stock?');
    await panel.click('Save');
    await panel.waitFor('dialog .note', '/help is not free');
    await panel.typeInto('Name', 'Stock check');
    await panel.click('Save');
    await panel.gone('dialog');
    await panel.type('/stock');
    await panel.waitFor('[role=option]', '/stock-check');
    await panel.page.keyboard.press('Enter');
    await panel.typeInto('item', 'the kettle');
    await panel.click('Done');
    await until(async () => (await panel.draft()) === 'Is the kettle in stock?', 'the filled prompt');
  });

  test('a run carries on after a panic in the background', async () => {
    await visit('Shop');
    model.script(() => {}, 'Still here.');
    await panel.say('Are you there?');
    await until(() => model.requests.length, 'the request');
    // The module panics if it gets no random bytes, which it needs for the conversation of another tab.
    await t.ext.inBackground(({ crypto }) => {
      crypto.getRandomValues = () => {
        delete crypto.getRandomValues;
        throw new Error('No randomness');
      };
    });
    await assert.rejects(t.ext.send('chat.open', { tab: (await t.ext.api('tabs.create', { active: false })).id }), { code: 'NOT_CONNECTED' });
    await panel.waitFor('.answer', 'Still here.');
    await panel.waitFor('.entry.end');
  });
});
