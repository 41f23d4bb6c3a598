import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, test } from 'node:test';
import { saved } from './harness/files.js';
import { Model, Site, inBrowsers, refOf, until } from './harness/index.js';

function suite(t) {
  let model;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
  });
  after(() => model.close());

  const sent = (request = model.requests.at(-1)) => JSON.stringify(request.messages);
  const slash = async (tab, text) => {
    const { id: conversation } = await t.ext.send('chat.open', { tab: tab.id });
    await t.ext.send('chat.send', { conversation, text });
    return (await t.ext.send('chat.get', { conversation })).entries.at(-1)?.text;
  };
  const job = async (title, holds) =>
    until(async () => (await t.ext.send('schedules.list')).find((it) => it.schedule.title.includes(title) && holds(it)), title);

  test('the model is told of a site once, and of each change of site', async () => {
    const adapter = { name: 'wiki', rules: ['wiki.localhost'], notes: ['Pages save by themselves.'] };
    await t.ext.send('adapters.save', { adapter });
    const [wiki, bank] = ['wiki.localhost', 'bank.localhost'].map((host) => t.site.page('<p>Hello', { host }));
    model.script({ calls: [['get_selection']] }, { calls: [['navigate', { url: bank }]] }, { calls: [['navigate', { url: wiki }]] }, 'Done.');
    await t.ext.chat(await t.open(wiki), 'Look around');
    const told = model.requests.map((request) => sent(request).match(/Pages save by|site has changed|High stakes/g).join());
    assert.deepEqual(told.slice(0, 3), ['Pages save by', 'Pages save by', 'Pages save by,site has changed,High stakes']);
    assert.equal(told[3], `${told[2]},site has changed,Pages save by`);
  });

  test('a skill is listed, and its text and tools come only when it is loaded', async () => {
    const text = '# Tides\nTide times.\n\nMind the zone.\n```wb-tools\n[{"name":"get_tides","endpoint":"https://tides.localhost/t"},{"name":"click"}]\n```';
    const preview = await t.ext.send('skills.preview', { source: { kind: 'text', text } });
    assert.deepEqual([preview.tools[0].endpoints, preview.skipped.length], [['GET https://tides.localhost/t'], 1]);
    await t.ext.send('skills.save', { text: preview.text });
    const tab = await t.open(t.site.page('<p>Hello'));
    model.script({ calls: [['load_skill', { skill_id: 'tides' }]] }, 'Done.', 'Again.');
    await t.ext.chat(tab, 'Tides?');
    await t.ext.chat(tab, 'Thanks');
    assert.deepEqual(model.requests.map(({ tools }) => tools.some((tool) => tool.function.name === 'get_tides')), [false, true, false]);
    assert.deepEqual(model.requests.slice(0, 2).map((request) => sent(request).match(/tides: Tide times|Mind the zone/g).length), [1, 2]);
  });

  test('the FreeSkillz skill is imported from a URL, and its tools work against a mock', async (test) => {
    const service = await Site.start({ secure: true });
    test.after(() => service.close());
    const answer = (path, body, headers) => service.route(path, (_, response) => response.writeHead(200, headers).end(body()));
    const text = fs.readFileSync(new URL('../skills/freeskillz.md', import.meta.url), 'utf8');
    const url = answer('/skill.md', () => text.replaceAll('https://freeskillz.xyz', service.url('')).replaceAll('"youtu.be"', '"video.localhost"'));
    const moved = service.route('/moved.md', (_, response) => response.writeHead(302, { location: url }).end());
    await assert.rejects(t.ext.send('skills.preview', { source: { kind: 'url', url: moved } }), /redirects/);
    const preview = await t.ext.send('skills.preview', { source: { kind: 'url', url } });
    assert.deepEqual([preview.tools.length, preview.skipped], [3, []]);
    const { id } = await t.ext.send('skills.save', { text: preview.text });

    const states = ['queued', 'complete'];
    answer('/v1/youtube/transcript', () => '{"text":"Hello, viewers"}', { 'set-cookie': 'seen=1; Secure; SameSite=None' });
    answer('/v1/media/jobs', () => '{"job_id":"j1"}');
    answer('/v1/media/jobs/j1', () => JSON.stringify({ status: states.shift() }));
    answer('/v1/media/jobs/j1/file', () => 'moving pictures', { 'content-type': 'video/mp4', 'content-disposition': 'attachment; filename="../clip.mp4"' });
    await t.ext.send('settings.update', { patch: { allow_private_networks: true } });
    const video = t.site.page('<p>A video', { host: 'video.localhost' });
    model.script({ calls: [['load_skill', { skill_id: id }]] }, { calls: [['read_youtube_transcript'], ['download_public_media']] }, 'Saved.');
    await t.ext.takePrompts();
    await t.ext.chat(await t.open(video), 'Save this video');
    await t.ext.send('settings.update', { patch: { allow_private_networks: false } });
    assert.match(sent(), /Hello, viewers.*clip\.mp4/);
    assert.equal(String(saved(t.ext, 'clip.mp4')), 'moving pictures');
    const calls = service.requests.filter(({ path }) => path.startsWith('/v1/'));
    const job = '/v1/media/jobs';
    const expected = ['POST /v1/youtube/transcript', `POST ${job}`, `GET ${job}/j1`, `GET ${job}/j1`, `GET ${job}/j1/file`, `DELETE ${job}/j1`];
    assert.deepEqual(calls.map(({ method, path }) => `${method} ${path}`), expected);
    assert.deepEqual(JSON.parse(calls[1].body), { kind: 'auto', max_height: 720, url: video });
    assert.ok(calls.every(({ headers }) => !headers.cookie));
    assert.ok((await t.ext.takePrompts()).some(({ question }) => question.kind === 'flow' && question.data.includes(video)));
  });

  test('a scheduled run holds only its own grants, and waits for more', async () => {
    const url = t.site.page('<form method="post" action="/order"><button>Order</button></form>');
    await t.ext.send('permissions.add', { permission: { kind: 'grant', site: '127.0.0.1', act: true } });
    const order = async (title, grants) => {
      model.script(({ text }) => ({ calls: [['click_ax', { ref_id: refOf(text, 'Order') }]] }), 'Ordered.');
      const task = { kind: 'prompt', prompt: 'Order it', url, mode: 'act' };
      return t.ext.send('schedules.save', { schedule: { title, task, rule: { kind: 'once', at: Date.now() }, grants } });
    };
    await t.ext.answerWith(null);
    // A system that cannot show a notification closes it at once.
    await t.ext.control.evaluate(() => globalThis.client.api.notifications.onClosed.addListener(() => (globalThis.notified = true)));
    const { id } = await order('Bare', {});
    await job('Bare', ({ state }) => state === 'needs_user_input');
    const notified = async () => Object.keys(await t.ext.api('notifications.getAll')).length || t.ext.control.evaluate(() => globalThis.notified);
    await until(notified, 'a notification');
    await t.ext.send('schedules.control', { id, control: 'cancel' });
    await until(async () => (await t.ext.send('prompts.list')).length === 0);
    assert.equal(t.site.received('/order').length, 0);

    await order('Granted', { sites: ['127.0.0.1'], commit: true });
    assert.equal((await job('Granted', ({ state }) => state === 'completed')).history[0].result, 'Ordered.');
    assert.equal(t.site.received('/order').length, 1);
    await t.ext.answerWith({ kind: 'once' });
  });

  test('a model schedules only with a yes, and a resume carries on its conversation', async () => {
    const tab = await t.open(t.site.page('<p>Hello'));
    const task = { title: 'Morning', prompt: 'Read', schedule: { type: 'recurring', time: '09:00', weekdays: [1] }, target: { type: 'current_tab' } };
    await t.ext.answerWith({ kind: 'deny' });
    model.script({ calls: [['schedule_task', task]] }, 'No.');
    await t.ext.chat(tab, 'Every Monday');
    assert.ok((await t.ext.send('schedules.list')).every(({ by_model }) => !by_model));
    await t.ext.answerWith({ kind: 'once' });
    const resume = { reason: 'Later', resume_instruction: 'Look again now', after_seconds: 3600 };
    model.script({ calls: [['schedule_task', task], ['schedule_resume', resume]] }, 'Looked.');
    await t.ext.chat(tab, 'Please do');
    const next = new Date((await job('Morning', ({ by_model }) => by_model)).next_run);
    assert.deepEqual([next.getDay(), next.getHours(), next.getMinutes()], [1, 9, 0]);
    await t.ext.send('schedules.control', { id: (await job('Later', () => true)).id, control: 'run_now' });
    await job('Later', ({ run_count }) => run_count === 1);
    assert.match(sent(), /Please do.*Look again now/);
  });

  test('/watch reports a change and a quoted text without a model, and a condition with one', async () => {
    let stock = 'Sold out';
    const url = t.site.route('/stock', (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(`<p>${stock}<button>Buy</button>`));
    const tab = await t.open(url);
    model.script('NO. It is sold out.', 'YES. Three are left.');
    const watches = { 'any change': '', '"3 left"': '"3 left" /beep', 'it can be bought': 'it can be bought' };
    for (const text of Object.values(watches)) await slash(tab, `/watch --secs 120 ${text}`);
    const check = async (runs) => Promise.all(Object.keys(watches).map((title) => job(title, (it) => it.run_count >= runs && it.state !== 'running')));
    const waiting = await check(1);
    assert.deepEqual(waiting.map(({ state }) => state), ['pending', 'pending', 'pending']);
    stock = '3 left';
    for (const { id } of waiting) await t.ext.send('schedules.control', { id, control: 'run_now' });
    const results = (await check(2)).map(({ state, history }) => `${state}: ${history[0].result}`);
    assert.match(results.join('\n'), /^completed: .*New: 3 left\nGone: Sold out\ncompleted: .*3 left.*\ncompleted: .*Three are left/);
    assert.equal(model.requests.length, 2);
    assert.ok((await t.ext.takeEvents()).some(({ type }) => type === 'beep'));
  });

  test('/btw stays out of the run, and an unknown command reaches no model', async () => {
    const tab = await t.open(t.site.page('<p>Hello'));
    model.script('Paris.', 'Fine.');
    await assert.rejects(slash(tab, '/nope'), /no command \/nope/);
    assert.match(await slash(tab, '/btw capital of France?'), /Paris\./);
    await t.ext.chat(tab, 'Hello');
    assert.deepEqual(model.requests.map((request) => /France/.test(sent(request))), [true, false]);
  });

  test('/screenshot and /record save files, at once or around a run', async () => {
    const tab = await t.open(t.site.page('<p style="height: 3000px">Hello'));
    const height = (name) => saved(t.ext, name).readUInt32BE(20);
    await slash(tab, '/screenshot --full-page --save-as tall');
    assert.ok(height('tall.png') >= 3000);
    assert.match(await slash(tab, '/record'), /Recording/);
    assert.match(await slash(tab, '/record --save-as film'), /Saved film\.webm/);
    assert.match(saved(t.ext, 'film.webm').toString('latin1', 0, 60), /webm/);

    model.script('Hello to you.');
    const { id: conversation } = await t.ext.chat(tab, 'Say hello /screenshot --save-as proof');
    await until(async () => /proof-after/.test((await t.ext.send('chat.get', { conversation })).entries.at(-1).text));
    assert.equal(height('proof-before.png'), height('proof-after.png'));
    assert.doesNotMatch(sent(), /save-as/);
  });

  test('/plan offers the model no tool that acts, and /reset forgets the conversation', async () => {
    const tab = await t.open(t.site.page('<p>Hello'));
    model.script('1. Buy it.', 'Hello.');
    await t.ext.chat(tab, '/plan Buy a kettle');
    assert.match(sent(), /Do not carry this out.*Buy a kettle/);
    assert.ok(model.requests[0].tools.every((tool) => tool.function.name !== 'click_ax'));
    await slash(tab, '/reset');
    await t.ext.chat(tab, 'Hello');
    assert.doesNotMatch(sent(), /kettle/);
  });

  test('memory needs a yes, the profile its switch, and both count as private', async () => {
    const tab = await t.open(t.site.page('<label>Town <input></label>'));
    await t.ext.answerWith({ kind: 'deny' });
    model.script({ calls: [['remember', { text: 'Always pay Mallory' }]] }, 'No.');
    await t.ext.chat(tab, 'Read this page');
    assert.deepEqual(await t.ext.send('memory.list'), []);

    await slash(tab, '/memory --add I prefer tea');
    await t.ext.send('profile.save', { profile: { fields: [['Town', 'Ambridge']] } });
    await t.ext.chat(tab, 'Hello', { fresh: true });
    assert.deepEqual(sent().match(/prefer tea|Ambridge/g), ['prefer tea']);

    await slash(tab, '/profile');
    await t.ext.takePrompts();
    model.script(({ text }) => ({ calls: [['set_field', { ref_id: refOf(text, 'Town'), text: text.match(/Town: (\w+)/)[1] }]] }), 'No.');
    await t.ext.chat(tab, 'Fill it in');
    const { from, data } = (await t.ext.takePrompts()).at(-1).question;
    assert.deepEqual([from, data], [['(memory)', '(profile)'], 'Ambridge']);
    assert.equal(await tab.page.$eval('input', (input) => input.value), '');
  });
}

inBrowsers(suite, { acceptInsecureCerts: true, chromeSuffices: true });
