// What each released version stored must open whole in this one. See docs/stored-formats.md.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { Model, inBrowsers, until } from './harness/index.js';
import { exchange, shown } from './stored/store.js';

const ROOT = path.join(import.meta.dirname, '..');
const SAMPLES = path.join(import.meta.dirname, 'stored');
const VERSIONS = fs.readdirSync(SAMPLES).filter((name) => /^\d/.test(name));
/** These end with the browser. */
const PASSING = ['batches-going', 'client', 'download_origins', 'emulation', 'field-secrets', 'lesson', 'refs', 'research_live', 'seats', 'tab-owners', 'trails'];

const read = (version, name) => fs.readFileSync(path.join(SAMPLES, version, name), 'utf8');

/** `now`, without the fields that were added after `then`. */
function asOf(then, now) {
  if (Array.isArray(then) && Array.isArray(now)) return now.map((item, index) => asOf(then[index], item));
  if (then?.constructor !== Object || now?.constructor !== Object) return now;
  return Object.fromEntries(Object.keys(then).map((key) => [key, asOf(then[key], now[key])]));
}

const assertKept = (now, then) => assert.deepEqual(asOf(then, now), then);

test('each durable table is in a sample and in the docs', () => {
  const sources = fs.readdirSync(path.join(ROOT, 'crates'), { recursive: true }).filter((name) => name.endsWith('.rs'));
  const tables = sources.flatMap((name) => {
    const [code] = fs.readFileSync(path.join(ROOT, 'crates', name), 'utf8').split('\nmod tests {');
    const listed = code.match(/^tables! \{[^}]*/m)?.[0] ?? '';
    return [...code.matchAll(/const TABLE: &'static str = "(.+)"/g), ...listed.matchAll(/"(.+)"/g)].map(([, table]) => table);
  });
  const durable = tables.filter((table) => !PASSING.includes(table));
  const sampled = VERSIONS.flatMap((version) => Object.keys(JSON.parse(read(version, 'records.json')))).map((key) => key.split('/')[0]);
  const docs = fs.readFileSync(path.join(ROOT, 'docs/stored-formats.md'), 'utf8');
  assert.ok(durable.includes('settings') && durable.includes('entries'));
  assert.deepEqual(durable.filter((table) => !sampled.includes(table) || !docs.includes(`\`${table}\``)), []);
});

for (const version of VERSIONS) {
  const { modelPort } = JSON.parse(read(version, 'expected.json'));

  describe(`the records of ${version}`, () => {
    inBrowsers(
      (t) => {
        let model, expected;
        before(async () => {
          model = await Model.start();
          // The sample's model server and bridge are gone, so this one stands in for both.
          const moved = (name) => JSON.parse(read(version, name).replace(new RegExp(`\\b${modelPort}\\b`, 'g'), model.site.port));
          expected = moved('expected.json');
          await exchange(t.ext, moved('records.json'));
          await t.ext.killWorker();
          await until(() => t.ext.send('settings.get').then(({ models }) => models.length, () => false), 'a new worker');
        });
        after(() => model.close());

        test('show all that they showed then', async () => {
          assertKept(await shown(t.ext), expected.shown);
          assertKept(await t.ext.send('batches.list'), expected.batches);
          assertKept((await t.ext.send('built_in.get')).weights, expected.weights ?? null);
          assert.equal((await t.ext.send('bridge.status')).name, 'work');
        });

        test('let a conversation go on, with its history and the stored key', async () => {
          const { id: conversation } = expected.shown.conversations.find(({ title }) => title.startsWith('Add'));
          const tab = await t.open(t.site.page('<p>Elsewhere</p>'));
          await t.ext.send('chat.get', { conversation, tab: tab.id });
          model.script({ calls: [['read_downloaded_file', { attachment: 'name.txt' }]] }, 'It was Second.');
          const { entries } = await t.ext.chat(tab, 'Which name was it?');
          assert.match(JSON.stringify(model.requests[0].messages), /Add the attached name.*One name to add.*Added Second.*Which name/);
          assert.match(entries.findLast((entry) => entry.kind === 'step').detail, /Second/);
          assert.equal(model.site.received('/v1/chat/completions')[0].headers.authorization, 'Bearer sample-key');
        });

        test('let an interrupted run go on, with the message that it had not taken', async () => {
          const { interrupted: conversation } = expected;
          const tab = await t.open(t.site.page('<p>Elsewhere</p>'));
          assert.equal((await t.ext.send('chat.get', { conversation, tab: tab.id })).status.state, 'interrupted');
          model.script('It is blue.');
          await t.ext.send('chat.control', { conversation, control: 'resume' });
          await until(() => model.requests.length, 'the request');
          assert.match(JSON.stringify(model.requests[0].messages), /Describe the kettle.*And its colour/);
        });
      },
      { browsers: ['chrome'] },
    );
  });

  describe(`the backup of ${version}`, () => {
    inBrowsers((t) => {
      test('restores all that it held', async () => {
        await t.ext.send('backup.restore', { offset: 0, piece: read(version, 'backup.json'), is_last: true });
        const then = JSON.parse(read(version, 'expected.json'));
        assertKept(await shown(t.ext), then.restored);
      });
    }, { chromeSuffices: true });
  });
}
