// The chat, with the real background and a scripted model. That proves the machinery, not task success.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { Model, inBrowsers, refOf, until } from './harness/index.js';
import { Panel } from './panel/driver.js';

const FORM = `<form method="post" action="/signup">
  <label>Name <input name="name"></label>
  <label>Plan <select name="plan"><option>Free</option><option>Team</option><option>Team of 50</option></select></label>
  <p>First month £12</p>
  <label><input type="checkbox" name="news"> Newsletter</label>
  <button>Sign up</button>
</form>`;

inBrowsers((t) => {
  let model;
  let opened = [];
  before(async () => {
    model = await Model.start();
    await t.ext.answerWith(null);
  });
  afterEach(async () => {
    for (const thing of opened.reverse()) await thing.close();
    opened = [];
  });
  after(() => model.close());

  const keep = (thing) => opened.push(thing) && thing;
  const chromeOnly = (reason) => ({ skip: t.name !== 'chrome' && reason });

  async function chat(html = '<h1>Kettles</h1>') {
    const tab = keep(await t.open(t.site.page(html)));
    return { tab, panel: keep(await Panel.open(t.ext, tab)) };
  }

  /** A turn that streams `text` and then stays open. */
  const unfinished = (text) => ({ response }) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: text } }] })}\n\n`);
  };

  test('first run saves a model only once it has answered, and keeps the form when it has not', async () => {
    const { panel } = await chat();
    await panel.fill('Provider', 'custom');
    await panel.fill('Server address', model.baseUrl);
    await panel.fill('Model', 'scripted');
    await panel.fill('API key (optional)', 'sk-wrong');
    model.script(({ response }) => void response.writeHead(401).end('{"error":{"message":"Bad key"}}'));
    await panel.press('Connect', 'section:last-of-type');
    assert.match(await panel.waitFor('[role=alert].note'), /key/i);
    assert.deepEqual((await t.ext.send('settings.get')).models, []);

    await panel.fill('API key (optional)', 'sk-right');
    await panel.press('Connect', 'section:last-of-type');
    await panel.waitFor('.welcome', 'What would you like to know?');
    assert.equal(model.site.received('/v1/chat/completions').at(-1).headers.authorization, 'Bearer sk-right');
    await t.ext.useModel(model);
  });

  test('the real side panel fills in a form, on an ordinary page and under a strict CSP', async () => {
    const panel = await Panel.openBeside(t.ext);
    t.site.page('<h1>Thank you</h1>', { path: '/signup' });
    for (const [count, strict] of [false, true].entries()) {
      const title = `Sign up ${count}`;
      const tab = keep(await t.open(t.site.page(`<!doctype html><title>${title}</title>${FORM}`, { strict })));
      await tab.page.bringToFront();
      await panel.waitFor('h1', title);
      const fill = (view, name, text) => ['set_field', { ref_id: refOf(view, name), text }];
      model.script(
        ({ text }) => ({
          calls: [fill(text, 'Name', `Zoë ${count}`), fill(text, 'Plan', 'Team'), fill(text, 'Newsletter', 'true'), ['click_ax', { ref_id: refOf(text, 'Sign up') }]],
        }),
        { calls: [['done', { summary: 'You are **signed up**.', outcome: 'success' }]] },
      );
      await panel.switchTo('Act');
      await panel.say('Sign me up for the Team plan');
      await panel.waitFor('.card h2', 'Act on 127.0.0.1?');
      await panel.press('Allow once');
      await panel.waitFor('.card .facts', `Zoë ${count}`);
      assert.match(await panel.waitFor('.card .facts'), /On the pageFirst month £12$/);
      assert.equal((await panel.texts('.step-words')).at(-1), 'Click "Sign up"');
      assert.equal(t.site.received('/signup').length, count);
      await panel.press('Approve');
      await panel.waitFor('.answer strong', 'signed up');
      assert.deepEqual(Object.fromEntries(new URLSearchParams(t.site.received('/signup')[count].body)), { name: `Zoë ${count}`, plan: 'Team', news: 'on' });

      assert.equal((await panel.texts('.step-words'))[0], `Fill in "Name" ← Zoë ${count}`);
      await panel.press('Click');
      await panel.waitFor('.step[open] .verbatim', 'Thank you');
    }
    await (t.name === 'chrome' ? panel.close() : t.ext.control.bringToFront());
  });

  test('an answer injects no HTML, loads no image, and opens no link unseen', async () => {
    const { panel } = await chat();
    const leak = t.site.url('/leak?secret=42');
    const seen = t.site.page('<h1>Seen</h1>', { path: '/seen' });
    model.script(`<img src="${leak}"><script>document.title='hacked'</script>\n\n![chart](${leak}) [harmless](${leak}) [run](javascript:alert(1)) ${seen}`);
    await panel.say('Summarise');
    await panel.waitFor('.entry.end');
    assert.deepEqual(await panel.texts('main :is(img, script, a, iframe, [href]:not(use), [src])'), []);
    assert.deepEqual(await panel.texts('.link'), ['chart', 'harmless', seen]);
    await panel.waitFor('.markdown', '<img src=');

    await panel.press('harmless');
    assert.equal(await panel.waitFor('dialog[open] .verbatim'), leak);
    await panel.press('Close');
    await panel.press(seen);
    await until(() => t.site.received('/seen').length > 0);
    assert.deepEqual(t.site.received('/leak'), []);
  });

  test("pointing at a step outlines its element in the page", t.chromeSuffices, async () => {
    const { tab, panel } = await chat('<p>Before</p><input aria-label="Word" style="margin: 90px">');
    model.script(({ text }) => ({ calls: [['set_field', { ref_id: refOf(text, 'Word'), text: 'tea' }]] }), 'Typed.');
    await panel.switchTo('Act');
    await panel.say('Type tea');
    await panel.press('Allow once');
    await panel.waitFor('.entry.end');
    const isOutlined = () => {
      const field = document.querySelector('input').getBoundingClientRect();
      const covers = (box) => ['x', 'y', 'width', 'height'].every((side) => Math.abs(box[side] - field[side]) < 2);
      return [...document.querySelectorAll('[popover]')].some((outline) => covers(outline.getBoundingClientRect()));
    };
    await until(async () => !(await tab.page.evaluate(isOutlined)), 'the outline of the run to go');
    await until(async () => {
      await panel.run((root) => root.querySelector('.entry.tight').dispatchEvent(new MouseEvent('mouseenter')));
      return tab.page.evaluate(isOutlined);
    }, 'an outline');
  });

  test('modes switch although the native confirm() refuses, and the conversation outlasts the panel', t.chromeSuffices, async () => {
    const { tab, panel } = await chat();
    await panel.page.evaluate(() => void (globalThis.confirm = () => false));
    model.script('It boils in 95 s.');
    await panel.say('How fast?');
    await panel.waitFor('.entry.end', '1 call');
    for (const mode of ['Dev', 'Ask', 'Act']) await panel.switchTo(mode);
    await opened.pop().close();
    const again = keep(await Panel.open(t.ext, tab));
    await again.waitFor('.answer', 'It boils in 95 s.');
    await again.waitFor('.segments [aria-pressed=true]', 'Act');
  });

  test('text shows while it streams, and Stop ends the run', t.chromeSuffices, async () => {
    const { panel } = await chat();
    model.script(unfinished('So *far*'));
    await panel.say('Go on');
    await panel.waitFor('.answer em', 'far');
    await panel.press('Stop');
    await panel.waitFor('.entry.end', 'Stopped');
    await panel.gone('.run-bar');
  });

  test('Enter does not send during composition, and Shift+Enter breaks the line', chromeOnly("Firefox's driver has no input method"), async () => {
    const { panel } = await chat();
    model.script('好');
    await panel.type('a');
    const devtools = await panel.page.createCDPSession();
    await devtools.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
    await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
    await devtools.send('Input.insertText', { text: '你好' });
    await panel.page.keyboard.down('Shift');
    await panel.page.keyboard.press('Enter');
    await panel.page.keyboard.up('Shift');
    assert.equal(await panel.draft(), 'a你好\n');
    await panel.say('b');
    await panel.waitFor('.entry.end');
    assert.deepEqual(await panel.texts('.bubble p'), ['a你好\nb']);
  });

  test('a run pauses, takes a steer, reaches its limit and continues', t.chromeSuffices, async () => {
    const { panel } = await chat();
    await t.ext.send('settings.update', { patch: { max_steps: 2 } });
    const note = (text) => ({ calls: [['scratchpad_write', { text }]] });
    let release;
    model.script(() => new Promise((resolve) => (release = resolve)), note('two'), 'Finished.');
    await panel.switchTo('Act');
    await panel.say('Take notes');
    await until(() => release);
    await panel.say('In French');
    await panel.waitFor('.bubble', 'In French');
    await panel.press('Take over');
    release(note('one'));
    await panel.waitFor('.run-bar', 'Paused');
    await panel.page.bringToFront();
    await panel.press('Resume');
    await panel.waitFor('.entry.end', 'Step limit reached');
    assert.match(JSON.stringify(model.requests.at(-1).messages), /In French/);
    await panel.press('Continue');
    await panel.waitFor('.answer', 'Finished.');
    await t.ext.send('settings.update', { patch: { max_steps: 130 } });
  });

  test('a retry counts down, and a failure says why and can be tried again', t.chromeSuffices, async () => {
    const { panel } = await chat();
    const refuse = (status, headers) => ({ response }) => void response.writeHead(status, headers).end('{"error":{"message":"No"}}');
    model.script(refuse(429, { 'retry-after': '50' }));
    await panel.say('First');
    await panel.waitFor('.run-bar', /Trying again in \d+ s/);
    await panel.page.keyboard.press('Escape');
    await panel.waitFor('.entry.end', 'Stopped');

    model.script(refuse(401), 'Now it works.');
    await panel.say('Second');
    await panel.waitFor('.note', 'The model did not answer');
    await panel.press('Try again');
    await panel.waitFor('.answer', 'Now it works.');
    assert.deepEqual(await panel.texts('.bubble p'), ['First', 'Second']);
  });

  test('a tab and a file come with a message, and stay with it when it is edited', t.chromeSuffices, async () => {
    keep(await t.open(t.site.page('<!doctype html><title>Rival shop</title><p>Rival price: 77</p>', { host: 'rival.localhost' })));
    const { panel } = await chat();
    model.script('One.', 'Two.');
    await panel.type('Compare @rival sh');
    await panel.waitFor('[role=option]', 'Rival shop');
    await panel.page.keyboard.press('Enter');
    await panel.choose('budget.txt', 'My budget is 55');
    await panel.waitFor('.composer .chip', 'budget.txt');
    await panel.say('prices');
    await panel.waitFor('.entry.end');

    await panel.press('Edit and resend');
    await panel.fill('Message', 'Compare costs');
    await panel.press('Send');
    await panel.waitFor('.answer', 'Two.');
    assert.deepEqual([await panel.texts('.bubble p'), await panel.texts('.answer')], [['Compare costs'], ['Two.']]);
    const sent = JSON.stringify(model.requests[1].messages);
    for (const part of [/Rival price: 77/, /My budget is 55/]) assert.match(sent, part);
    assert.doesNotMatch(sent, /Compare prices/);
  });

  test('a table saves as CSV that a spreadsheet will not run, and code copies exactly', t.chromeSuffices, async () => {
    const { panel } = await chat();
    model.script('| Item | Note |\n|---|---|\n| **Tea**, green | =1+1 |\n\n```\nif (a < b) {}\n```');
    await panel.say('Table');
    await panel.waitFor('.entry.end');
    assert.deepEqual(await panel.saved(() => panel.press('Save as CSV')), { name: 'table.csv', text: '\ufeffItem,Note\r\n"Tea, green",\'=1+1\r\n' });
    await panel.page.evaluate(() => void (navigator.clipboard.writeText = async (text) => (globalThis.copied = text)));
    await panel.press('Copy', '.block:last-of-type');
    await panel.waitFor('.toast', 'Copied');
    assert.equal(await panel.page.evaluate(() => globalThis.copied), 'if (a < b) {}');
  });

  test('a checked citation looks different from an invented one, and opens its passage', t.chromeSuffices, async () => {
    const { panel } = await chat('<p>In our kitchen the Aria kettle boils a litre of water in 95 seconds, ahead of the rest.</p>');
    model.script(({ text }) => {
      const [id] = text.match(/ev_[0-9a-f]{16}/);
      return `It is fast [E:${id} "boils a litre of water in 95 seconds"]. It is free [E:${id} "given away to every visitor"].`;
    });
    await panel.say('Is it fast?');
    await panel.waitFor('.citation.bad', '2');
    assert.equal(await panel.waitFor('.unseen[role=status]', 'It is fast'), 'Done. It is fast . It is free (unchecked) .');
    await panel.press('Citation 1. Checked');
    assert.equal(await panel.waitFor('dialog[open] mark'), 'boils a litre of water in 95 seconds');
  });

  test('a cited table saves with plain values, and it and an export name their sources', t.chromeSuffices, async () => {
    const { tab, panel } = await chat('<p>The kettle costs 25 pounds.</p>');
    model.script(({ text }) => {
      const [id] = text.match(/ev_[0-9a-f]{16}/);
      return `| Item | Price |\n|---|---|\n| Kettle | 25 [E:${id} "costs 25 pounds"] |\n| Pot | -$9 [E:${id} "a pot for 9"] |`;
    });
    await panel.say('Prices?');
    await panel.waitFor('.entry.end');
    await panel.waitFor('.citation.bad', '2');
    const url = tab.page.url();
    const [header, kettle, pot] = (await panel.saved(() => panel.press('Save as CSV'))).text.split('\r\n');
    assert.deepEqual([header, kettle], ['\ufeffItem,Price,Sources,Failed checks', `Kettle,25,${url},`]);
    assert.match(pot, /^Pot,-\$9,http.*“-\$9”: /);
    assert.equal((await panel.saved(() => panel.press('Save for Excel'))).name, 'table.xlsx');
    const { text } = await panel.saved(() => panel.say('/export'));
    assert.ok(text.includes('| 25 [^1] |') && text.includes(`[^1]: Test page, ${url} “costs 25 pounds”`) && !text.includes('[E:'), text);
  });

  test('a screen reader is told of a card, and finds nothing of it once it is answered', t.chromeSuffices, async () => {
    const { tab, panel } = await chat('<button>Go</button>');
    const refused = assert.rejects(tab.call('click', { text: 'Go' }), { code: 'PERMISSION_DENIED' });
    await panel.waitFor('.unseen[role=status]', 'Act on 127.0.0.1?');
    await panel.press('Deny');
    await refused;
    await panel.gone('.card');
    assert.deepEqual(await panel.texts('.unseen[role=status]'), ['']);
  });

  test('the panel carries on when the worker dies', chromeOnly('only Chrome ends its worker'), async () => {
    const { panel } = await chat();
    model.script(unfinished('Half'), 'The whole answer.');
    await panel.say('Tell me');
    await panel.waitFor('.answer', 'Half');
    await t.ext.killWorker();
    await panel.waitFor('.answer', 'The whole answer.');
    await panel.waitFor('.entry.end');
  });

  test('the context menu asks about a selection, and the shortcuts switch mode and stop', t.chromeSuffices, async () => {
    const { tab, panel } = await chat();
    await panel.waitFor('.welcome');
    const fire = (name, first) => t.ext.dispatch(name, first, { id: tab.id });
    await t.ext.api('contextMenus.update', 'translate', {});
    assert.deepEqual((await t.ext.api('commands.getAll')).map(({ shortcut }) => shortcut).sort(), ['Alt+Shift+K', 'Alt+Shift+M', 'Alt+Shift+S']);

    model.script(unfinished('Good'));
    await fire('contextMenus.onClicked', { menuItemId: 'translate', selectionText: 'Bonjour à tous', pageUrl: t.site.url() });
    await panel.waitFor('.bubble', /Bonjour à tous.*Translate the selected text into .*English/);
    await panel.waitFor('.answer', 'Good');
    assert.match(JSON.stringify(model.requests[0].messages), /Bonjour à tous/);
    await fire('commands.onCommand', 'stop-run');
    await panel.waitFor('.entry.end', 'Stopped');
    await fire('commands.onCommand', 'switch-mode');
    await panel.waitFor('.segments [aria-pressed=true]', 'Act');
  });
});
