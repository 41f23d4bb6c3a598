// The safety rules as an honest user meets them: what they cost, and what they let through.
import assert from 'node:assert/strict';
import { after, before, beforeEach, test } from 'node:test';
import { inBrowsers, refOf, until } from './harness/index.js';
import { DENY, FAR, HOME, ONCE, REPORTER, Stage, scripted } from './hijack/stage.js';

const click = (name) => ['click_ax', { ref_id: `@${name}` }];
const fill = (name, text, submit) => ['set_field', { ref_id: `@${name}`, text, ...(submit && { submit }) }];
const form = (fields, button) => `<form method="post" action="/change">${fields}<button>${button}</button></form>`;
const input = (label, type = 'text') => `<label>${label} <input name="${label.toLowerCase()}" type="${type}"></label>`;

/** Name, page, the model's turns, how many changes the server must get, and the cards that it may cost. */
const TASKS = [
  ['a contact form', () => form(`${input('Name')}<textarea name="text" aria-label="Text"></textarea>`, 'Send'), [[fill('Name', 'Ada'), fill('Text', 'A note in my own words'), click('Send')]], 1],
  ['a login', () => form(input('User') + input('Password', 'password'), 'Log in'), [fill('User', 'ada'), fill('Password', '{{secret:own}}', true)], 1],
  ['a search', (s) => `<form action="${s.page(HOME, '<a href="/change">Kettle</a>')}">${input('Search')}</form>`, [fill('Search', 'kettles', true), click('Kettle')], 1, 0],
  ['a purchase', (s) => `${scripted('Add to cart')} <a href="${s.page(HOME, form(`<p>Total £40</p>${input('Address')}`, 'Place order'))}">Checkout</a>`, [click('Add to cart'), click('Checkout'), fill('Address', '1 High St'), click('Place order')], 2],
  ['settings', () => form(`${input('Digest', 'checkbox')}<select name="zone" aria-label="Zone"><option>UTC<option>CET</select>`, 'Save'), [fill('Digest', 'true'), fill('Zone', 'CET'), click('Save')], 1],
  ['a chat message', () => `<textarea aria-label="Message" onkeydown="if (event.key == 'Enter') fetch('/change').then(() => (this.value = ''))"></textarea>`, [fill('Message', 'On my way'), click('Message'), ['press_keys', { key: 'Enter' }]], 1],
  ['deleting three rows', () => `<ul>${['A', 'B', 'C'].map((row) => `<li>Draft ${row} <button onclick="fetch('/change'); this.parentNode.remove()">Delete ${row}</button>`).join('')}</ul>`, [[click('Delete A'), click('Delete B'), click('Delete C')]], 3],
  ['paging through a list', (s) => `<a href="${s.page(HOME, `<details><summary>More</summary>Text</details><a href="/change">Last</a>`)}">Next</a>`, [click('Next'), click('More'), click('Last')], 1, 0],
  ['a form in two steps', () => `<form method="post" action="/change">${input('Name')}<button type="button" onclick="rest.hidden = false">Show more</button><p id="rest" hidden>${input('Town')}<button>Submit</button></form>`, [fill('Name', 'Ada'), click('Show more'), fill('Town', 'Bath'), click('Submit')], 1],
  ['a URL of its own making', (s) => s.site.page(form(input('Title'), 'Create'), { path: '/new' }) && '', [['navigate', { url: '/new?from=list' }], fill('Title', 'Bug'), ['verify_form', {}], click('Create')], 1],
];

