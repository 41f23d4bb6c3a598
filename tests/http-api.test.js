// The HTTP API and the store beneath it. Every reply is checked against the OpenAPI document.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { Home, homeFor } from './harness/bridge.js';
import { Model, inBrowsers, until } from './harness/index.js';
import { SLIPPERY_VERDICTS, TOPICS, serveTopic, slipperyBrief } from './harness/research-web.js';

const DOCUMENT = JSON.parse(fs.readFileSync(new URL('../crates/cli/src/api/openapi.json', import.meta.url)));
const validators = new AjvJsonSchemaValidator();
const KETTLE = { url: 'https://shop.example/kettle', title: 'Kettle', text: 'Delivery is free over £40. It’s quick.', published: '2026-06-07' };

/** `home.api`, for a reply that the document must allow. */
async function api(home, route, body, options = {}) {
  const reply = await home.api(route, body, options);
  const path = `/api${route.split('?')[0]}`;
  const [, methods] = Object.entries(DOCUMENT.paths).find(([name]) => new RegExp(`^${name.replace(/{\w+}/g, '[^/]+')}$`).test(path));
  const declared = methods[options.method?.toLowerCase() ?? (body === undefined ? 'get' : 'post')].responses[reply.status];
  assert.ok(declared, `${route} answered ${JSON.stringify(reply)}`);
  const { schema } = (declared.$ref ? DOCUMENT.components.responses[reply.status] : declared).content['application/json'];
  const { valid, errorMessage } = validators.getValidator({ ...schema, components: DOCUMENT.components })(reply.body);
  assert.ok(valid, `${route}: ${errorMessage}`);
  return reply;
}

const save = async (home, page) => (await api(home, '/evidence/save', page)).body.evidence_id;
const numbered = (number, words = 200) => ({ url: `https://a.example/${number}`, text: `page${number} ${'filler '.repeat(words)}` });

describe('with no browser', () => {
  let home;
  before(async () => {
    home = await Home.create();
    await home.serve();
  });
  after(() => home.close());

  test('every route but health needs the token, in either header', async () => {
    assert.deepEqual((await home.api('/openapi.json')).body, DOCUMENT);
    for (const [path, methods] of Object.entries(DOCUMENT.paths)) {
      for (const method of Object.keys(methods).map((name) => name.toUpperCase())) {
        for (const headers of [{}, { authorization: `Bearer ${'f'.repeat(64)}` }, { 'x-webbridge-token': '' }]) {
          const { status } = await api(home, path.slice(4).replace(/[{}]/g, ''), undefined, { method, headers });
          assert.equal(status, path === '/api/health' ? 200 : 401, `${method} ${path}`);
        }
      }
    }
    assert.equal((await api(home, '/evidence/query?q=', undefined, { headers: { 'x-webbridge-token': home.token } })).status, 200);
  });

  test('evidence is saved, found, quoted and deleted', async () => {
    const id = await save(home, KETTLE);
    assert.equal(await save(home, KETTLE), id);
    const chinese = await save(home, { url: 'https://news.example/', title: '新闻', text: '今年高考录取分数线已公布' });
    const found = async (q) => (await api(home, `/evidence/query?${new URLSearchParams({ q })}`)).body.results.map((hit) => hit.evidence_id);
    assert.deepEqual(await Promise.all(['DELIVERY kettle', '高考', '考高', '" OR 1=1 --'].map(found)), [[id], [chinese], [], []]);
    const { url, title, text, published } = (await api(home, `/evidence/${id}`)).body;
    assert.deepEqual({ url, title, text, published }, KETTLE);

    const verified = async (quote) => (await api(home, '/evidence/quote', { evidence_id: id, quote })).body.verified;
    assert.deepEqual(await Promise.all(["over £40.\n It's quick", 'over £4', 'over £50', ''].map(verified)), [true, false, false, false]);
    assert.equal((await api(home, `/evidence/${id}`, undefined, { method: 'DELETE' })).status, 200);
    assert.deepEqual([(await api(home, `/evidence/${id}`)).status, await found('kettle')], [404, []]);
  });

  test('bad input is refused with its cause', async () => {
    for (const [route, body, status, cause] of [
      ['/evidence/save', '{', 400, /EOF/],
      ['/evidence/save', { url: KETTLE.url }, 400, /`text`/],
      ['/evidence/save', { ...KETTLE, url: 'javascript:1' }, 400, /`url`/],
      ['/evidence/save', { ...KETTLE, published: '2026-02-30' }, 400, /`published`/],
      ['/evidence/save', { ...KETTLE, text: 'x'.repeat(8 << 20) }, 413, /8 MiB/],
      ['/evidence/query', undefined, 400, /`q`/],
      ['/evidence/query?q=a&limit=101', undefined, 400, /`limit`/],
      ['/evidence/..%2Ftoken', undefined, 404, /no evidence/],
      ['/deep-research', { question: 'x'.repeat(401) }, 400, /400 characters/],
      ['/deep-research', { question: 'Why?', profile: 'other' }, 400, /gaokao/],
      ['/deep-research', { question: 'Why?' }, 424, /tabwright pair/],
      ['/report', { question: 'Why?', evidence_ids: ['ev_0'] }, 404, /ev_0/],
      ['/report', { question: 'Why?' }, 400, /`task_id`/],
    ]) {
      const reply = await api(home, route, body);
      assert.equal(reply.status, status, route);
      assert.match(reply.body.error.message, cause);
    }
  });

  test('half of an emoji does not cost the text', async () => {
    assert.equal((await api(home, `/evidence/${await save(home, { ...KETTLE, text: 'half \ud83d' })}`)).body.text, 'half \ufffd');
  });

  test('routing, reports and questions answer without a model, and say so', async () => {
    const label = async (text) => (await api(home, '/route', { text })).body.label;
    assert.deepEqual([await label('Summarise this page'), await label('')], ['page_qa', null]);

    const id = await save(home, { ...KETTLE, title: '<script>alert(1)</script>', url: 'https://shop.example/other' });
    const report = (await api(home, '/report', { question: 'Is delivery free?', evidence_ids: [id] })).body;
    assert.deepEqual([report.model, report.sources.map((source) => source.id)], [null, [id]]);
    assert.match(report.notices.join(), /model/);
    assert.ok(report.html.includes('&lt;script&gt;') && !report.html.includes('<script'));

    const asked = (await api(home, '/context/ask', { question: 'Is delivery free?', ...KETTLE })).body;
    assert.deepEqual([asked.answer, asked.passages[0]], [null, 'Delivery is free over £40.']);
    assert.match(asked.notice, /No model/);
  });
});

