// What an action reports of the page's changes, and when refs go stale.
import assert from 'node:assert/strict';
import { inEachForm } from './harness/each-form.js';
import { refOf } from './harness/index.js';

/** Enough content that what lies beyond it is rebuilt only if a change is noticed there. */
const FILLER = '<section><p>Some <b>filler</b> with <a href="/">a link</a> in <i>it</i>.</p><p>More</p></section>'.repeat(30);
const block = (html) => `<section>${'<p><b>Text</b> here</p>'.repeat(3)}${html}</section>`;
const changes = (result) => result.split('\n').filter((line) => /^[-+~] /.test(line));
const click = (tab, view, name) => tab.call('click_ax', { ref_id: refOf(view, name) });

inEachForm(({ serve, on }) => {
  on(
    'reports added, changed, removed and moved lines',
    `<button id=go aria-pressed=false>Go</button>${FILLER}${block('<p id=old>Old</p>')}${block('<ul id=list><li>One<li>Two<li>Three</ul>')}
     <script>go.onclick = () => { go.ariaPressed = 'true'; old.textContent = 'New'; list.append(list.firstChild); }</script>`,
    async (tab) => {
      const result = await click(tab, await tab.view(), 'Go');
      assert.deepEqual(changes(result), ['~ button "Go" [e1] pressed', '- Old', '+ New', '~ One (moved after Three)']);
    },
  );

  on(
    'notices changes that no mutation reports, and those inside closed shadow roots',
    `<style>.panel { display: none } body:has(#show:checked) .panel { display: block } body:has(#hide:checked) .gone { display: none }</style>
     <input type=checkbox id=show aria-label=Show><button id=fill>Fill</button>${FILLER}${block('<p class=panel>Revealed</p>')}
     ${block('<input id=far aria-label=Far>')}${block('<div id=host><b id=light>Light</b></div>')}${block('<p class=gone>Doomed</p>')}
     <input type=checkbox id=hide hidden><button id=silent>Silent</button>
     <script>
       const root = host.attachShadow({ mode: 'closed' });
       root.innerHTML = '${block('<slot></slot>')}${block('<p id=dark>Dark</p>')}';
       fill.onclick = () => { far.value = 'set'; light.textContent = 'Lighter'; root.getElementById('dark').textContent = 'Darker'; };
       silent.onclick = () => { hide.checked = true; };
     </script>`,
    async (tab) => {
      const view = await tab.view();
      assert.deepEqual(changes(await click(tab, view, 'Show')), ['~ checkbox "Show" [e1] checked', '+ Revealed']);
      const far = `~ textbox "Far" [${refOf(view, 'Far')}] value="set"`;
      assert.deepEqual(changes(await click(tab, view, 'Fill')), [far, '- Light', '+ Lighter', '- Dark', '+ Darker']);
      assert.deepEqual(changes(await click(tab, view, 'Silent')), ['- Doomed']);
    },
  );

  on(
    'sets a clock and a carousel apart from the effect',
    `<p>Time: <span id=clock>0</span></p><div id=slides><p>Slide A</p><p hidden>Slide B</p><p hidden>Slide C</p></div>${FILLER}
     <button id=go>Go</button><button>Idle</button><p id=out></p>
     <script>
       window.ticks = 0;
       setInterval(() => { clock.textContent = ++ticks; [...slides.children].forEach((slide, at) => { slide.hidden = at !== ticks % 3; }); }, 20);
       go.onclick = () => { out.textContent = 'Done'; };
     </script>`,
    async (tab) => {
      const view = await tab.view();
      const seen = await tab.page.evaluate('ticks');
      await tab.page.waitForFunction(`ticks > ${seen + 10}`);
      const result = await click(tab, view, 'Go');
      assert.deepEqual(changes(result), ['+ Done']);
      assert.match(result, />> Keeps changing by itself: Time: \d+/);
      assert.doesNotMatch(result, /still/i);
      assert.match(await click(tab, view, 'Idle'), /no change/i);
    },
  );

  on(
    'reports a selection, and a change of look that no line shows',
    `<button id=lamp>Lamp</button><button id=all>Select</button><p id=words>Some words</p>
     <script>
       lamp.onclick = () => lamp.classList.toggle('x7');
       lamp.onfocus = () => lamp.classList.add('has-focus');
       all.onclick = () => getSelection().selectAllChildren(words);
     </script>`,
    async (tab) => {
      const view = await tab.view();
      assert.deepEqual(changes(await click(tab, view, 'Lamp')), ['~ button "Lamp" [e1] looks different (class +x7)']);
      assert.match(await click(tab, view, 'Select'), /\]\.\n>> Selected text: "Some words"$/);
    },
  );

  on(
    'puts later changes at the head of the next result',
    '<p id=state>Saving</p><button onfocus="">Next</button><input type=checkbox aria-label=Box>',
    async (tab) => {
      const view = await tab.view();
      await tab.page.evaluate(() => (document.getElementById('state').textContent = 'Saved'));
      await tab.call('find', { query: 'next button' });
      assert.match(await click(tab, view, 'Box'), /^>> Before this action, the page had changed:\n- Saving\n\+ Saved\n[^]*"Box" \[e2\] checked/);
      assert.doesNotMatch(await click(tab, view, 'Box'), /Saved/);
    },
  );

  on(
    'refuses a ref whose element has been recycled, until that has been shown',
    `<button id=row>Row 5</button><script>let n = 400; row.onclick = () => { row.textContent = 'Row ' + ++n; }</script>`,
    async (tab) => {
      await tab.view();
      await tab.page.evaluate(() => (document.getElementById('row').textContent = 'Row 400'));
      await tab.call('find', { query: 'giraffe' });
      await assert.rejects(tab.call('click_ax', { ref_id: 'e1' }), /STALE_REF: e1 has changed .* button "Row 400"/);
      await tab.view();
      assert.match(await tab.call('click_ax', { ref_id: 'e1' }), /~ button "Row 401" \[e1\]/);
      assert.match(await tab.call('click_ax', { ref_id: 'e1' }), /~ button "Row 402" \[e1\]/);
    },
  );

  on(
    'a second view shows what has changed with no mutation',
    `<style id=sheet>#a { color: #111 } #toggle:checked ~ #c, #press:focus ~ #d, #e:target, :has(#word:invalid) #f, x-late:defined
       { visibility: hidden } #g { animation: fade 1s paused both } @keyframes fade { to { opacity: 0 } }</style>
     <input type=checkbox id=toggle hidden><button id=press>Press</button><input id=word hidden>
     ${[...'abcdefgh'].map((id) => `<p id=${id}>Text ${id}</p>`).join('')}<x-late>Text i</x-late>`,
    async (tab) => {
      for (const [id, change] of Object.entries({
        a: "sheet.sheet.cssRules[0].style.opacity = '0'",
        b: "const own = new CSSStyleSheet(); own.insertRule('#b { opacity: 0 }'); document.adoptedStyleSheets = [own]",
        c: 'toggle.checked = true',
        d: 'press.focus()',
        e: "location.hash = 'e'",
        f: "word.setCustomValidity('No')",
        g: 'g.getAnimations()[0].currentTime = 1000',
        i: "customElements.define('x-late', class extends HTMLElement {})",
        h: "h.attachShadow({ mode: 'closed' }).append('Other')",
      })) {
        await tab.page.bringToFront();
        assert.match(await tab.view({ filter: 'all' }), new RegExp(`Text ${id}`));
        await tab.page.evaluate(`{ ${change}; null }`);
        assert.doesNotMatch(await tab.view({ filter: 'all' }), new RegExp(`Text ${id}`));
      }
    },
  );

  on(
    'reports what an action in a frame changes in its parent',
    () => {
      const child = serve(`<button id=b>Tell</button><script>b.onclick = () => { b.disabled = true; parent.out.textContent = 'Told'; }</script>`);
      return `<p id=out></p><iframe src="${child}"></iframe>`;
    },
    async (tab) => {
      const view = await tab.view();
      assert.deepEqual(changes(await click(tab, view, 'Tell')), ['+ Told', `~ button "Tell" [${refOf(view, 'Tell')}] disabled`]);
    },
  );
});
