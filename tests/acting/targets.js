import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../harness/index.js';

const row = (name) => `<tr><td>${name}</td><td><button onclick="picked.value = '${name}'">Pick</button></td></tr>`;
const PICKED = '<output id="picked"></output>';

export function targets(t) {
  const click = (tab, target) => tab.call('click', { target });

  test('a description picks by role, name, row, card and dialog', async () => {
    const card = (name) => `<div class="card"><button onclick="picked.value = '${name}'">Choose</button><p>${name}</p><p>In stock</p></div>`;
    const tab = await t.open(t.page(`${PICKED}<table>${['Kettle lid', 'Kettle', 'Pot'].map(row).join('')}</table>${['Oak', 'Ash'].map(card).join('')}
      <a href="#town">Town</a><label>Town: <input id="town"></label>
      <div role="dialog" aria-label="Share"><label>To <input id="inner"></label></div><label>To <input id="outer"></label>`));
    for (const [target, expected] of [['button "Pick" near "Kettle"', 'Kettle'], ['"pick" near "lid"', 'Kettle lid'], ['"Choose" near "Ash"', 'Ash'], ['css=.card:first-of-type button', 'Oak']]) {
      await click(tab, target);
      assert.equal(await tab.js('picked.value'), expected, target);
    }
    await tab.call('set_field', { target: '"Town"', value: 'Leeds' });
    await tab.call('set_field', { target: 'textbox "To" in dialog', value: 'Ines' });
    assert.deepEqual(await tab.js('[town.value, inner.value, outer.value]'), ['Leeds', 'Ines', '']);
  });

  test('a description names a frame, or a region that holds only text', async () => {
    const letter = t.page('<h1>Tasting<span style="opacity: 0">¶</span></h1><a href="/">Sender</a><section aria-label="Body"><p>Friday suits me<p>See you</section>');
    const tab = await t.open(t.page(`<p>Inbox</p><iframe title="Preview" src="${letter}"></iframe>`));
    const view = (target) => tab.call('get_accessibility_tree', { target });
    assert.match(await view('iframe "Preview"'), /Tasting[^]*See you/);
    assert.match(await view('heading "Tasting"'), /# Tasting$/);
    const body = await view('region "Body"');
    assert.match(body, /Friday suits me\s+See you/);
    assert.doesNotMatch(body, /Sender/);
  });

  test('a ref outlasts the word and the role that only the chosen item has', async () => {
    const tab = await t.open(t.page(`${PICKED}<span role="button" id="post" onclick="picked.value = 'Post'">Post (selected)</span>`));
    const ref = refOf(await tab.call('get_accessibility_tree'), 'Post (selected)');
    await tab.js('[post.textContent, post.role] = ["Post", null]');
    await click(tab, ref);
    assert.equal(await tab.js('picked.value'), 'Post');
  });

  test('a click holds its modifiers, and a passage is replaced or selected by its words', async () => {
    const tab = await t.open(t.page(`${PICKED}<button onclick="picked.value = [event.ctrlKey, event.shiftKey]">Row</button><textarea aria-label="Note" id="note">Steep for 12 hours.</textarea>`));
    await tab.call('click', { target: '"Row"', modifiers: ['Control', 'Shift'] });
    await tab.call('set_field', { target: '"Note"', replace: '12', value: '16' });
    await tab.call('select_text', { target: 'textbox "Note"', text: 'hours' });
    await tab.call('type_text', { text: 'days' });
    assert.deepEqual(await tab.js('[picked.value, note.value]'), ['true,true', 'Steep for 16 days.']);
  });

  test('several that fit are listed with their rows, and none is acted on', async () => {
    const tab = await t.open(t.page(`${PICKED}<table>${['Kettle', 'Pot'].map(row).join('')}</table>`));
    await assert.rejects(click(tab, 'button "Pick"'), /2 elements fit.*\nbutton "Pick" \[e\d+\] near Kettle.*\nbutton "Pick" \[e\d+\] near Pot/);
    assert.equal(await tab.js('picked.value'), '');
  });

  test('a target is waited for, and one in another row does not stand in for it', async () => {
    const tab = await t.open(t.page(`${PICKED}<table id="rows"><tr><td>Kettle</td><td>Sold out</td></tr>${row('Pot')}</table>`));
    const picking = click(tab, '"Pick" near "Kettle"');
    await tab.js(`setTimeout(() => { rows.rows[0].outerHTML = ${JSON.stringify(row('Kettle'))}; }, 700)`);
    await picking;
    assert.equal(await tab.js('picked.value'), 'Kettle');
  });

  test('a control that is redrawn as it was keeps its ref, and one for another record does not', async () => {
    const tab = await t.load(`${PICKED}<table id="rows">${row('Kettle').replace(/onclick="[^"]*"/, '')}</table>
      <script>rows.onclick = ({ target }) => { picked.value += target.closest('tr').cells[0].textContent; };</script>`);
    await tab.js('rows.innerHTML = rows.innerHTML');
    await tab.click('Pick');
    await tab.js("rows.innerHTML = rows.innerHTML.replace('Kettle', 'Pot')");
    await assert.rejects(tab.click('Pick'), /STALE_REF/);
    assert.equal(await tab.js('picked.value'), 'Kettle');
  });

  test('a ref does not pass to the twin of a row that has gone', async () => {
    const twin = '<li>Milk <button onclick="this.parentNode.remove()">Done</button></li>';
    const tab = await t.load(`<ul>${twin}${twin}</ul>`);
    await tab.click('Done');
    await assert.rejects(tab.click('Done'), /STALE_REF/);
    assert.equal(await tab.js("document.querySelectorAll('li').length"), 1);
  });
}
