import assert from 'node:assert/strict';
import { test } from 'node:test';
import { widget } from './helpers.js';
import { until } from '../harness/index.js';

const NOTES = '## Kit\n\n- Apron\n- **Gloves**\n\nAsk [the hut](https://hut.example/)\nfirst.';

export function editors(t) {
  const loadWidget = async (name) => {
    const tab = await t.open(t.page(await widget(t.site, name)));
    await until(() => tab.js('Boolean(window.model)'));
    await tab.look();
    return tab;
  };

  test('Markdown becomes structure in the model of Quill', async () => {
    const tab = await loadWidget('quill');
    assert.doesNotMatch(await tab.set('Editor', NOTES), /kept the words|formats of its own/);
    const html = (await tab.js('html()')).replaceAll('&nbsp;', ' ');
    assert.match(html, /^<h2>Kit<\/h2><ul><li>Apron<\/li><li><strong>Gloves<\/strong><\/li><\/ul><p>Ask <a href="https:\/\/hut.example\/"/);
  });

  test('an editor that has no lists says so, and keeps the rest', async () => {
    const tab = await loadWidget('prosemirror');
    assert.match(await tab.set('Editor', NOTES), /kept the words, but no lists\./);
    assert.match(await tab.js('structure()'), /^doc\(heading\("Kit"\), paragraph\("Apron"\), paragraph\(strong\("Gloves"\)\).*link\("the hut"\), hard_break, "first."/);
  });

  test('an editor in a frame that script has written takes Markdown, and HTML stays text', async () => {
    const tab = await t.load(`<iframe id="frame"></iframe><script>
      const inner = frame.contentDocument;
      inner.open();
      inner.write('<!doctype html><body contenteditable aria-label="Body"><h1>Old</h1><p>words</p></body>');
      inner.close();
    </script>`);
    await tab.set('Body', 'On **Monday** <img src=x>');
    assert.match(await tab.js('inner.body.innerHTML'), /^<p>On <strong>Monday<\/strong> &lt;img src=x&gt;<\/p>$/);
  });

  test('a block editor may make a field of each block', async () => {
    const tab = await t.load(`<div id="blocks"><p contenteditable aria-label="Block">Old</p></div><script>
      blocks.onpaste = (event) => {
        event.preventDefault();
        const pasted = new DOMParser().parseFromString(event.clipboardData.getData('text/html'), 'text/html');
        blocks.replaceChildren(...pasted.body.children);
        for (const block of blocks.children) block.contentEditable = true;
        blocks.lastElementChild.focus();
      };
    </script>`);
    assert.doesNotMatch(await tab.set('Block', '# Kit\n\n- Apron'), /read back|kept the words/);
    assert.deepEqual(await tab.js('[...blocks.children].map((block) => block.localName)'), ['h1', 'ul']);
  });

  test('one line becomes a list, with the caret in it, in a block editor that takes a line as mere words', async () => {
    const tab = await t.load(`<div id="blocks"><p contenteditable aria-label="Block" style="min-height: 1em"></p></div><script>
      blocks.onpaste = (event) => {
        event.preventDefault();
        const pasted = new DOMParser().parseFromString(event.clipboardData.getData('text/html'), 'text/html').body;
        if (!event.clipboardData.getData('text/plain').includes('\\n')) return void (event.target.textContent = pasted.textContent);
        blocks.replaceChildren(...pasted.children);
        (blocks.querySelector('li') ?? blocks.firstChild).contentEditable = true;
        blocks.firstChild.tabIndex = 0;
        blocks.firstChild.focus();
      };
    </script>`);
    assert.doesNotMatch(await tab.set('Block', '- Apron'), /read back|kept the words/);
    assert.equal(await tab.js('document.activeElement.outerHTML'), '<li contenteditable="true">Apron</li>');
  });

  test('a lost line break is a failure, and the old text comes back', async () => {
    const tab = await t.load(`<div contenteditable aria-label="Note" id="note"><p>One <b>bold</b></p></div><script>
      note.onpaste = (event) => {
        event.preventDefault();
        note.lastElementChild.append(event.clipboardData.getData('text/plain').replaceAll('\\n', ' '));
      };
    </script>`);
    await assert.rejects(tab.set('Note', 'Two\nThree', { clear: false }), /NOT_APPLIED.*lost a line break.*old text again/);
    assert.equal(await tab.js('note.innerHTML'), '<p>One <b>bold</b></p>');
  });

  test('a code editor takes text as it is, and is read back beyond the lines that it draws', async () => {
    const tab = await loadWidget('codemirror');
    const code = Array.from({ length: 600 }, (_, n) => `  # step(${n}, **rest`).join('\n');
    await tab.set('Editor', code);
    assert.equal(await tab.js('model()'), code);
    assert.ok((await tab.js('document.querySelectorAll(".cm-line").length')) < 600);
  });

  test('a text area takes 2,000 lines, within its limit', async () => {
    const tab = await t.load(`<textarea aria-label="Log" id="log" oninput="window.heard = value"></textarea>
      <textarea aria-label="Short" maxlength="9"></textarea>`);
    const text = Array.from({ length: 2000 }, (_, n) => `line ${n}`).join('\n');
    await tab.set('Log', text);
    assert.equal(await tab.js('heard'), text);
    await assert.rejects(tab.set('Short', text), /NOT_APPLIED.*holds "line 0\\nli"/);
  });

  test('caret keys go to the ends of a text, and keep their column', async () => {
    const tab = await t.load(`<textarea aria-label="Area" id="area" rows="4"></textarea>
      <div contenteditable aria-label="Note" id="note"><p>first</p><p>last</p></div>`);
    await tab.set('Area', 'abcd\nefgh\nijkl');
    await tab.press('Control+Home ArrowRight ArrowRight ArrowDown 1 Control+End ArrowUp 2');
    assert.equal(await tab.js('area.value'), 'abcd\nef1g2h\nijkl');
    await tab.click('Note');
    await tab.press('Control+End 2 Control+Home 1');
    assert.equal(await tab.js('note.innerHTML'), '<p>1first</p><p>last2</p>');
  });
}
