// read_page and extract_data.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serve } from './harness/files.js';
import { inBrowsers } from './harness/index.js';

const PROSE = 'The tide turned early on the second day, and the boats that had waited since dawn came in one after another. ';

inBrowsers((t) => {
  for (const strict of [false, true]) {
    test(`read_page gives the article that a person sees${strict ? ', under a strict CSP' : ''}`, strict ? t.chromeSuffices : {}, async () => {
      const framed = t.site.page('<p>Words inside a frame, long enough to count as a paragraph of this article.</p>');
      const html = `<!doctype html><title>Tides turn | Coast</title><meta property="article:published_time" content="2024-03-09T10:00:00Z">
        <style>.gone{display:none} .away{position:absolute;left:-9999px}</style><nav><a href="/">Front page</a></nav>
        <article><!-- HIDDEN --><h1>Tides turn</h1><p>${PROSE.repeat(3)}</p><p class=gone>HIDDEN</p><p class=away>HIDDEN</p>
        <p style="opacity:0">HIDDEN</p><p style="font-size:0">HIDDEN</p><p style="color:#fff">HIDDEN</p>
        <details><summary>More</summary>HIDDEN</details><x-note>slotted words</x-note>
        <table><tr><th>Port<th>Height<tr><td>Dover<td>6.1</table><pre><code class="language-sh">tide --port\n  dover</code></pre>
        <p>Card 4242 4242 4242 4242 and <input type=password value="hunter2-marker"></p><iframe src="${framed}"></iframe></article>
        <footer>Small print</footer>
        <script>document.querySelector('x-note').attachShadow({mode: 'closed'}).innerHTML = '<p>Shadow and <slot></slot></p>'</script>`;
      const tab = await t.open(t.site.page(html, { strict }), { mode: 'ask' });
      const text = await tab.call('read_page');
      assert.match(text, /^Tides turn · http.* · published 2024-03-09/);
      for (const part of [PROSE.trim(), 'Shadow and slotted words', '| Dover | 6.1 |', '```sh\ntide --port\n  dover\n```', 'Words inside a frame']) {
        assert.ok(text.includes(part), `${part} is missing from:\n${text}`);
      }
      assert.doesNotMatch(text, /HIDDEN|Front page|Small print|hunter2|4242 4242/);
      assert.match(await tab.call('read_page', { includeChrome: true }), /Front page[^]*Small print/);
      assert.deepEqual(await t.ext.takePrompts(), []);
      await tab.close();
    });
  }

  test('a long page comes in pages that lose nothing', t.chromeSuffices, async () => {
    const paragraphs = Array.from({ length: 400 }, (_, index) => `<p>Part ${index}. ${PROSE}</p>`);
    const tab = await t.open(t.site.page(`<main>${paragraphs.join('')}</main>`));
    const first = await tab.output('read_page');
    assert.match(first.text, /\[Page 1 of 2\. Pass page=2/);
    const whole = first.data.text + (await tab.output('read_page', { page: 2 })).data.text;
    assert.equal(whole.match(/Part \d+\./g).length, 400);
    await assert.rejects(tab.call('read_page', { page: 3 }), /INVALID_ARGUMENT.*from 1 to 2/);
    await tab.close();
  });

  test('a canvas, a wall and a frame out of reach are each named', async () => {
    const other = t.site.page('<p>PRIVATE</p>', { host: 'other.localhost' });
    const tab = await t.open(t.site.page(`<canvas width=1200 height=600></canvas><iframe src="${other}"></iframe>`));
    const text = await tab.call('read_page');
    assert.match(text, /drawn on a canvas[^]*1 frame\(s\) were not read/);
    assert.doesNotMatch(text, /PRIVATE/);
    await tab.page.goto(t.site.page(`<p>${PROSE}</p><dialog id=d>Subscribe to continue</dialog><script>d.showModal()</script>`));
    const walled = await tab.call('read_page');
    assert.match(walled, /Subscribe to continue[^]*withheld/);
    assert.doesNotMatch(walled, /tide/);
    await tab.close();
  });

  test('extract_data lists whole tables, links, headings and images', t.chromeSuffices, async () => {
    const rows = Array.from({ length: 3000 }, (_, index) => `<tr><td>${index}<td>row`).join('');
    const picture = serve(t.site, 'boat.svg', '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>', 'image/svg+xml');
    const tab = await t.open(
      t.site.page(`<h2>Ports</h2><a href="/next?a=1">Next</a><a href="/no" hidden>No</a><img src="/boat.svg" alt="Boat">
        <table><caption>Tides</caption><tr><th rowspan=2>Port<th colspan=2>Height<tr><th>High<th>Low
        <tr><td>Dover<td><input value="6.1"><td>0.8<tr style="display:none"><td>No</table><table>${rows}</table>`),
    );
    const data = async (type) => (await tab.output('extract_data', { type })).data[type];
    const [tides, long] = await data('tables');
    assert.deepEqual(tides.rows, [['Port', 'Height', 'Height'], ['Port', 'High', 'Low'], ['Dover', '6.1', '0.8']]);
    assert.equal(long.rows.length, 3000);
    assert.match(await tab.call('extract_data', { type: 'tables', page: 2 }), /\| 2999 \| row \|/);
    assert.deepEqual(await data('links'), [{ text: 'Next', url: t.site.url('/next?a=1') }]);
    assert.deepEqual(await data('headings'), [{ level: 2, text: 'Ports' }]);
    assert.deepEqual(await data('images'), [{ src: picture, alt: 'Boat', width: 40, height: 30 }]);
    await tab.close();
  });
});
