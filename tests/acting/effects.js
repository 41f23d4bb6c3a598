// What results tell besides the changes to a view.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../harness/index.js';

export function effects(t) {
  test('a message that came and went is told once, and one that was seen is not told again', async () => {
    const tab = await t.load(`<style>.box { position: fixed; bottom: 0 } .box p { transition: opacity 30ms } .faint { opacity: 0 }</style>
      <div class="flash-note" id="old">Welcome back</div><div aria-live="polite" id="live"></div><div class="box" id="box"></div>
      <div aria-live="polite" id="spoken" style="position: absolute; left: -9999px"></div><button id="go">Go</button>
      <script>
        const turn = () => new Promise((next) => setTimeout(next));
        async function pass() {
          old.classList.add('leaving');
          spoken.textContent = 'For screen readers';
          for (const text of ['Saving…', 'Quota exceeded', '']) await turn((live.textContent = text));
          const note = box.appendChild(Object.assign(document.createElement('p'), { className: 'faint', textContent: 'Not synced' }));
          await turn(getComputedStyle(note).opacity);
          await new Promise((next) => { note.ontransitionend = next; note.className = ''; });
          for (const gone of [note, old, spoken]) gone.remove();
        }
        go.onclick = async () => { await turn((live.textContent = 'Copied')); live.textContent = ''; };
      </script>`);
    await tab.js('pass()');
    const passed = (text) => [...text.matchAll(/came and went: "(.*)"/g)].map(([, message]) => message);
    assert.deepEqual(passed(await tab.look()), ['Quota exceeded', 'Not synced']);
    assert.match(await tab.click('Go'), /^Clicked button "Go" \[e\d+\]\.\nA message came and went: "Copied"$/);
    assert.deepEqual(passed(await tab.look()), []);
  });

  test('a change at the end of a chain of animation frames is waited for', async () => {
    const tab = await t.load(`<button id="go">Go</button><p id="out"></p><script>
      const ask = requestAnimationFrame.bind(window);
      const step = (until) => (performance.now() < until ? ask(() => step(until)) : out.append('Arrived'));
      go.onclick = () => step(performance.now() + 250);
    </script>`);
    assert.match(await tab.click('Go'), /\+ Arrived/);
  });

  test('a message outlasts the page that showed it', async () => {
    const next = t.page('<h1>List</h1>');
    const tab = await t.load(`<button id="go">Go</button><p role="status" id="said"></p>
      <script>go.onclick = () => { said.textContent = 'Two rows were skipped'; location.href = '${next}'; };</script>`);
    assert.match(await tab.click('Go'), /came and went: "Two rows were skipped"[^]*# List/);
  });

  test('a download and a failed request after an action head the next result', async () => {
    t.site.route('/autosave', (_, response) => response.writeHead(409).end());
    t.site.route('/late.bin', (_, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('data'));
    const tab = await t.load('<input type="checkbox" aria-label="Box"><a href="/late.bin" download id="file" hidden></a>');
    await tab.click('Box');
    await tab.js(`fetch('/autosave', { method: 'POST' }).then(() => file.click())`);
    const { id } = await until(async () => (await t.ext.api('downloads.search', { urlRegex: 'late.bin', state: 'complete' }))[0]);
    const view = await tab.look();
    assert.match(view, new RegExp(`Since the last action, the page started download ${id}: late`));
    assert.match(view, /Since the last action, a request failed: POST \/autosave \(HTTP 409\)/);
    assert.doesNotMatch(await tab.look(), /Since/);
    await t.ext.api('downloads.erase', { id });
  });

  test('a dialog that opens after its action is quoted, and can be answered', async () => {
    let release;
    t.site.route('/cue', (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n');
      release = () => response.end('data: now\n\n');
    });
    const tab = await t.load(`<input type="checkbox" aria-label="Box"><p id="out"></p><script>
      const cue = new EventSource('/cue');
      cue.onmessage = () => { cue.close(); out.textContent = 'Stay: ' + confirm('Still there?'); };</script>`);
    await tab.click('Box');
    (await until(() => release))();
    assert.match(await until(() => tab.look().then(() => false, (error) => error.message)), /DIALOG_OPEN.*confirm "Still there\?"/);
    assert.match(await tab.call('handle_dialog', { accept: true }), /Stay: true/);
  });

  test("an uncaught error is named, and so are the browser's own prompts", async () => {
    const tab = await t.load(`<button id="a">Broken</button><button id="b">Receipt</button><button id="c">Label</button><button id="d">Near me</button>
      <script>
        a.onclick = () => basket.total();
        b.onclick = () => print();
        c.onclick = () => document.body.append(Object.assign(document.createElement('iframe'), {
          hidden: true, srcdoc: 'Label', onload() { this.contentWindow.print(); } }));
        d.onclick = () => navigator.geolocation.getCurrentPosition(() => {});
      </script>`);
    assert.match(await tab.click('Broken'), /No change.*\nThe page's script failed: ReferenceError: basket is not defined/);
    for (const name of ['Receipt', 'Label']) assert.match(await tab.click(name), /asked to print.*nothing was printed/);
    assert.match(await tab.click('Near me'), /asked to know the location.*Only the user/);
  });

  test("the browser's prompt for a password is named at once, and the tab can go on", async () => {
    const url = t.site.route('/members', (_, response) => response.writeHead(401, { 'www-authenticate': 'Basic realm="Club"' }).end());
    const tab = await t.load(`<a href="${url}">Members</a>`);
    assert.match(await tab.click('Members'), /127\.0\.0\.1 asks for a user name and password.*only the user/);
    assert.match(await tab.call('navigate', { url: t.page('<h1>Public</h1>') }), /# Public/);
  });

  test('new words are reported from a box that has been changing by itself', async () => {
    const tab = await t.load(`<p id="state">Converting 0%</p><script>
      let done = 0;
      const run = () => new Promise((ended) => {
        const timer = setInterval(() => {
          state.textContent = ++done < 8 ? 'Converting ' + done + '%' : 'The file is damaged';
          if (done === 8) ended(clearInterval(timer));
        }, 60);
      });</script>`);
    await tab.js('run()');
    assert.match(await tab.call('wait_for_stable', { quietMs: 50 }), /^\+ The file is damaged$/m);
  });

  test('an application that has yet to draw itself is waited for', async () => {
    const tab = await t.open(t.page('<main id="app"><p>Loading…</p></main><script>window.start = () => { app.innerHTML = "<h1>Inbox</h1>"; };</script>'));
    await tab.js('void setTimeout(start, 700)');
    assert.match(await tab.look(), /# Inbox/);
  });

  test('so is one that has drawn its menu and not its content', async () => {
    const program = t.site.route('/app.js', (_, response) => response.end('window.start = () => { app.innerHTML = "<h1>Files</h1>"; };'));
    const tab = await t.open(t.page(`<nav><a href="/">Home</a></nav><main id="app" style="height: 9em"></main><script src="${program}"></script>`));
    await tab.js('void setTimeout(start, 700)');
    assert.match(await tab.look(), /# Files/);
  });

  test('an effect is waited for whatever carries it', async () => {
    const tab = await t.load(`<button id="a">Timer</button><button id="b">Kept timer</button><button id="c">Channel</button><p id="out"></p>
      <script>
        const [kept, { port1, port2 }] = [setTimeout.bind(window), new MessageChannel()];
        const show = (text) => { out.textContent = text; };
        a.onclick = () => setTimeout(show, 350, 'By a timer');
        b.onclick = () => kept(show, 350, 'By a kept timer');
        let sent;
        port2.onmessage = () => { sent = Date.now(); };
        setInterval(() => { if (Date.now() > sent + 350) show('By a message'); }, 20);
        c.onclick = () => port1.postMessage(0);
      </script>`);
    assert.match(await tab.click('Timer'), /\+ By a timer/);
    assert.match(await tab.click('Kept timer'), /\+ By a kept timer/);
    assert.match(await tab.click('Channel'), /\+ By a message/);
  });

  test('a frame of a site that is always granted is shown unasked', async () => {
    const inner = t.page('<h1>Inside</h1>', { host: 'always.localhost' });
    const permission = { kind: 'grant', site: 'always.localhost', act: true };
    await t.ext.send('permissions.add', { permission });
    const tab = await t.load(`<iframe src="${inner}"></iframe><iframe src="${inner}"></iframe>`);
    await t.ext.send('permissions.revoke', { permission });
    assert.equal(tab.view.match(/# Inside/g).length, 2);
  });

  if (t.name === 'chrome') {
    test('a crashed tab is named, and can be loaded again', async () => {
      const url = t.page('<button>Go</button>', { host: 'crash.localhost' });
      const tab = await t.open(url);
      await tab.look();
      const crashed = new Promise((heard) => tab.page.once('error', heard));
      (await tab.page.createCDPSession()).send('Page.crash').catch(() => {});
      await crashed;
      await assert.rejects(tab.look(), /The tab has crashed/);
      assert.match(await tab.call('navigate', { url }), /button "Go"/);
    });
  } else {
    test('a blocked pop-up is named with what would let it through', async () => {
      const tab = await t.load(`<button id="a">Blank</button><script>a.onclick = () => open('', 'login');</script>`);
      assert.match(await tab.click('Blank'), /A pop-up was blocked.*allow pop-ups/);
    });
  }
}
