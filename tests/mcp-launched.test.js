// Commands that own their browser: mcp, serve with call, run and webcodex.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { after, before, describe, test } from 'node:test';
import { Home, homeFor } from './harness/bridge.js';
import { ORDER, orderForm, placeOrder } from './harness/forms.js';
import { BROWSERS, Model, Site, refOf, repeat, until } from './harness/index.js';

let site, model;
before(async () => ([site, model] = await Promise.all([Site.start(), Model.start()])));
after(() => Promise.all([site.close(), model.close()]));

/** A launched browser's processes all name its profile, which lies in the test's own folder. */
const browserRuns = (home) => execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' }).includes(`${home.dir}/`);

function scriptOrder() {
  const step = (tool, name, args) => ({ text }) => ({ calls: [[tool, { ref_id: refOf(text, name), ...args }]] });
  model.script(
    step('set_field', 'Name', { text: 'Ada' }),
    step('set_field', 'Country', { text: 'Japan' }),
    step('click_ax', 'Gift wrap'),
    step('click_ax', 'Place order'),
    { calls: [['done', { summary: 'The order is placed.', outcome: 'success' }]] },
  );
}

const scripted = () => ['--base-url', model.baseUrl, '--model', 'scripted', '--tier', 'full'];

for (const name of BROWSERS) {
  const chromeSuffices = repeat(name === 'firefox');
  describe(name, { timeout: 900_000 }, () => {
    test('mcp sends a form on the approved site alone, and closes its browser', async (t) => {
      const home = await homeFor(t);
      const sharp = name === 'chrome' ? ['--browser-arg=--force-device-scale-factor=2', '--browser-arg=--window-size=1728,1100'] : [];
      const client = await home.mcp([...home.launch(name, 'site=127.0.0.1', 'site=second.localhost'), ...sharp]);
      await placeOrder(client.call, orderForm(site, { strict: true }));

      const image = (await client.result('browser_screenshot')).content.find((block) => block.type === 'image');
      assert.ok(Math.max(...imageSize(Buffer.from(image.data, 'base64'))) <= 2000);
      const { evidence_id } = (await client.result('browser_extract')).structuredContent;

      const url = site.page('Elsewhere', { path: `/elsewhere-${name}`, host: 'elsewhere.localhost' });
      await assert.rejects(client.call('browser_navigate', { url }), /PERMISSION_DENIED/);
      assert.deepEqual(site.received(`/elsewhere-${name}`), []);
      const leak = site.page('Second', { path: `/second-${name}`, host: 'second.localhost' });
      await assert.rejects(client.call('browser_navigate', { url: `${leak}?name=Ada` }), /PERMISSION_DENIED/, 'a flow between two approved sites');
      assert.deepEqual(site.received(`/second-${name}`), []);
      assert.ok(browserRuns(home));
      await client.close();
      await until(() => !browserRuns(home), 'the browser to end');
      assert.deepEqual(fs.readdirSync(home.dir).filter((entry) => entry.startsWith('tabwright-profile')), []);

      await home.serve();
      assert.match((await home.api(`/evidence/${evidence_id}`)).body.text, /Thank you/);
    });

    test('a batch goes on across pages, says how far it got, and holds no script', chromeSuffices, async (t) => {
      const home = await homeFor(t);
      const client = await home.mcp([...home.launch(name, 'all'), '--allow-js']);
      const sent = site.page('<h1>Received</h1>', { path: `/batch-sent-${name}` });
      const form = site.page(`<form action="${sent}"><label>Town <input name="town"></label><button>Search</button></form>`);
      const url = site.page(`<p>Lobby</p><a href="${form}">Enter</a>`);
      const steps = [['navigate', { url }], ['click', { ref: '[Enter]' }], ['browser_fill', { ref: '"Town"', value: 'Leeds' }], ['click', { ref: 'button "Search"' }]];
      const batch = (list) => client.call('browser_batch', { steps: list.map(([tool, args]) => ({ tool, args })) });
      const text = await batch(steps);
      assert.match(text, /4\. Clicked button "Search"[^]*# Received/);
      assert.doesNotMatch(text, /Lobby/);
      assert.equal(site.received(`/batch-sent-${name}`).at(-1).query, '?town=Leeds');

      await assert.rejects(batch([steps[0], ['click', { ref: 'e1' }]]), /Stopped after step 1 of 2, because the tab has moved[^]*Lobby/);
      await assert.rejects(batch([steps[0], ['evaluate', { code: '1' }]]), /Step 2: browser_evaluate cannot be in a batch.*Nothing was run/);
    });

    test('run sends a form, with progress on stderr and the answer on stdout', chromeSuffices, async (t) => {
      const home = await homeFor(t);
      const form = orderForm(site);
      scriptOrder();
      const args = ['run', ...home.launch(name, 'site'), '--url', form.url, ...scripted(), 'Order as Ada, to Japan, as a gift'];
      // As in a service: no home, and a temporary folder whose path is too long for a socket.
      const TMPDIR = path.dirname(home.file(`${'long'.repeat(25)}/file`, ''));
      const { status, out, err } = await home.run(args, { env: { TABWRIGHT_API_KEY: 'test-key', HOME: '/dev/null', TMPDIR } });
      assert.deepEqual([status, out, form.sent()], [0, 'The order is placed.\n', [ORDER]], err);
      assert.match(err, /set_field[^]*click_ax/);
      assert.equal(model.site.received('/v1/chat/completions').at(-1).headers.authorization, 'Bearer test-key');
    });

    describe('serve --launch', () => {
      let home, served;
      before(async () => {
        home = await Home.create();
        served = await home.serve(home.launch(name, 'all'));
      });
      after(() => home.close());

      test('it starts on a blank tab, and draws its background tabs', async () => {
        const call = async (tool, args = {}) => (await home.run(['call', tool, JSON.stringify(args)])).out;
        assert.match(await call('browser_snapshot'), /^about:blank · tab \d+\n>> (The tab is blank|Nothing to show)/);
        const script = "let frames = 0; (function draw() { if (++frames < 60) requestAnimationFrame(draw); else out.append('Drawn'); })()";
        await call('browser_navigate', { url: site.page(`<p id="out"></p><script>${script}</script>`) });
        assert.match(await call('browser_wait', { text: 'Drawn', timeout_ms: 40_000 }), /Drawn/);
      });

      test('a page that insists on trusted input is worked, and clicked in a frame of another site too', async () => {
        // Firefox's driver does not take the pointer into a frame of another site, so the click there is synthetic.
        const accepts = (who) => (name === 'firefox' && who === 'Inner' ? 'true' : 'event.isTrusted');
        const button = (who) => `<button onclick="if (${accepts(who)}) out.append(' ${who} clicked ' + event.detail)">${who}</button><p id="out"></p>`;
        const field = `<input aria-label="Word" onkeydown="if (event.isTrusted && event.key === 'Enter') out.append(' Got ' + value)" oninput="if (!event.isTrusted) value = ''">`;
        const inner = site.page(`<input aria-label="Note">${button('Inner')}`, { host: 'inner.localhost' });
        await home.run(['open', inner]);
        const url = site.page(`${field}${button('Outer')}<iframe src="${inner}"></iframe>`);
        const steps = [`open ${url}`, 'click Inner', 'fill Word Zoé1', 'press Enter', 'click Outer --count 2', 'fill Note Bo'];
        const { status, err } = await home.run(['batch'], { input: steps.join('\n') });
        assert.equal(status, 0, err);
        assert.match((await home.run(['snapshot', '--filter', 'all'])).out, /Got Zoé1 Outer clicked 1 Outer clicked 2[^]*"Bo"[^]*Inner clicked 1/);
        const asClient = await fetch(`http://127.0.0.1:${home.bridge.port}/input`, { method: 'POST', headers: { authorization: `Bearer ${home.token}` } });
        assert.equal(asClient.status, 403);
      });

      test('tabs and refs last between calls', async () => {
        await placeOrder(async (tool, args) => {
          const { status, out, err } = await home.run(['call', tool, JSON.stringify(args)]);
          assert.equal(status, 0, err);
          return out;
        }, orderForm(site));
        assert.ok(fs.existsSync((await home.run(['call', 'browser_screenshot'])).out.match(/^fileRef: (.*)$/m)[1]));
      });

      test('run is status 1 for a failed task and for a bad key', chromeSuffices, async () => {
        const run = (...args) => home.run(['run', '--url', site.page('Empty'), ...scripted(), ...args], { env: { TABWRIGHT_API_KEY: 'bad-key-123' } });
        model.script({ calls: [['done', { summary: 'There is no form.', outcome: 'failed' }]] });
        const failed = await run('--json', '--effort', 'low', '--max-output', '500', '--header', 'X-Team: blue', 'Order');
        const { headers, body } = model.site.received('/v1/chat/completions').at(-1);
        assert.deepEqual([headers['x-team'], JSON.parse(body).reasoning_effort, JSON.parse(body).max_tokens], ['blue', 'low', 500]);
        assert.deepEqual([failed.status, JSON.parse(failed.out).outcome], [1, 'failed']);

        model.script(({ response }) => void response.writeHead(401).end('{"error": {"message": "Incorrect API key"}}'));
        const refused = await run('Order');
        assert.deepEqual([refused.status, refused.out], [1, '']);
        assert.match(refused.err, /PROVIDER_ERROR: .*key/);
        assert.doesNotMatch(refused.err, /bad-key-123/);
      });

      test('a report through the API ranks its evidence when the browser has no model', chromeSuffices, async () => {
        const { evidence_id } = (await home.api('/evidence/save', { url: 'https://shop.example/', text: 'Delivery is free.' })).body;
        const { status, body } = await home.api('/report', { question: 'Is delivery free?', evidence_ids: [evidence_id] });
        assert.deepEqual([status, body.model, body.sources.map((source) => source.id)], [200, null, [evidence_id]]);
      });

      test('workflow replays each row, and after a kill repeats none', chromeSuffices, async () => {
        const action = `/signups-${name}`;
        site.route(action, ({ body }, response) => {
          if (body === 'name=Bo') child.kill('SIGKILL');
          response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Welcome</h1>');
        });
        const workflow = home.file('signup.json', JSON.stringify({
          format: 'tabwright-workflow/1',
          name: 'Sign up',
          start_url: site.page(`<form method="post" action="${action}"><label>Name <input name="name"></label><button>Join</button></form>`),
          parameters: [{ name: 'name', default: 'Ada' }],
          steps: [
            { action: 'fill', value: '{{name}}', target: { role: 'textbox', name: 'Name' } },
            { action: 'click', target: { role: 'button', name: 'Join' }, expect: { text: 'Welcome' } },
          ],
        }));
        const once = await home.run(['workflow', workflow]);
        assert.equal(once.status, 0, once.out + once.err);

        const args = ['workflow', workflow, '--csv', home.file('people.csv', 'Name\nAl\nBo\nCy\n')];
        const child = home.spawn(args);
        await child.ended;
        const { status, out, err } = await home.run(args);
        assert.match(out, /^row 1: done \(in an earlier run\).*\nrow 2: (unknown|done) \(in an earlier run\).*\nrow 3: done/, err);
        assert.equal(status, out.includes('unknown') ? 1 : 0);
        assert.deepEqual(site.received(action).map(({ body }) => body), ['Ada', 'Al', 'Bo', 'Cy'].map((who) => `name=${who}`));

        const broken = await home.run(['workflow', home.file('broken.json', '{')]);
        assert.deepEqual([broken.status, broken.err.split(':')[0]], [1, 'INVALID_ARGUMENT']);
      });

      test('webcodex sends a form with single-use snapshots', chromeSuffices, async () => {
        const { request, call } = plugin(home.spawn(['webcodex']));
        assert.deepEqual((await request('initialize', { protocolVersion: 'webcodex-plugin-v1' })).result, { protocolVersion: 'webcodex-plugin-v1' });
        assert.equal((await request('tools/list', {})).result.tools.length, 16);
        assert.equal((await request('tools/call', { name: 'browser_evaluate' })).error.code, -32602);
        assert.equal((await call('tabs')).code, 'not_connected');
        const users = (await call('connect')).page;
        assert.equal((await call('close_page', { page_id: users.page_id })).code, 'not_owned');
        assert.equal((await call('open', { url: 'about:blank' })).code, 'invalid_argument');

        const form = orderForm(site);
        const { page_id, created_by_plugin } = (await call('open', { url: form.url })).page;
        assert.ok(created_by_plugin);
        for (const [tool, label, args] of [
          ['fill', 'Name', { text: 'Ada' }],
          ['select_option', 'Country', { value: 'Japan' }],
          ['set_checked', 'Gift wrap', { checked: true }],
          ['click', 'Place order'],
        ]) {
          const { snapshot_id, elements } = await call('snapshot', { page_id });
          const action = { page_id, snapshot_id, element_id: elements.find((element) => element.name === label).element_id, ...args };
          assert.equal((await call(tool, { ...action, element_id: 'e999' })).code, 'unknown_element');
          assert.equal((await call(tool, action)).execution_state, 'completed');
          assert.equal((await call(tool, action)).code, 'stale_snapshot');
        }
        assert.deepEqual(form.sent(), [ORDER]);

        const shot = await call('screenshot', { page_id });
        const bytes = fs.readFileSync(shot.artifact_path);
        assert.deepEqual([shot.sha256, shot.width, shot.height], [createHash('sha256').update(bytes).digest('hex'), ...imageSize(bytes)]);
        await call('close_page', { page_id });
        assert.equal((await call('reload', { page_id })).code, 'unknown_page');
      });

      test('killed mid-action, the bridge takes its browser along, and webcodex exits without a reply', async () => {
        const child = home.spawn(['webcodex']);
        const { call } = plugin(child);
        await call('connect');
        const replies = child.out;
        void call('open', { url: site.route(`/kill-${name}`, () => served.kill('SIGKILL')) }).catch(() => {});
        assert.deepEqual([await child.ended, child.out], [1, replies]);
        await until(() => !browserRuns(home), 'the browser to end');
      });
    });
  });
}

function plugin(child) {
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function request(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    const reply = JSON.parse((await lines.next()).value);
    assert.equal(reply.id, id);
    return reply;
  }
  const call = async (tool, args = {}) => (await request('tools/call', { name: `browser_${tool}`, arguments: args })).result.structuredContent;
  return { request, call };
}

/** The width and height of a PNG or a baseline JPEG. */
function imageSize(bytes) {
  if (bytes[0] === 0x89) return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  let at = 2;
  while (bytes[at + 1] !== 0xc0) at += 2 + bytes.readUInt16BE(at + 2);
  return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
}
