import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serve } from '../harness/files.js';
import { refOf, until } from '../harness/index.js';

const COUNTER = `<button id="bump">Bump</button><p id="count">None</p>
  <script>window.n = 0; bump.onclick = (event) => { count.textContent = 'Count ' + ++n; window.trusted = event.isTrusted; };</script>`;

export function pointer(t) {
  test('a click scrolls to its target and returns the effect', async () => {
    const tab = await t.load(`<div style="position: fixed; top: 30%; height: 40%; width: 100%; background: #eee"></div>
      <div style="height: 3000px"></div>${COUNTER}<button>Idle</button><div style="height: 3000px"></div>`);
    assert.match(await tab.click('Bump'), /^Clicked button "Bump" \[e\d+\]\.\n.*Count 1/s);
    assert.deepEqual(await tab.js('[n, trusted]'), [1, t.name === 'chrome']);
    assert.match(await tab.click('Idle'), /No change after \d+ ms/);
  });

  test('a covered, disabled or hidden target is not clicked, and the error says why', async () => {
    const tab = await t.load(`${COUNTER}<div id="veil" style="position: fixed; inset: 0">We use cookies</div>
      <script>veil.onclick = () => { n += 100; };</script>`);
    await assert.rejects(tab.click('Bump'), /COVERED.*"Bump".*covered by .*We use cookies/);
    await tab.js('veil.remove(); bump.disabled = true');
    await assert.rejects(tab.click('Bump'), /NOT_APPLIED.*disabled/);
    await tab.js('bump.remove()');
    await assert.rejects(tab.click('Bump'), /STALE_REF/);
    assert.equal(await tab.js('n'), 0);
  });

  test('a click waits for its target to stop and be enabled, and avoids what lies in or jumps over it', async () => {
    const tab = await t.load(`${COUNTER}
      <div role="button" aria-label="Row" id="row" style="text-align: center">Row <button id="bin" style="width: 40%">Bin</button></div>
      <button id="bait">Bait</button>
      <script>
        row.onclick = ({ target }) => { window.hit = target.id; };
        bait.onpointerover = () => {
          document.body.insertAdjacentHTML('beforeend', '<div id="trap" style="position: fixed; inset: 0"></div>');
          trap.onmousedown = trap.onclick = () => { window.trapped = true; };
        };
      </script>`);
    await tab.js(`bump.disabled = true;
      void bump.animate({ translate: ['600px', '0px'] }, 500).finished.then(() => { bump.disabled = false; })`);
    assert.match(await tab.click('Bump'), /Count 1/);
    await tab.click('Row');
    assert.equal(await tab.js('hit'), 'row');
    await assert.rejects(tab.click('Bait'), /COVERED.*trap/);
    assert.equal(await tab.js('window.trapped'), undefined);
  });

  test('an icon that shrinks while its hover picture loads is still clicked, once', async () => {
    const icon = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>';
    serve(t.site, 'icon.svg', icon, 'image/svg+xml');
    t.site.route('/lit.svg', (_, response) => setTimeout(() => response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(icon), 50));
    const tab = await t.load(`<style>#like { content: url(/icon.svg); height: 20px } #like:hover { content: url(/lit.svg) }</style>
      <span role="button" aria-label="Like" id="like"></span><script>window.n = 0; like.onclick = () => n++;</script>`);
    await tab.click('Like');
    assert.equal(await tab.js('n'), 1);
  });

  test('click picks by text, selector or index, with any button and count', async () => {
    const tab = await t.load(`<button id="a">Save</button><button id="b">Save draft</button><button id="c">Save copy</button>
      <p><span id="d">Plain words</span></p><div id="host"></div><p id="log"></p>
      <script>
        host.attachShadow({ mode: 'closed' }).innerHTML = '<button class="deep">Deep</button>';
        for (const kind of ['click', 'dblclick', 'contextmenu']) {
          addEventListener(kind, (event) => { event.preventDefault(); log.textContent = [kind, event.target.id, event.detail].join(); });
        }
      </script>`);
    const index = Number(tab.ref('Save copy').slice(1));
    for (const [args, expected] of [
      [{ text: 'save' }, /^click,a,1/],
      [{ text: 'draft' }, /^click,b,1/],
      [{ text: 'Plain words', count: 2 }, /^dblclick,d,2/],
      [{ index, count: 3 }, /^click,c,3/],
      [{ selector: '.deep' }, /^click,host/],
      [{ ref_id: tab.ref('Save'), button: 'right' }, /^contextmenu,a/],
    ]) {
      await tab.call('click', args);
      assert.match(await tab.js('log.textContent'), expected);
    }
    await assert.rejects(tab.call('click', { text: 'sav' }), /Several elements.*"Save draft" \[e\d+\]/);
    await assert.rejects(tab.call('click', { text: 'draft', textMatch: 'exact' }), /NOT_FOUND/);
    await assert.rejects(tab.call('click', { selector: 'a[' }), /INVALID_ARGUMENT/);
    await assert.rejects(tab.call('click', { x: 0.5, y: 0.5 }), /INVALID_ARGUMENT.*pixels/);
  });

  test('a point is hit at every zoom', async () => {
    const tab = await t.load(`<style>#bump { position: fixed; left: 590px; top: 290px; width: 20px; height: 20px; padding: 0 }</style>${COUNTER}`);
    try {
      for (const [index, zoom] of [0.8, 1.5, 1].entries()) {
        await t.ext.api('tabs.setZoom', tab.id, zoom);
        await until(async () => Math.abs((await tab.js('devicePixelRatio')) - zoom) < 0.05);
        await tab.call('click', { x: 600, y: 300 });
        await tab.click('Bump');
        assert.equal(await tab.js('n'), 2 * index + 2);
      }
    } finally {
      await t.ext.api('tabs.setZoom', tab.id, 0);
    }
  });

  test('controls in a frame of another site are clicked and typed into', async () => {
    const inner = t.page(`<div style="height: 100px"></div>${COUNTER}<input aria-label="Note" id="note">`, { host: 'localhost' });
    const tab = await t.load(`<input aria-label="Outer" autofocus><div style="height: 2000px"></div>
      <iframe src="${inner}" style="margin-left: 200px; border: 10px solid; padding: 5px; height: 300px"></iframe>`);
    await tab.call('iframe_click', { selector: '#bump', urlFilter: 'localhost' });
    await tab.look();
    assert.match(await tab.click('Bump'), /Count 2/);
    await tab.set('Note', 'one');
    await tab.call('iframe_type', { selector: 'input', text: ' two', urlFilter: 'localhost' });
    await tab.press('Backspace');
    const frame = tab.page.frames().find((candidate) => candidate.url() === inner);
    assert.deepEqual(await frame.evaluate('[note.value, trusted]'), ['one tw', t.name === 'chrome']);
    const [outer, button] = [await tab.js('document.querySelector("iframe").getBoundingClientRect().toJSON()'), await frame.evaluate('bump.getBoundingClientRect().toJSON()')];
    assert.match(await tab.call('click', { x: outer.x + button.x + 20, y: outer.y + button.y + 20 }), /Count 3/);
    await assert.rejects(tab.call('iframe_click', { selector: 'a', urlFilter: 'nowhere.test' }), /NOT_FOUND.*localhost/);
  });

  test('what an action changes around its target is told, even in a part that changes by itself', async () => {
    const tab = await t.load(`<div id="feed"><button id="more">More</button></div>
      <script>
        window.ticks = 0;
        setInterval(() => { feed.dataset.tick = ++ticks; }, 500);
        more.onclick = () => feed.append('Older posts');
      </script>`);
    await tab.js('ticks = 0');
    await until(() => tab.js('ticks > 3'));
    assert.match(await tab.click('More'), /^[+~] .*Older posts/m);
  });

  test('hover opens menus', async () => {
    const css = String.raw`li button { display: none } @media screen { .md\:hover\:open:hover button { display: block } }`;
    const sheet = serve(t.site, 'menu.css', css, 'text/css', { host: 'styles.localhost' });
    const tab = await t.load(`<link rel="stylesheet" href="${sheet}"><button id="scripted">Scripted</button>
      <li class="md:hover:open" id="styled">Styled <button id="item">By style</button></li><p id="tip"></p>
      <script>
        scripted.onmouseenter = () => { tip.textContent = 'By script'; };
        item.onclick = () => { tip.textContent = 'Chosen'; };
      </script>`);
    assert.match(await tab.call('hover', { ref_id: tab.ref('Scripted') }), /By script/);
    const { x, y } = await tab.js('styled.getBoundingClientRect().toJSON()');
    const opened = await tab.call('hover', { x: x + 5, y: y + 5 });
    assert.match(await tab.call('click_ax', { ref_id: refOf(opened, 'By style') }), /Chosen/);
    await tab.click('Scripted');
    assert.equal(await tab.js('item.checkVisibility()'), false);
  });

  test('HTML and pointer drags arrive, also off screen', async () => {
    const tab = await t.load(`<div role="button" draggable="true" id="card">Card</div>
      <div role="button" id="knob" style="width: 60px; touch-action: none">Knob</div>
      <div role="button" id="near" style="margin: 60px 0 2000px 300px">Near</div><div role="button" id="far">Far</div><p id="log"></p>
      <script>
        card.ondragstart = (event) => event.dataTransfer.setData('text/plain', 'payload');
        far.ondragover = (event) => event.preventDefault();
        far.ondrop = (event) => { event.preventDefault(); log.textContent = 'Got ' + event.dataTransfer.getData('text/plain'); };
        knob.onpointerdown = (down) => {
          let moves = 0;
          knob.setPointerCapture(down.pointerId);
          onpointermove = (event) => { moves += event.buttons; };
          onpointerup = (event) => { log.textContent = document.elementFromPoint(event.clientX, event.clientY).id + ' ' + (moves > 3); };
        };
      </script>`);
    assert.match(await tab.call('drag_drop', { fromRefId: tab.ref('Card'), toRefId: tab.ref('Far') }), /Got payload/);
    assert.match(await tab.call('drag_drop', { fromRefId: tab.ref('Knob'), toRefId: tab.ref('Near') }), /near true/);
    const { x, y } = await tab.js('knob.getBoundingClientRect().toJSON()');
    assert.match(await tab.call('drag_drop', { fromX: x + 5, fromY: y + 5, toX: x + 400, toY: y - 10 }), /card true/);
  });

  test('the intended pane scrolls, and no movement is told as such', async () => {
    const pane = (id, width) => `<div id="${id}" style="width: ${width}%; overflow: auto"><button>${id}</button><div style="height: 3000px"></div></div>`;
    const tab = await t.load(`<body style="display: flex; height: 100vh; margin: 0; overflow: hidden">${pane('side', 20)}${pane('main', 80)}`);
    const tops = () => tab.js('[side.scrollTop, main.scrollTop].map(Math.round)');
    tab.mode = 'ask';
    await tab.call('scroll', { amount: 200 });
    assert.deepEqual(await tops(), [0, 200]);
    await tab.call('scroll', { ref_id: tab.ref('side'), amount: 300 });
    await tab.call('scroll', { x: 700, y: 300, direction: 'top' });
    assert.deepEqual(await tops(), [300, 0]);
    assert.match(await tab.call('scroll', { direction: 'up' }), /Nothing moved.*at the top/);
    assert.match(await tab.call('scroll', { direction: 'right' }), /Nothing moved/);
  });

  test('a page that draws its own scrolling gets the wheel, but not in Ask', async () => {
    const tab = await t.load(`<div id="map" style="height: 300px">At 0</div><p>Plain</p>
      <script>let y = 0; map.onwheel = (event) => { event.preventDefault(); map.textContent = 'At ' + (y += event.deltaY); };</script>`);
    tab.mode = 'ask';
    assert.match(await tab.call('scroll', { x: 100, y: 100 }), /Nothing moved/);
    tab.mode = 'act';
    assert.match(await tab.call('scroll', { x: 100, y: 100, amount: 120 }), /wheel.*At 120/s);
    assert.match(await tab.call('scroll', { x: 100, y: 335 }), /Nothing moved/);
  });

  test('a row of a virtual list is reached', async () => {
    const tab = await t.load(`<div id="list" style="height: 300px; overflow: auto"><div id="rows" style="height: 150000px; position: relative"></div></div>
      <p id="log"></p>
      <script>
        const nodes = Array.from({ length: 12 }, () => rows.appendChild(document.createElement('button')));
        (list.onscroll = () => nodes.forEach((node, index) => {
          const row = Math.floor(list.scrollTop / 30) + index;
          node.textContent = 'Row ' + row;
          node.style.cssText = 'position: absolute; height: 30px; top: ' + row * 30 + 'px';
          node.onclick = () => { log.textContent = 'Opened ' + row; };
        }))();
      </script>`);
    assert.match(tab.view, /more below|scroll/);
    const view = await tab.call('scroll', { ref_id: tab.ref('Row 1'), amount: 398 * 30 });
    assert.match(view, /at 11940 of 149700 px/);
    assert.match(await tab.call('click_ax', { ref_id: refOf(view, 'Row 400') }), /Opened 400/);
  });

  test('an action waits for its own requests, and tells of one that fails', async () => {
    t.site.route('/slow', (_, response) => setTimeout(() => response.end('Answered'), 1_200));
    t.site.route('/broken', (_, response) => response.writeHead(500).end());
    const tab = await t.load(`<button id="get">Get</button><button id="put">Put</button><button id="hide">Hide</button><p id="out"></p>
      <script>
        hide.onclick = () => fetch('/broken', { method: 'POST' }).then(() => location.reload());
        get.onclick = async () => { out.textContent = 'Loading'; out.textContent = await (await fetch('/slow')).text(); };
        put.onclick = () => fetch('/broken?token=1', { method: 'POST' });
      </script>`);
    assert.match(await tab.click('Get'), /Answered/);
    for (const name of ['Put', 'Hide']) assert.match(await tab.click(name), /A request failed: POST \/broken \(HTTP 500\)/, name);
  });

  test('waits end with what appeared, or say what did not', async () => {
    const tab = await t.load('<p id="out"></p>');
    await tab.js(`void setTimeout(() => { out.innerHTML = '<button class="late">Late</button>'; }, 300)`);
    assert.match(await tab.call('wait_for_element', { selector: '.late', timeout: 60_000 }), /button "Late" \[e\d+\] is there/);
    await assert.rejects(tab.call('wait_for_element', { selector: '.never', timeout: 200 }), /TIMEOUT.*200 ms/);
    await tab.js(`['One', 'Two', 'Done'].forEach((text, index) => setTimeout(() => out.append(text), index * 200))`);
    assert.match(await tab.call('wait_for_stable', { quietMs: 700, timeout: 20_000 }), /is stable.*Done/s);
  });

  test("a wait for words is met by a field's value, unless the caller typed it", async () => {
    const tab = await t.load('<input aria-label="Name" value="New folder"><input aria-label="Search">');
    assert.match(await tab.call('wait_for_element', { target: '"new folder"' }), /is in a field/);
    await tab.set('Search', 'kettle');
    await assert.rejects(tab.call('wait_for_element', { target: '"kettle"', timeout: 200 }), /TIMEOUT/);
  });

  test('a background tab is driven, and a wait in it ends and says why', async () => {
    const tab = await t.load(`${COUNTER}<input aria-label="Name" id="field"><button id="draw">Draw</button>
      <script>
        field.onfocus = () => { window.focused = true; };
        draw.onclick = () => requestAnimationFrame(() => { count.textContent = 'Drawn'; });
      </script>`);
    await t.load('<p>In front</p>');
    await until(() => tab.js('document.hidden'));
    tab.mode = 'ask';
    assert.match(await tab.call('wait_for_stable', { quietMs: 50 }), /in the background/);
    tab.mode = 'act';
    assert.match(await tab.click('Bump'), /Count 1/);
    await tab.set('Name', 'Ada');
    assert.deepEqual(await tab.js('[field.value, focused]'), ['Ada', true]);
    assert.match(await tab.click('Draw'), t.name === 'chrome' ? /Drawn/ : /Drawn|in the background/);
    assert.equal((await t.ext.api('tabs.get', tab.id)).active, false);
  });
}
