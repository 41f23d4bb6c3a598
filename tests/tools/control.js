// The tools that steer a run, with a scripted model. What the model is sent next is the judge.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model } from '../harness/index.js';

export function control(t) {
  test('clarify asks the user, notes and items are kept, and done is refused while an item is open', t.chromeSuffices, async () => {
    const model = await Model.start();
    try {
      await t.ext.useModel(model);
      await t.ext.answerWith({ clarify: { kind: 'text', text: 'Calais' } });
      const tab = await t.open(t.site.page('<p>Ports'));
      const call = (...args) => ({ calls: [args] });
      const done = call('done', { summary: 'Both are checked.', outcome: 'success' });
      model.script(
        call('clarify', { question: 'Which port?', options: ['Dover', 'Calais'] }),
        call('scratchpad_write', { text: 'Berth 12 is shut' }),
        call('progress_update', { items: [{ id: 'a', status: 'processed', label: 'North quay' }, { id: 'b', status: 'pending', label: 'South quay' }] }),
        call('progress_read', { status: 'pending' }),
        done,
        call('progress_update', { items: [{ id: 'b', status: 'processed' }] }),
        done,
      );
      const { id: conversation, entries } = await t.ext.chat(tab, 'Check the quays');
      const result = (turn) => JSON.stringify(model.requests[turn].messages.at(-1));
      assert.deepEqual((await t.ext.takePrompts()).map(({ question }) => question.options), [['Dover', 'Calais']]);
      assert.match(result(1), /The user answered: Calais/);
      assert.ok(result(4).includes('South quay') && !result(4).includes('North quay'), result(4));
      assert.match(result(5), /Items are still open/);
      assert.equal(entries.at(-1).outcome, 'success');
      assert.match(JSON.stringify(entries.slice(-2)), /Both are checked.*North quay.*South quay/);
      await t.ext.send('chat.send', { conversation, text: '/scratchpad', context: [] });
      assert.match(JSON.stringify((await t.ext.send('chat.get', { conversation })).entries.at(-1)), /Berth 12 is shut/);
    } finally {
      await model.close();
    }
  });
}
