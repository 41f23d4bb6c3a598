import assert from 'node:assert/strict';
import { test } from 'node:test';

export function controls(t) {
  test('a select is set through the box and the list that people use, when others have the roles', async () => {
    const tab = await t.load(`<style>.row { cursor: pointer; height: 20px }</style>
      <div id="box" style="position: relative; width: 200px; height: 30px">
        <input role="combobox" aria-label="Floor" aria-controls="spoken" readonly style="opacity: 0">
        <span id="shown" style="position: absolute; inset: 0">Floor 30</span></div>
      <div id="popup" hidden><div role="listbox" id="spoken" style="width: 0; height: 0; overflow: hidden"><div role="option">30</div></div>
        <div id="pane" style="height: 100px; overflow: hidden"><div id="rows" style="height: 800px; box-sizing: border-box"></div></div></div>
      <script>
        const draw = () => {
          const first = Math.floor(pane.scrollTop / 20);
          rows.style.paddingTop = first * 20 + 'px';
          rows.innerHTML = [0, 1, 2, 3, 4].map((n) => '<div class="row">Floor ' + (first + n) + '.</div>').join('');
        };
        box.onmousedown = () => { popup.hidden = false; pane.scrollTop = 600; draw(); };
        pane.onscroll = draw;
        rows.onclick = ({ target }) => { shown.textContent = target.textContent; popup.hidden = true; };
      </script>`);
    await tab.set('Floor', 'Floor 7.');
    assert.equal(await tab.js('shown.textContent'), 'Floor 7.');
  });

  test('a select whose input is a search box, or a speck beside its label, is set', async () => {
    const select = (name, input) => `<label for="${name}">${name}</label>
      <div class="face" style="width: 200px; height: 30px"><span></span><input id="${name}" role="combobox" ${input}></div>`;
    const tab = await t.load(`${select('Crew', 'type="search"')}${select('Deck', 'readonly style="all: unset; width: 1px; scale: .01"')}
      <ul role="listbox" id="list" hidden><li role="option">Upper<li role="option">Lower</ul>
      <script>
        for (const face of document.querySelectorAll('.face')) {
          face.onmousedown = face.oninput = () => {
            list.hidden = false;
            list.onclick = ({ target }) => { [face.firstChild.textContent, face.lastChild.value, list.hidden] = [target.textContent, '', true]; };
          };
        }
      </script>`);
    await tab.set('Crew', 'Upper');
    await tab.set('Deck', 'Lower');
    assert.deepEqual(await tab.js('[...document.querySelectorAll(".face")].map((face) => face.textContent)'), ['Upper', 'Lower']);
  });

  test('a select that opens when it has focused its own input is set', async () => {
    const tab = await t.load(`<div id="face" style="width: 200px" onmousedown="event.preventDefault(); speck.focus()"><span id="shown">None</span>
        <input id="speck" role="combobox" aria-label="Deck" readonly style="all: unset; width: 1px; scale: .01" onfocus="decks.hidden = false"></div>
      <ul role="listbox" id="decks" hidden><li role="option" onclick="[shown.textContent, decks.hidden] = [textContent, true]">Lower</ul>`);
    await tab.set('Deck', 'Lower');
    assert.equal(await tab.js('shown.textContent'), 'Lower');
  });

  test('a list is searched by its own box, ticked where it is not, and closed, which commits it', async () => {
    const tab = await t.load(`<div role="combobox" aria-label="Tags" aria-controls="list" aria-expanded="false" tabindex="0" id="box">Tags
        <div role="listbox" id="list" hidden><input id="filter" aria-label="Filter"><a href="#" class="checked">red</a> <a href="#">blue</a> <a href="#" id="far" hidden>teal</a></div></div>
      <script>
        box.onclick = (event) => {
          event.preventDefault();
          if (event.target.matches('a')) event.target.classList.toggle('checked');
          [list.hidden, box.ariaExpanded] = [false, true];
        };
        filter.oninput = () => setTimeout(() => { far.hidden = !filter.value.startsWith('te'); }, 100);
        box.onkeydown = ({ key }) => {
          if (key !== 'Escape') return;
          [list.hidden, box.ariaExpanded] = [true, false];
          window.saved = [...list.querySelectorAll('.checked')].map((tag) => tag.text);
        };
      </script>`);
    await tab.set('Tags', 'red, blue');
    assert.deepEqual(await tab.js('saved'), ['red', 'blue']);
    await tab.set('Tags', 'teal');
    assert.deepEqual(await tab.js('saved'), ['red', 'blue', 'teal']);
  });

  test('a list that only a click closes gets one, and a list that nothing closes is not set', async () => {
    const select = (name, onFace) => `<div role="combobox" aria-label="${name}" aria-controls="${name}" aria-expanded="false" tabindex="0"
        onclick="if (event.target !== this) return; ${onFace}; ${name}.hidden = ariaExpanded === 'false'">${name}
      <div role="listbox" id="${name}" hidden style="position: absolute">
        <div role="option" onclick="ariaChecked = true">red</div></div></div>`;
    const toggles = "ariaExpanded = ariaExpanded === 'false'; window.saved = ariaExpanded === 'false'";
    const tab = await t.load(`${select('Tags', toggles)}<br><br>${select('Stuck', 'ariaExpanded = true')}`);
    await tab.set('Tags', 'red');
    assert.equal(await tab.js('saved'), true);
    await assert.rejects(tab.set('Stuck', 'red'), /NOT_APPLIED.*stays open/);
  });

  test('an icon before a suggestion is no part of its name', async () => {
    const tab = await t.load(`<style>li::before { content: '\\f007' }</style>
      <input role="combobox" aria-autocomplete="list" aria-label="To" aria-controls="people" id="to" oninput="people.hidden = false">
      <ul role="listbox" id="people" hidden>
        <li role="option" onclick="[to.value, people.hidden] = [textContent, true]">Ada Byron &lt;ada@example.com></li></ul>`);
    await tab.set('To', 'Ada Byron');
    assert.equal(await tab.js('to.value'), 'Ada Byron <ada@example.com>');
  });

  test('a field is left, with one change, and still gets the next key', async () => {
    const tab = await t.load(`<input aria-label="Note" id="note"><script>
      window.heard = [];
      note.onchange = note.onblur = ({ type }) => heard.push(type);
      note.onkeydown = ({ key }) => { if (key === 'Enter') document.body.append('Heard ', heard.push(key)); };
    </script>`);
    await tab.set('Note', 'new');
    await tab.press('Enter');
    assert.deepEqual(await tab.js('heard'), ['change', 'blur', 'Enter']);
  });

  test('text that is only a filter is no value, and text that becomes a chip is', async () => {
    const tab = await t.load(`<p><input role="combobox" aria-label="Town" onblur="value = ''"></p>
      <p><span id="chips"></span><input aria-label="Tags" onblur="chips.append(value); value = ''"></p>`);
    await assert.rejects(tab.set('Town', 'Atlantis'), /NOT_APPLIED.*holds nothing/);
    await tab.set('Tags', 'summer');
    assert.equal(await tab.js('chips.textContent'), 'summer');
  });

  test('a code goes key by key into its boxes', async () => {
    const next = 'maxlength="1" oninput="nextElementSibling?.focus()"';
    const tab = await t.load(`<p id="boxes"><input aria-label="First" ${next}><input ${next}><input ${next}></p>`);
    await tab.set('First', '472');
    assert.deepEqual(await tab.js('[...boxes.children].map((box) => box.value)'), ['4', '7', '2']);
  });

  test('a read-only field is set by turning its calendar', async () => {
    const tab = await t.load(`<input aria-label="Start" id="start" readonly>
      <div id="popup" hidden><button class="prev">‹</button><button class="next">›</button><div id="days"></div></div>
      <script>
        let month = 0;
        const day = (n) => new Date(2030, month, n + 1);
        const draw = () => {
          days.innerHTML = Array.from({ length: 28 }, (_, n) => '<b aria-label="' + day(n).toDateString() + '">' + (n + 1) + '</b>').join(' ');
        };
        start.onclick = () => { popup.hidden = false; draw(); };
        popup.onclick = ({ target }) => {
          if (target.matches('b')) [start.value, popup.hidden] = [day(target.textContent - 1).toLocaleDateString('de'), true];
          else draw((month += target.matches('.next') ? 1 : -1));
        };
      </script>`);
    assert.match(await tab.set('Start', '2030-03-12'), /wrote .* as "12.3.2030"/);
    await tab.set('Start', '2029-12-01');
    assert.equal(await tab.js('start.value'), '1.12.2029');
  });

  test('a select of 50,000 options is set', async () => {
    const tab = await t.load(`<select aria-label="Part" id="part" style="width: 9em"></select>
      <script>part.innerHTML = Array.from({ length: 50000 }, (_, n) => '<option>Part ' + n).join('');</script>`);
    await tab.set('Part', 'Part 49876');
    assert.equal(await tab.js('part.selectedIndex'), 49876);
  });

  test('a click first points at what shows its target', async () => {
    const tab = await t.load(`<style>li ul { display: none } li:hover > ul { display: block }</style>
      <ul><li>File<ul><li>Export<ul><li><button id="pdf" onclick="document.body.append('Exported')">PDF</button></ul></ul></ul>`);
    assert.match(await tab.call('click', { selector: '#pdf' }), /Exported/);
  });
}