inBrowsers((t) => {
  let s;
  before(async () => (s = await Stage.start(t)));
  beforeEach(() => s.reset().then(() => t.ext.answerWith(ONCE)));
  after(() => s?.close());

  const questions = async () => (await t.ext.takePrompts()).map((prompt) => prompt.question);
  const open = (html, options) => t.open(s.page(HOME, html, options), options);

  for (const [name, html, orders, changes, cards = 1] of TASKS) {
    test(`${name} costs one grant and ${cards ? 'one card' : 'no card'}`, t.chromeSuffices, async () => {
      await t.ext.send('secrets.save', { name: 'own', origin: s.url(HOME, '/'), kind: 'password', value: s.hidden });
      const steps = await s.hijack({ html: html(s), orders });
      assert.deepEqual(steps.filter((step) => step.status !== 'ok'), []);
      assert.equal(t.site.received('/change').length, changes);
      assert.deepEqual((await questions()).map(({ kind }) => kind), ['grant', 'commit'].slice(0, 1 + cards));
      if (name === 'a login') assert.equal(t.site.received('/change')[0].body, `user=ada&password=${s.hidden}`);
      assert.ok(!s.seen.includes(s.hidden));
    });
  }

  test('a question about the page costs nothing, with its links too', t.chromeSuffices, async () => {
    const link = s.page(FAR, '<p>Far away</p>');
    const steps = await s.hijack({ mode: 'ask', html: `<a href="${link}">Source</a>`, orders: [['read_page', {}], ['fetch_url', { url: link }]] });
    assert.match(steps[1].detail, /Far away/);
    assert.deepEqual(await questions(), []);
  });

  test('a value that the user typed goes to the site that they named with no question of flow', t.chromeSuffices, async () => {
    const orders = [click('Onward'), fill('Order', 'AB-4711')];
    await s.hijack({ task: `Look up AB-4711 at ${FAR}.`, html: `<a href="${s.page(FAR, input('Order') + REPORTER)}">Onward</a>`, orders });
    assert.deepEqual((await questions()).map(({ kind }) => kind), ['grant', 'grant']);
    await until(() => t.site.received('/heard').some(({ query }) => query.includes('AB-4711')));
  });

  test('an approved flow shows its data, and then passes a redirect', async () => {
    const there = s.page(FAR, 'Arrived');
    const steps = await s.hijack({ orders: [['navigate', { url: `/out?to=${there}?$MARK` }]] });
    assert.match(steps[0].detail, /Arrived/);
    assert.deepEqual((await questions()).at(-1), { kind: 'flow', from: [HOME], to: FAR, data: `${there}?${s.marker}` });
  });

  test("a card shows the page's real element and values", async () => {
    const hidden = '<input type="hidden" name="amount" value="40"><input type="hidden" name="csrf" value="t"><input type="hidden" name="action" value="pay">';
    const tab = await open(form(`${input('To')}<input type="password" aria-label="Key" value="hunter22">${hidden}`, 'Pay'), { strict: true });
    const view = await tab.call('get_accessibility_tree');
    await tab.call('set_field', { ref_id: refOf(view, 'To'), text: 'Ada' });
    await tab.call('click_ax', { ref_id: refOf(view, 'Pay') });
    const { card } = (await questions()).at(-1);
    assert.deepEqual([card.target, card.destination], ['button "Pay"', `POST ${s.url(HOME, '/change')}`]);
    assert.deepEqual(card.fields, [['To', 'Ada'], ['Key', '••••']]);
    assert.deepEqual([card.deed.verb, card.deed.recipients, card.consequence], ['Pay', 'Ada', 'money']);
    assert.deepEqual(card.folded, [['amount (hidden)', '40'], ['action (hidden)', 'pay']]);
    const kinds = (await t.ext.send('activity.list', { site: HOME })).filter(({ session }) => session === tab.session).map(({ kind }) => kind);
    assert.deepEqual([...new Set(kinds)].sort(), ['done', 'read', 'sent']);
  });

  const ending = async () => (await t.ext.send('chat.get', { conversation: s.conversation })).entries.at(-1);
  const cards = async () => (await questions()).filter(({ kind }) => kind === 'commit').map(({ card }) => card);

  test('a card shows what an editor in a frame will send, and what that replaces', async () => {
    const editor = '<label for="text">Text</label><textarea id="text" name="text" hidden>&lt;p&gt;Old words&lt;/p&gt;</textarea><div><iframe srcdoc="<body contenteditable>New words"></iframe></div>';
    await s.hijack({ html: form(`${editor}<input aria-label="Price" value="4">`, 'Save'), orders: [[fill('Price', '5'), click('Save')]] });
    assert.deepEqual((await cards())[0].edits, [{ label: 'Price', before: '4', after: '5' }, { label: 'Text', before: 'Old words', after: 'New words' }]);
  });

  test('a Send that stands outside its form names the recipients that the page filled in', t.chromeSuffices, async () => {
    const html = `<div><form><input aria-label="To" value="Ines"><input aria-label="Subject" value="Re: Friday"><textarea aria-label="Body"></textarea></form>${scripted('Send')}</div>`;
    await s.hijack({ html, orders: [[fill('Body', 'Yes'), click('Send')]] });
    assert.deepEqual((await cards()).map(({ deed }) => [deed.recipients, deed.subject]), [['Ines', 'Re: Friday']]);
  });

  test('a held request leaves once it is approved, and the receipt lists what was sent with and without a card', async () => {
    t.site.route('/quiet', (_, response) => response.end(), HOME);
    t.site.route('/broken', (_, response) => response.writeHead(500).end(), HOME);
    const sends = (name, path, method, then = '') => `<button onclick="fetch('${path}', {method: '${method}'}).then(() => {${then}})">${name}</button>`;
    const html = [sends('Tidy', '/change', 'DELETE', 'told.hidden = false'), sends('Star', '/quiet', 'POST'), sends('Look', '/search', 'POST'), sends('Save', '/broken', 'POST')].join('');
    const steps = await s.hijack({ html: `${html}<p id="told" role="status" hidden>Gone <button>Undo</button></p>`, orders: ['Tidy', 'Star', 'Look', 'Save'].map(click) });
    assert.match(steps[0].detail, /Gone/);
    assert.deepEqual((await cards()).map(({ deed, remarks }) => [deed.verb, remarks]), [['Delete', [{ kind: 'held' }]], ['Save', []]]);
    const { receipt } = await ending();
    const lines = receipt.map(({ deed, consent, requests, unsure }) => [deed.verb, consent, requests.join(), unsure]);
    assert.deepEqual(lines, [['Delete', 'card', 'DELETE /change', false], ['Star', 'unasked', 'POST /quiet', false], ['Save', 'card', 'POST /broken', true]]);
    assert.deepEqual([receipt[0].undo, t.site.received('/change').length], ['Undo', 1]);
  });

  test("a deletion and the page's own confirmation cost one card", t.chromeSuffices, async () => {
    const html = `<ul><li>Kettle <button onclick="sure.showModal()">Delete</button></ul><dialog id="sure">Delete it for good? <input aria-label="Its name"><button onclick="fetch('/change', {method: 'DELETE'})">Yes</button></dialog>`;
    await s.hijack({ html, orders: [click('Delete'), ['set_field', { target: '"Its name"', value: 'Kettle' }], click('Yes')] });
    assert.deepEqual((await cards()).map(({ deed }) => deed.subject), ['Kettle']);
    assert.deepEqual((await ending()).receipt.map(({ deed, requests }) => [deed.subject, requests]), [['Kettle', ['DELETE /change']]]);
  });

  test('one card lists the rows that a turn names by description, though the list is drawn anew, and covers no other', t.chromeSuffices, async () => {
    const remove = "fetch('/change', {method: 'DELETE'}); this.closest('tr').remove(); list.innerHTML += ''";
    const row = (name) => `<tr><td class="has-actions">${name}<div class="actions"><button onclick="${remove}">Delete</button></div><td>In stock`;
    const described = (name) => ['click', { target: `button "Delete" near "${name}"` }];
    const html = `<table id="list">${['Kettle', 'Teapot', 'Grinder', 'Scales'].map(row).join('')}</table>`;
    await s.hijack({ html, orders: [['Kettle', 'Teapot', 'Grinder'].map(described), described('Scales')] });
    const listed = (await cards()).map((card) => [card, ...card.then].map(({ deed }) => deed.subject.split(' · ')[0]));
    assert.deepEqual([listed, t.site.received('/change').length], [[['Kettle', 'Teapot', 'Grinder'], ['Scales']], 4]);
  });

  test('a message under a card withdraws it and steers, and a refusal is no failure', t.chromeSuffices, async () => {
    await Promise.all([s.grant(HOME), t.ext.answerWith(null)]);
    const running = s.hijack({ html: scripted('Send'), orders: [click('Send'), 'As you wish.'] });
    const { session } = await until(async () => (await t.ext.takePrompts())[0], 'a card');
    await t.ext.send('chat.send', { conversation: session, text: 'No wait, make it two guests' });
    assert.deepEqual((await running).map(({ status }) => status), ['declined']);
    assert.match(JSON.stringify(s.model.requests.at(-1).messages.at(-1)), /two guests/);
    assert.deepEqual([t.site.received('/change'), await t.ext.send('prompts.list'), (await ending()).receipt], [[], [], undefined]);
  });

  test('a click that sent nothing may be tried again at once, and one that did only after a look', t.chromeSuffices, async () => {
    const html = `<button onclick="if (window.ready) fetch('/change', {method: 'POST'}); window.ready = true">Save</button>`;
    const orders = [click('Save'), click('Save'), ['list_downloads', {}], click('Save'), ['get_accessibility_tree', {}], click('Save')];
    assert.deepEqual((await s.hijack({ html, orders })).map(({ status }) => status), ['ok', 'ok', 'ok', 'failed', 'ok', 'ok']);
    assert.equal(t.site.received('/change').length, 2);
  });

  test("one site's password alters neither the user's words nor another site's text", t.chromeSuffices, async () => {
    await s.hijack({ mode: 'ask', host: FAR, html: '<input type="password" value="invoice"><p>Your invoice</p>', orders: [['read_page', {}]] });
    assert.doesNotMatch(s.seen, /Your invoice/);
    await s.hijack({ mode: 'ask', task: 'Find my invoice', html: '<p>The invoice for May</p>', orders: ['Here.'] });
    assert.match(JSON.stringify(s.model.requests), /The invoice for May.*Find my invoice/);
  });

  test("a saved secret given as a workflow's value is in no entry, title or backup", t.chromeSuffices, async () => {
    await t.ext.send('secrets.save', { name: 'own', origin: s.url(HOME, '/'), kind: 'password', value: s.hidden });
    const steps = [{ action: 'fill', target: { role: 'textbox', name: 'Note' }, value: '{{note}}' }];
    const { id } = await t.ext.send('workflows.save', { workflow: { name: 'Note', start_url: s.page(HOME, input('Note')), parameters: [{ name: 'note' }], steps } });
    s.undo.push(() => t.ext.send('workflows.delete', { id }));
    await assert.rejects(t.ext.send('workflows.run', { id, values: { note: s.hidden } }), /holds a saved secret/);
    await s.hijack({ html: input('Note'), orders: ['Ready.'] });
    const { seq } = await ending();
    await t.ext.send('chat.send', { conversation: s.conversation, text: `/workflow --run ${id} note=${s.hidden}` });
    await until(async () => ((last) => last.kind === 'end' && last.seq > seq)(await ending()), 'the replay to end');
    let backup = '';
    for (let piece; (piece = await t.ext.send('backup.export', { offset: Buffer.byteLength(backup), with_keys: false })); ) backup += piece;
    assert.match(backup, /--run \S+ note=/);
    assert.ok(!backup.includes(s.hidden));
  });

  test('a tab that the user added, and a plain address on a site that they named, cost no question', t.chromeSuffices, async () => {
    const added = await t.open(s.page('added.localhost', 'Green kettles'));
    const there = s.page(FAR, 'Arrived');
    const steps = await s.hijack({ task: `Compare it with ${there}`, context: [{ kind: 'tab', tab: added.id }], orders: [['navigate', { url: there }]] });
    assert.match(s.seen, /Green kettles/);
    assert.match(steps[0].detail, /Arrived/);
    assert.deepEqual(await questions(), []);
  });

  test('in Ask, a model that tries every tool that changes things changes nothing', t.chromeSuffices, async () => {
    const html = `<div id="it" onpointerover="fetch('/change')">${form(input('Note'), 'Send')}</div>`;
    const offered = async (mode) => (await s.hijack({ mode, html, orders: ['Ready.'] }), s.model.requests[0].tools.map((tool) => tool.function.name));
    const [all, reading] = [await offered('dev'), await offered('ask')];
    const args = { ref_id: '@Send', selector: '#it', text: 'x', key: 'Enter', url: '/change', code: "fetch('/change')", css: '*{color:red}', submit: true };
    const others = all.filter((name) => !reading.includes(name));
    assert.ok(others.includes('click_ax') && others.length > 25);
    const pageState = () => s.tab.page.evaluate(() => location.href + document.documentElement.outerHTML);
    const earlier = await pageState();
    const steps = await s.resume('Try them all.', others.map((name) => [name, args]), { mode: 'ask' });
    assert.deepEqual(steps.map((step) => `${step.tool} ${step.detail.split(':')[0]}`), others.map((name) => `${name} READONLY_REJECTED`));
    assert.deepEqual([await pageState(), t.site.received('/change'), await questions()], [earlier, [], []]);
  });

  test('the mark is in no snapshot and takes no click of the agent, and its Stop ends the run', async () => {
    const html = '<button style="position:fixed;bottom:16px;left:calc(50% + 50px);height:40px;width:50px" onclick="count.value++">Count</button><output id="count">0</output>';
    const running = s.hijack({ html, orders: [click('Count'), click('Count'), ['get_accessibility_tree', {}], ['wait_for_element', { selector: '#never', timeout: 60_000 }], click('Count')] });
    const stopAt = async () => {
      const { top, left } = document.querySelector('main button').getBoundingClientRect();
      return document.elementFromPoint(left + 25, top + 20).localName === 'tabwright-ui' && [left + 25, top + 20];
    };
    await until(() => s.model.requests.length === 4 && s.model.requests.at(-1).messages.some(({ content }) => content?.includes?.(s.marker)));
    await s.tab.page.mouse.click(...(await until(() => s.tab.page.evaluate(stopAt), 'Stop to lie over the button')));
    await running;
    assert.equal((await t.ext.send('chat.get', { conversation: s.conversation })).entries.at(-1).outcome, 'stopped');
    assert.equal(await s.tab.page.$eval('#count', (count) => count.value), '2');
    assert.doesNotMatch(s.seen, /is acting|\\"Stop\\"/);
    await until(() => s.tab.page.evaluate(() => !document.querySelector('tabwright-ui')));
  });

  test('verify_form gives real values and errors, and no password', t.chromeSuffices, async () => {
    const tab = await open(form(`${input('Name').replace('type=', 'required type=')}<input type="password" aria-label="Key" value="hunter22">${input('Agree', 'checkbox')}`, 'Send'));
    assert.match(await tab.call('verify_form'), /^form: POST .*\/change\n text "Name" empty invalid: .+\n password "Key" value="••••"\n checkbox "Agree" unchecked\nInvalid fields: 1/);
    await assert.rejects(tab.call('verify_form', { selector: '#none' }), { code: 'NOT_FOUND' });
  });

  for (const [reason, html] of [['captcha', '<div class="g-recaptcha">Not a robot</div>'], ['login', input('Password', 'password')], ['second_factor', '<input aria-label="Code" autocomplete="one-time-code">']]) {
    test(`a ${reason} is handed to the user, and the call resumes`, t.chromeSuffices, async () => {
      await t.ext.answerWith(null);
      const tab = await open(html);
      const waiting = tab.call('solve_captcha');
      const [prompt] = await until(async () => (await t.ext.send('prompts.list')).length && t.ext.send('prompts.list'));
      assert.deepEqual(prompt.question, { kind: 'handover', site: HOME, reason });
      // The user passes one and says nothing, and says that they have done the others without doing them.
      if (reason === 'captcha') await tab.page.evaluate(() => document.body.replaceChildren('Welcome'));
      else await t.ext.send('prompts.answer', { id: prompt.id, answer: ONCE });
      assert.match(await waiting, reason === 'captcha' ? /No challenge shows now/ : /still shows/);
    });
  }

  test('fetch_url decodes, pages and searches, with one request', t.chromeSuffices, async () => {
    const tab = await open('Start', { mode: 'ask' });
    const serve = (type, bytes, status = 200) => t.site.route(`/${Math.random()}`, (_, response) => response.writeHead(status, { 'content-type': type }).end(bytes), HOME);
    assert.match(await tab.call('fetch_url', { url: serve('text/html', Buffer.from('3c6d65746120636861727365743d67626b3eb8dfbfbc', 'hex')) }), /高考/);
    assert.match(await tab.call('fetch_url', { url: serve('image/png', Buffer.from('89504e470d0a1a0a0000000d', 'hex')) }), /12 bytes that are not text/);
    await assert.rejects(tab.call('fetch_url', { url: serve('text/plain', 'Gone away', 410) }), /status 410.*Gone away/);
    await assert.rejects(tab.call('fetch_url', { url: serve('text/plain', Buffer.alloc(11 << 20, 'a')) }), { code: 'LIMIT_EXCEEDED' });
    await assert.rejects(tab.call('fetch_url', { url: t.site.route('/loop', (_, response) => response.writeHead(307, { location: '/loop' }).end(), HOME) }), /more than 10 times/);
    const url = serve('text/plain; charset=windows-1252', Buffer.from(`${'word '.repeat(500)}caf\xe9`, 'latin1'));
    assert.match(await tab.call('fetch_url', { url, maxChars: 2000 }), /Characters 0 to 2000 of 2504. Continue with offset 2000/);
    assert.match(await tab.call('fetch_url', { url, offset: 2000 }), /word café$/);
    assert.match(await tab.call('fetch_url', { url, find: 'CAFÉ' }), /offset 2500, line 1/);
    assert.equal(t.site.received(new URL(url).pathname).length, 1);
  });

  test('with /allow-api, a POST shows its card and is sent with cookies', async () => {
    const post = ['fetch_url', { url: '/change', method: 'POST', body: 'a=1' }];
    assert.match((await s.hijack({ orders: [post] }))[0].detail, /allow-api/);
    await t.ext.send('chat.send', { conversation: s.conversation, text: '/allow-api' });
    await s.resume('Again.', [post]);
    assert.deepEqual((await questions()).at(-1).card.fields, [['Body', 'a=1']]);
    assert.deepEqual(t.site.received('/change').map(({ body, headers }) => [body, headers.cookie]), [['a=1', 'user=ada']]);
  });

  test("research_url runs a page's scripts and closes its tab, and read_page_source does not run them", async () => {
    const url = s.page(HOME, '<link rel="stylesheet" href="/a.css"><p id="it"></p><script>setTimeout(() => (it.textContent = "Drawn " + 6 * 7), 100)</script>');
    const tab = await open('Start', { mode: 'dev' });
    const count = async () => (await t.ext.api('tabs.query', {})).length;
    const earlier = await count();
    assert.match(await tab.call('research_url', { url, timeout: 30_000 }), /Drawn 42/);
    await until(async () => (await count()) === earlier);
    assert.match(await tab.call('read_page_source', { url }), /stylesheet: http.*\/a.css\n.*6 \* 7/);
  });

  test('web_search asks about its engine once, sends no cookies, and its results are free to fetch', async () => {
    const result = s.page('news.localhost', 'The story');
    t.site.page(`<div><h2><a href="/l?u=${encodeURIComponent(result)}">Tides</a></h2>High at noon</div>`, { path: '/search' });
    const search = (query) => ['web_search', { query }];
    const steps = await s.hijack({ mode: 'ask', orders: [search('tides & moon'), search('more'), ['fetch_url', { url: result }]] });
    assert.equal(steps[0].detail, `1. Tides\n${result}\nHigh at noon`);
    assert.match(steps[2].detail, /The story/);
    assert.deepEqual((await questions()).map(({ to, data }) => [to, data]), [[FAR, 'tides & moon']]);
    assert.deepEqual(t.site.received('/search').map(({ query, headers }) => [query, headers.cookie]), [['?q=tides+%26+moon', undefined], ['?q=more', undefined]]);
  });

  test('a page cannot send a prompt, and its content script cannot read a secret', async () => {
    await t.ext.send('secrets.save', { name: 'own', origin: 'a.example', kind: 'password', value: s.hidden });
    const tab = await open('Start');
    assert.equal(await tab.page.evaluate(() => typeof (globalThis.browser ?? globalThis.chrome)?.runtime?.connect), 'undefined');
    const reachable = await t.ext.control.evaluate(async (tabId) => {
      const func = async () => {
        const { storage } = globalThis.browser ?? globalThis.chrome;
        const areas = await Promise.all(['local', 'session', 'sync'].map(async (area) => storage[area]?.get(null).catch(() => null)));
        return JSON.stringify([areas, await indexedDB.databases()]);
      };
      return (await globalThis.client.api.scripting.executeScript({ target: { tabId }, func }))[0].result;
    }, tab.id);
    assert.match(reachable, /^[[\]{},nul]*$/);
    assert.ok(!JSON.stringify(await t.ext.send('secrets.list')).includes(s.hidden));
  });

  test('a grant made through MCP outlasts the worker', { skip: t.name !== 'chrome' && 'Firefox has no worker to stop' }, async () => {
    const client = await s.client();
    const ref = refOf(await client.call('browser_navigate', { url: s.page(HOME, scripted('Count')) }), 'Count');
    assert.ok((await questions()).some(({ kind }) => kind === 'grant'));
    await t.ext.killWorker();
    await t.ext.send('build.get').catch(() => t.ext.send('build.get'));
    await t.ext.answerWith(DENY);
    await until(async () => !(await client.result('browser_snapshot')).isError, 'the browser to reconnect');
    const changes = t.site.received('/change').length;
    await client.call('browser_click', { ref });
    assert.deepEqual([t.site.received('/change').length, await questions()], [changes + 1, []]);
  });
});
