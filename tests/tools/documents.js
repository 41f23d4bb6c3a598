// Documents that are not a page of their own: embedded, posted and made by script, and XML, JSON and framesets.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pdf, pdfText, serve } from '../harness/files.js';
import { until } from '../harness/index.js';

export function documents(t) {
  const finished = async (result) => {
    const id = Number(result.match(/started download (\d+)/)[1]);
    await until(async () => (await t.ext.api('downloads.search', { id }))[0].state === 'complete');
    return id;
  };
  /** Serves a file to a POST alone. A GET gets `other`. */
  const posted = (path, body, headers, other) =>
    t.site.route(path, ({ method }, response) => response.writeHead(200, headers).end(method === 'POST' ? body : other));

  test('a PDF inside a page is named in its view, and read with the page', async () => {
    serve(t.site, 'ticket', pdf([pdfText('Seat 14C')]), 'application/pdf');
    for (const holder of ['<object data="/ticket" type="application/pdf"></object>', '<iframe src="/ticket"></iframe>']) {
      const tab = await t.open(t.page('<p>Start</p>'));
      assert.match(await tab.call('navigate', { url: t.page(`<h1>Your ticket</h1>${holder}`) }), /Your ticket/);
      await until(async () => /shows a PDF inside itself: http.*\/ticket/.test(await tab.look()), 'the PDF to be named');
      assert.match(await tab.call('read_page'), /Seat 14C[^]*Your ticket/);
    }
  });

  test("a form's reply is read as it came, and is never asked for again", async () => {
    posted('/payslip', pdf([pdfText('Net pay 2,310')]), { 'content-type': 'application/pdf' }, pdf([pdfText('Sample')]));
    posted('/export', 'name\nAda\n', { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=staff.csv' }, 'name\nBob\n');
    const tab = await t.load('<form method="post"><button formaction="/export">Export</button><button formaction="/payslip">Payslip</button></form>');
    const downloadId = await finished(await tab.click('Export'));
    const reading = tab.call('read_downloaded_file', { downloadId });
    // Firefox shows an extension nothing of a download.
    if (t.name === 'chrome') assert.match(await reading, /Ada/);
    else await assert.rejects(reading, /UNSUPPORTED.*reply to a form.*attach/);
    await tab.click('Payslip');
    assert.match(await tab.call('read_pdf'), /Net pay 2,310/);
    assert.deepEqual([...t.site.received('/export'), ...t.site.received('/payslip')].map(({ method }) => method), ['POST', 'POST']);
  });

  test('a file that a page made can be read after the page has let go of it and been left', async () => {
    const tab = await t.load(`<button id="save">Backup</button><script>save.onclick = () => {
      const link = Object.assign(document.createElement('a'), { download: 'notes.txt', href: URL.createObjectURL(new Blob(['Buy beans'])) });
      link.click();
      URL.revokeObjectURL(link.href);
    };</script>`);
    const downloadId = await finished(await tab.click('Backup'));
    await tab.call('navigate', { url: t.page('<h1>Elsewhere</h1>') });
    assert.match(await tab.call('read_downloaded_file', { downloadId }), /Buy beans/);
  });

  test('XML, JSON and a frameset have a view and a text', async () => {
    const frames = ['Contents', 'Chapter'].map((text) => `<frame src="${t.page(`<p>${text} of the manual</p>`)}">`).join('');
    const tab = await t.open(t.page('<p>Start</p>'));
    for (const [url, wanted] of [
      [serve(t.site, 'stock.xml', '<stock><item sku="K-2">Kettle</item></stock>', 'text/xml'), /sku[^]*K-2[^]*Kettle/],
      [serve(t.site, 'stock.json', '{"sku":"K-2","left":7}', 'application/json'), /"sku": ?"K-2"/],
      [t.page(`<!doctype html><frameset cols="30%,*">${frames}</frameset>`), /Contents of the manual[^]*Chapter of the manual/],
    ]) {
      await tab.call('navigate', { url });
      assert.match(await tab.look(), wanted);
      assert.match(await tab.call('read_page'), wanted);
    }
  });
}
