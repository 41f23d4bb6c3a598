// Quick mode, with a scripted model.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Model } from '../harness/index.js';

const at = (top, html) => html.replace(' ', ` style="position:absolute;left:100px;top:${top}px;width:200px;height:40px" `);
const screenshots = ({ messages }) => JSON.stringify(messages).split('data:image/jpeg').length - 1;

export function quick(t) {
  let model;
  before(async () => {
    model = await Model.start();
    await t.ext.useModel(model, { vision: true });
    await t.ext.send('settings.update', { patch: { quick_mode: true } });
  });
  after(async () => {
    await t.ext.send('settings.update', { patch: { quick_mode: false } });
    await model.close();
  });

  test('commands act on the page through the gate, and each batch is followed by a screenshot', async () => {
    const sent = t.site.page('<h1>Thanks</h1>');
    const tab = await t.open(t.site.page(`<form method=post action="${sent}">${at(100, '<input name=q>')}${at(200, '<button >Send</button>')}</form>`));
    model.script('C 150 120\nT half\nC 150', 'C 150 120\nT tide tables\nC 150 220\nT never typed', 'J document.title = "ran"', 'It is sent.');
    const { entries } = await t.ext.chat(tab, 'Ask for tide tables');
    assert.deepEqual(t.site.received(new URL(sent).pathname).map(({ body }) => body), ['q=tide+tables']);
    assert.ok((await t.ext.takePrompts()).some(({ question }) => question.kind === 'commit'));
    assert.deepEqual(entries.filter(({ kind }) => kind === 'step').map(({ tool, status }) => `${tool} ${status}`), [
      'click ok',
      'type_text ok',
      'click ok',
      'type_text failed',
      'execute_js failed',
    ]);
    assert.deepEqual(model.requests.map(screenshots), [1, 2, 3, 4]);
    assert.ok(model.requests.every(({ tools, messages }) => !tools && messages.every(({ role, tool_calls }) => role !== 'tool' && !tool_calls)));
  });

  test('every other command has its effect', t.chromeSuffices, async () => {
    const next = t.site.page('<!doctype html><title>Next</title><p>Next');
    const tab = await t.open(t.site.page(`${at(100, '<div id=pad>Pad</div>')}${at(200, '<input id=field value=old>')}
      <div id=pane style="position:absolute;left:400px;top:100px;width:200px;height:200px;overflow:auto"><div style="height:2000px"></div></div>
      <p id=log></p><script>
        const note = (word) => { if (!log.textContent.includes(word)) log.append(word, ' '); };
        pad.onmouseenter = () => note('hover');
        pad.oncontextmenu = (event) => { event.preventDefault(); note('right'); };
        pad.onclick = ({ detail }) => note('click' + detail);
        onkeydown = ({ key }) => note(key);
        onmouseup = ({ clientX }) => clientX > 650 && note('dropped');
      </script>`), { mode: 'dev' });
    const state = () => tab.js('[log.textContent, field.value, pane.scrollTop]');
    let reached, other;
    model.script(
      'D 350 50 700 50\nH 150 120\nRC 150 120\nDC 150 120\nTC 150 120\nTC 150 220\nT new\nK Backspace\nS down 300 500 200\nW\nJ field.value += "!"\nZ 100 100 300 200',
      async () => ((reached = await state()), `N ${next}`),
      'N back',
      'N forward',
      `NT ${t.site.page('<!doctype html><title>Other</title><p>Other')}\nLT`,
      ({ text }) => `ST ${(other = Number(text.match(/tab (\d+): "Other"/)[1]))}`,
      'FAIL There is nothing more.',
    );
    const { entries } = await t.ext.chat(tab, 'Try everything');
    assert.deepEqual(entries.filter(({ kind, status }) => kind === 'step' && status !== 'ok'), []);
    assert.match(reached[0], /^dropped hover right click1 click2 click3 .*Backspace/);
    assert.deepEqual(reached.slice(1), ['ne!', 300]);
    assert.match(JSON.stringify(model.requests[1]), /A zoomed region/);
    assert.deepEqual([(await t.ext.api('tabs.get', tab.id)).url, (await t.ext.api('tabs.get', other)).active], [next, true]);
    assert.equal(entries.at(-1).outcome, 'failed');
    await t.ext.api('tabs.remove', other);
  });
}
