// read_pdf.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { colours, pdf, pdfStream, pdfText, serve } from '../harness/files.js';
import { corpus, until } from '../harness/index.js';

const samples = corpus('pdf');

export function pdfs(t) {
  test('a 500-page PDF is read by range, from a URL and from its tab', t.chromeSuffices, async () => {
    const url = serve(t.site, 'long.pdf', pdf(Array.from({ length: 500 }, (_, index) => pdfText(`Leaf ${index + 1}`))), 'application/pdf');
    const tab = await t.open(t.site.page('Reports'), { mode: 'ask' });
    assert.match(await tab.call('read_pdf', { url }), /pages 1 to 50 of 500[^]*Leaf 50\n[^]*fromPage=51/);
    const range = await tab.call('read_pdf', { url, fromPage: 437, toPage: 438 });
    assert.deepEqual(range.match(/Leaf \d+/g), ['Leaf 437', 'Leaf 438']);
    await assert.rejects(tab.call('read_pdf', { url, fromPage: 501 }), /INVALID_ARGUMENT.*pages 1 to 500/);
    await t.ext.api('tabs.update', tab.id, { url });
    await until(() => t.ext.api('tabs.get', tab.id).then((now) => now.url === url && now.status === 'complete'), 'the PDF to open');
    assert.match(await tab.call('read_page'), /pages 1 to 50 of 500[^]*Leaf 1\n/);
    assert.match(await tab.call('read_pdf', { fromPage: 500 }), /Leaf 500/);
  });

  test('a PDF that cannot be read says why, and the next one can be', async () => {
    const tab = await t.open(t.site.page('Reports'));
    const read = (name, bytes, headers) => tab.call('read_pdf', { url: serve(t.site, name, bytes, 'application/pdf', headers) });
    const good = pdf([pdfText('Still working')]);
    await assert.rejects(read('cut.pdf', good.subarray(0, 300)), /truncated/);
    await assert.rejects(read('login.pdf', '<h1>Sign in</h1>'), /not a PDF/);
    await assert.rejects(read('huge.pdf', Buffer.alloc(65 << 20)), /LIMIT_EXCEEDED/);
    assert.match(await read('scan.pdf', pdf(['0 0 9 9 re f'])), /scanned.*no OCR/);
    // The parser panics on text without a font, and recurses for ever into a form that draws itself.
    const loop = { extra: [pdfStream('/X Do', '/Subtype/Form')], resources: '/XObject<</X 4 0 R>>' };
    const mixed = await read('mixed.pdf', pdf(['BT (no font) Tj ET', '/X Do', pdfText('Sound page')], loop));
    assert.match(mixed, /page 1 ---\n\(This page is damaged[^]*page 2 ---\n\(This page is damaged[^]*Sound page/);
    assert.match(await read('good.pdf', good), /Still working/);
  });

  test('a scanned PDF can be looked at in its tab', async () => {
    const url = serve(t.site, 'blue.pdf', pdf(['0 0 1 rg 0 0 595 842 re f']), 'application/pdf');
    const tab = await t.open(t.site.page('Reports'), { mode: 'ask' });
    await t.ext.api('tabs.update', tab.id, { url });
    await until(async () => (await t.ext.api('tabs.get', tab.id)).title.includes('blue.pdf'), 'the PDF to open');
    const shows = async () => (await colours(t.ext, (await tab.output('screenshot')).images[0].base64, { blue: [0, 0, 255] })).blue.count > 50_000;
    // The title arrives before the viewer has taken the old page's place.
    const stillLoading = (error) => assert.equal(error.code, 'PAGE_GONE', error.message);
    await until(() => shows().catch(stillLoading), 'a screenshot to show the page');
  });

  test('real PDFs: text, a password and a scan', { skip: samples.skip }, async () => {
    const tab = await t.open(t.site.page('Reports'));
    const read = (name) => tab.call('read_pdf', { url: serve(t.site, name, fs.readFileSync(path.join(samples.dir, name)), 'application/pdf') });
    assert.match(await read('google-doc-document.pdf'), /Simple is better than complex/);
    assert.match(await read('grayscale-image.pdf'), /scanned/);
    await assert.rejects(read('libreoffice-writer-password.pdf'), /encrypted with a password/);
  });
}
