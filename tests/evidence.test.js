import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Model, inBrowsers, until } from './harness/index.js';
import { SLIPPERY_VERDICTS, TOPICS, serveTopic, slipperyBrief } from './harness/research-web.js';
import { Panel } from './panel/driver.js';

const PAGE = `<h1>Kettle</h1><div style="height: 4000px"></div>
  <p>Delivery is free over £40, see the <a href="/terms">terms</a>. It’s quick.</p>`;

inBrowsers((t) => {
  let model;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model);
  });
  after(() => model.close());

  const answerOf = (conversation) => conversation.entries.findLast((entry) => entry.kind === 'assistant').text;

  test('an answer in Ask cites the first view in one model call, and false citations are marked', async () => {
    const tab = await t.open(t.site.page(PAGE), { mode: 'ask' });
    model.script(({ text }) => {
      const [id] = text.match(/ev_[0-9a-f]{16}/);
      return `Free over £40 [E:${id} "free over £40, see the terms. It's quick"]. Returns are free [E:${id} "free returns"].`;
    });
    const answer = answerOf(await t.ext.chat(tab, 'Is delivery free?'));
    const citations = await t.ext.send('evidence.check', { text: answer });
    assert.deepEqual(citations.map(({ verdict }) => verdict.kind), ['verified', 'quote_not_found']);
    assert.match(answer, /Returns are free \[E:unverified:ev_/);
    assert.equal(model.requests.length, 1);

    const cited = { id: citations[0].evidence_id, quote: citations[0].quote };
    assert.equal((await t.ext.send('evidence.passage', cited)).matched, 'free over £40, see the terms. It’s quick');
    assert.equal(await t.ext.send('evidence.show', cited), tab.id);
    await until(() => tab.page.evaluate(() => scrollY > 2000), 'the page to scroll to the passage');

    const { hits } = await t.ext.send('evidence.search', { query: 'DELIVERY kettle' });
    assert.deepEqual(hits.map((hit) => hit.cited), [true]);
    assert.equal(await t.ext.send('evidence.delete', { by: 'site', site: hits[0].site }), 1);
    assert.equal((await t.ext.send('evidence.check', { text: answer }))[0].verdict.kind, 'unknown_evidence');
  });

  for (const [profile, topic] of Object.entries(TOPICS)) {
    test(`${profile} research from the panel ranks its sources and catches every slip`, t.chromeSuffices, async () => {
      await t.ext.send('settings.update', { patch: serveTopic(t.site, profile) });
      model.script(slipperyBrief(profile));
      const tab = await t.open(t.site.page('<p>Start</p>'), { mode: 'ask' });
      const panel = await Panel.open(t.ext, tab);
      await panel.say(`/research --profile ${profile} ${topic.question}`);

      const ended = async () => (await t.ext.send('research.list')).find((task) => task.profile === profile && task.status !== 'running');
      const { id } = await until(ended, 'the research to end');
      const { report, error } = await t.ext.send('research.get', { id });
      assert.equal(error, null);
      const claims = report.sections.flatMap((section) => section.claims);
      assert.deepEqual(claims.map((claim) => claim.citations[0]?.verdict.kind), SLIPPERY_VERDICTS);
      assert.deepEqual(claims.map((claim) => claim.supported), [true, false, false, false, false, false]);
      assert.deepEqual([report.sources[0].title, report.sources[0].kind], [topic.official[0], 'official']);
      assert.deepEqual(report.sources.filter((source) => source.stale).map((source) => source.title), [topic.outdated[0]]);
      assert.deepEqual(report.sources.filter((source) => source.kind === 'opinion').map((source) => source.title), [topic.forum[0]]);
      assert.deepEqual(report.conflicts.map(({ sides }) => sides.map((side) => side.quote)), [[topic.official[1], topic.contradiction[1]]]);
      assert.equal(report.notices.join().includes('provincial examination authority'), profile === 'gaokao');
      assert.match(await t.ext.send('research.export', { id, format: 'html' }), /<strong>(Unsupported|缺乏依据):<\/strong> Everyone agrees/);
      await panel.press('Read the report');
      await panel.waitFor('main', 'Everyone agrees');
    });
  }
});