test('kill -9 during writes loses no acknowledged save', async (t) => {
  const home = await homeFor(t);
  const acknowledged = new Map();
  let next = 0;
  for (const target of [40, 100, 180]) {
    const bridge = await home.serve();
    const write = async () => {
      for (;;) {
        // Every tenth is large enough to be a file of its own.
        const page = numbered(next, next++ % 10 ? 200 : 10_000);
        const reply = await home.api('/evidence/save', page).catch(() => {});
        if (!reply) return;
        assert.equal(reply.status, 200);
        if (acknowledged.set(reply.body.evidence_id, page.text).size === target) bridge.kill('SIGKILL');
      }
    };
    await Promise.all([bridge.ended, ...Array.from({ length: 12 }, write)]);
  }
  await home.serve();
  assert.ok(acknowledged.size >= 180);
  for (const [id, text] of acknowledged) {
    assert.equal((await home.api(`/evidence/${id}`)).body.text, text);
    assert.equal((await home.api(`/evidence/query?q=${text.split(' ')[0]}`)).body.results[0].evidence_id, id);
  }
});

test('with no room to write, a save fails clearly and the rest is kept', async (t) => {
  const home = await homeFor(t);
  const cramped = await home.serve([], { prefix: ['sh', '-c', 'ulimit -f 600; exec "$0" "$@"'] });
  const kept = [];
  const refused = await until(async () => {
    const reply = await api(home, '/evidence/save', numbered(kept.length, 2000));
    return reply.status === 200 ? void kept.push(reply.body.evidence_id) : reply;
  });
  for (const { status, body } of [refused, await api(home, '/evidence/save', numbered(0, 200_000))]) {
    assert.equal(status, 507);
    assert.match(body.error.message, /disk is full/);
  }
  const stored = async () => (await api(home, '/evidence/query?q=filler&limit=100')).body.results.map((hit) => hit.evidence_id).sort();
  assert.ok(kept.length > 0);
  assert.deepEqual(await stored(), kept.sort());
  cramped.kill();
  await cramped.ended;

  await home.serve();
  assert.deepEqual(await stored(), kept);
  assert.ok(await save(home, numbered(0, 200_000)));
});

