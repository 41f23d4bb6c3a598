// A backup that is larger than the memory which the worker may use for it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inBrowsers } from '../harness/index.js';
import { workerMemory } from '../harness/memory.js';

const [RECORDS, RECORD_BYTES, LARGEST_BYTES] = [150, 1_000_000, 20_000_000];

/** In the extension's page: makes the records, saves them, deletes them, restores them and compares them. */
async function roundTrip(count, bytes, largest) {
  const done = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
  const database = await done(indexedDB.open('tabwright'));
  const store = () => database.transaction('records', 'readwrite').objectStore('records');
  const record = (n) => JSON.stringify({ v: 1, data: `${n} "é" `.padEnd(n ? bytes : largest, 'picture') });
  const send = async (...command) => {
    const { Ok, Err } = await globalThis.client.send(...command);
    if (Err) throw new Error(Err.message);
    return Ok;
  };
  for (let n = 0; n < count; n++) await done(store().put(record(n), `samples/${n}`));
  const pieces = [];
  for (let offset = 0, piece; (piece = await send('backup.export', { offset, with_keys: false })); offset += new Blob([piece]).size) {
    pieces.push({ offset, piece });
  }
  await done(store().delete(IDBKeyRange.bound('samples/', 'samples0')));
  for (const piece of pieces) await send('backup.restore', { ...piece, is_last: piece === pieces.at(-1) });
  let same = 0;
  for (let n = 0; n < count; n++) same += (await done(store().get(`samples/${n}`))) === record(n);
  return { same, staged: await done(store().count(IDBKeyRange.bound('restoring/', 'restoring0'))) };
}

inBrowsers(
  (t) => {
    test('170 MB are saved and restored in twice the largest record and 100 MB', async () => {
      await t.ext.send('chat.list');
      assert.deepEqual(await t.ext.control.evaluate(roundTrip, RECORDS, RECORD_BYTES, LARGEST_BYTES), { same: RECORDS, staged: 0 });
      const { module } = await workerMemory(t.ext);
      console.log(`the worker's module has ${module} bytes of memory`);
      assert.ok(module > LARGEST_BYTES && module < 2 * LARGEST_BYTES + 100_000_000);
    });
  },
  { browsers: ['chrome'] },
);