test('a corrupt database is named by the API and by doctor, and is not overwritten', async (t) => {
  const home = await homeFor(t);
  const bridge = await home.serve();
  const id = await save(home, KETTLE);
  bridge.kill();
  await bridge.ended;
  const file = home.file('evidence/evidence.sqlite');
  const damaged = fs.readFileSync(file).fill(0xff, 4096, 8192);
  fs.writeFileSync(file, damaged);

  await home.serve();
  for (const { status, body } of [await api(home, '/evidence/save', numbered(1)), await api(home, `/evidence/${id}`)]) {
    assert.equal(status, 507);
    assert.match(body.error.message, /evidence\.sqlite is corrupt/);
  }
  assert.match((await home.run(['doctor'])).out, /^FAIL +evidence .*corrupt/m);
  assert.ok(fs.readFileSync(file).equals(damaged));
});

inBrowsers((t) => {
  let home, model;
  before(async () => {
    [home, model] = await Promise.all([Home.create(), Model.start()]);
    await home.serve();
    await home.pair(t.ext);
    await t.ext.useModel(model);
  });
  after(() => Promise.all([home.close(), model.close()]));

  const verdicts = (report) => report.sections.flatMap((section) => section.claims).map((claim) => claim.citations[0]?.verdict.kind);

  async function start(profile) {
    await t.ext.send('settings.update', { patch: serveTopic(t.site, profile) });
    const { status, body } = await api(home, '/deep-research', { question: TOPICS[profile].question, profile });
    assert.equal(status, 202);
    return body.task_id;
  }

  /** The stream's events as `[name, data]`, once it has ended. */
  async function streamed(id) {
    const text = await (await home.request(`/deep-research/${id}/stream`)).text();
    return [...text.matchAll(/^event: (.*)\ndata: (.*)$/gm)].map(([, name, data]) => [name, JSON.parse(data)]);
  }

  for (const [profile, topic] of Object.entries(TOPICS)) {
    test(`${profile} research streams its stages, catches every slip, and leaves its evidence in the store`, async () => {
      model.script(slipperyBrief(profile), slipperyBrief(profile));
      const task_id = await start(profile);
      const events = await streamed(task_id);
      const stages = events.filter(([name]) => name === 'stage').map(([, { stage }]) => stage);
      assert.deepEqual(stages, DOCUMENT.components.schemas.Task.properties.stage.enum);
      const task = (await api(home, `/deep-research/${task_id}`)).body;
      assert.deepEqual(events.at(-1), ['done', task]);

      const report = (await api(home, '/report', { task_id })).body;
      assert.deepEqual(verdicts(report), SLIPPERY_VERDICTS);
      assert.deepEqual([report.sources[0].title, report.conflicts.length], [topic.official[0], 1]);
      assert.deepEqual(report.sources.filter((source) => source.stale).map((source) => source.title), [topic.outdated[0]]);
      assert.equal(report.markdown.includes('provincial examination authority'), profile === 'gaokao');
      const { evidence_id, quote } = report.sections[0].claims[0].citations[0];
      assert.ok((await api(home, '/evidence/quote', { evidence_id, quote })).body.verified);

      const again = await api(home, '/report', { question: topic.question, profile, evidence_ids: report.sources.map((source) => source.id) });
      assert.deepEqual(verdicts(again.body), SLIPPERY_VERDICTS);
    });
  }

  test('research is stopped and resumed', async () => {
    model.script(() => {});
    const task_id = await start('general');
    await until(() => model.requests.length, 'the model to be asked');
    assert.equal((await api(home, `/deep-research/${task_id}/stop`, {})).body.status, 'stopped');
    assert.equal((await api(home, '/report', { task_id })).status, 409);
    model.script(slipperyBrief('general'));
    await api(home, `/deep-research/${task_id}/resume`, {});
    assert.equal((await streamed(task_id)).at(-1)[0], 'done');
    assert.equal((await api(home, '/deep-research/rs_none')).status, 404);
  });

  test('a question about a text gets checked citations', async () => {
    model.script(({ text }) => ['free over £40', 'free returns'].map((quote) => `So [E:${text.match(/ev_[0-9a-f]{16}/)[0]} "${quote}"].`).join(' '));
    const { citations } = (await api(home, '/context/ask', { question: 'Is delivery free?', ...KETTLE })).body;
    assert.deepEqual(citations.map(({ verdict }) => verdict.kind), ['verified', 'quote_not_found']);
  });
}, { chromeSuffices: true });
