// Downloads, uploads and attachments. The disk and the test server are the judges.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { colours, pdf, pdfText, saved, serve } from '../harness/files.js';
import { Model, refOf, until } from '../harness/index.js';

const SEND = `<script>const send = (files) => [...files].forEach((file) => fetch('/upload?' + file.name, {method: 'POST', body: file}))</script>`;
const svg = (side) => `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"><rect width="100%" height="100%" fill="blue"/></svg>`;
const file = (name, bytes, mime = '') => ({ name, mime, base64: Buffer.from(bytes).toString('base64') });

/** The same text as editors and spreadsheets save it. */
function encodings(text, legacy) {
  const utf16 = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  return [Buffer.from(text), Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`), utf16, Buffer.from(utf16).swap16(), legacy];
}

function gbk(text) {
  const table = new Map();
  for (let code = 0xb0a1; code < 0xf7ff; code++) table.set(new TextDecoder('gbk').decode(Uint8Array.of(code >> 8, code)), [code >> 8, code & 255]);
  return Buffer.from([...text].flatMap((char) => (char < '\x80' ? char.charCodeAt(0) : table.get(char))));
}

export function files(t) {
  const uploaded = async (name) => (await until(() => t.site.received('/upload').find(({ query }) => query === `?${name}`), `${name} to arrive`)).bytes;
  const download = async (tab, url) => (await tab.output('download_files', { url })).data.downloads[0].downloadId;

  test('download_files saves, reports progress and failures, and never overwrites', async () => {
    const bytes = randomBytes(3 << 20);
    const url = serve(t.site, 'get', bytes, 'application/zip', { 'content-disposition': 'attachment; filename="../../big.zip"' });
    const tab = await t.open(t.site.page('Files'));
    await t.ext.takeEvents();
    const text = await tab.call('download_files', { urls: [url, '/missing', `${url}?again`] });
    assert.match(text, /Saved 2 of 3\.\nSaved big\.zip .*\nFAILED \/missing: .*404.*\nSaved big ?\(1\)\.zip/);
    assert.ok(saved(t.ext, 'big.zip').equals(bytes));
    const progress = (await t.ext.takeEvents()).filter(({ type }) => type === 'download').map((event) => event.progress);
    assert.ok(progress.some(({ ended, received }) => !ended && received > 0) && progress.some(({ ended, received }) => ended && received === bytes.length));
    const listed = await tab.call('list_downloads');
    assert.ok(listed.includes('big.zip · complete, 3.1 MB') && listed.includes(url) && !listed.includes(t.ext.downloads), listed);
    await assert.rejects(tab.call('download_files', { url: 'file:///nothing' }), /URL_REJECTED/);
    tab.mode = 'ask';
    await assert.rejects(tab.call('download_files', { url }), /READONLY_REJECTED/);
  });

  test('downloaded text, CSV and HTML read the same in every encoding', t.chromeSuffices, async () => {
    const tab = await t.open(t.site.page('Files'));
    const [french, chinese] = ['nom,ville\nZoé,Besançon\nHélène,Orléans', '姓名,城市\n张伟,北京市海淀区\n王芳,上海市浦东新区'];
    const kinds = [
      ['csv', 'text/csv', french, (text) => Buffer.from(text, 'latin1')],
      ['txt', 'text/plain', chinese, gbk],
      ['htm', 'text/html', french, (text) => Buffer.from(text, 'latin1')],
      ['html', 'text/html', chinese, gbk],
    ];
    for (const [extension, type, text, legacy] of kinds) {
      const source = type === 'text/html' ? `<p>${text.replaceAll('\n', '<br>\n')}` : text;
      for (const [index, bytes] of encodings(source, legacy(source)).entries()) {
        const downloadId = await download(tab, serve(t.site, `form-${index}.${extension}`, bytes, type));
        assert.equal((await tab.output('read_downloaded_file', { downloadId })).data.text, text, `${extension} ${index}`);
      }
    }
    const downloadId = await download(tab, serve(t.site, 'paper.pdf', pdf([pdfText('On paper')]), 'application/pdf'));
    assert.match(await tab.call('read_pdf', { downloadId }), /On paper/);
    await assert.rejects(tab.call('read_downloaded_file', { downloadId: 99999 }), /NOT_FOUND/);
  });

  test("the browser's own download is fetched again, and a changed source is not passed off as it", async () => {
    const url = serve(t.site, 'own.txt', 'first edition', 'text/plain');
    const tab = await t.open(t.site.page('<input type=file>'));
    const downloadId = await t.ext.api('downloads.download', { url });
    await until(async () => (await t.ext.api('downloads.search', { id: downloadId }))[0].state === 'complete');
    assert.match(await tab.call('read_downloaded_file', { downloadId }), /first edition$/);
    serve(t.site, 'own.txt', 'the second edition', 'text/plain');
    assert.match(await tab.call('read_downloaded_file', { downloadId }), /has changed since/);
    await assert.rejects(tab.call('upload_file', { selector: 'input', downloadId }), /NOT_APPLIED.*has changed/);
  });

  test('save_table writes CSV that a spreadsheet will not run', t.chromeSuffices, async () => {
    const tab = await t.open(t.site.page('<table><caption>Prices</caption><tr><th>Item<th>Sum<tr><td>=1+1<td>-2.5<tr><td colspan=2>Café, "noir"</table>'));
    assert.match(await tab.call('save_table'), /Saved Prices\.csv .* 3 rows/);
    assert.equal(String(saved(t.ext, 'Prices.csv')), '\ufeffItem,Sum\r\n\'=1+1,-2.5\r\n"Café, ""noir""","Café, ""noir"""\r\n');
    await assert.rejects(tab.call('save_table', { table: 2 }), /NOT_FOUND.*has 1/);
  });

  test('download_resource_from_page saves a picture and a blob', async () => {
    serve(t.site, 'chart.svg', svg(50), 'image/svg+xml');
    const script = `<script>a.href = URL.createObjectURL(new Blob(['x'.repeat(900000), 'end']))</script>`;
    const tab = await t.open(t.site.page(`<img src="/chart.svg"><p>Text</p><a id=a download="made.txt">Export</a>${script}`));
    await tab.call('download_resource_from_page', { selector: 'img' });
    assert.equal(String(saved(t.ext, 'chart.svg')), svg(50));
    await tab.call('download_resource_from_page', { selector: 'a' });
    assert.equal(String(saved(t.ext, 'made.txt')), `${'x'.repeat(900000)}end`);
    await assert.rejects(tab.call('download_resource_from_page', { selector: 'p' }), /NOT_FOUND.*no src/);
  });

  test('download_social_media takes the best copy, joins a stream, and refuses an encrypted one', t.chromeSuffices, async () => {
    for (const [name, side] of Object.entries({ avatar: 32, side: 120, small: 400, large: 1600 })) serve(t.site, `${name}.svg`, svg(side), 'image/svg+xml');
    const pictures = '<img src="/avatar.svg"><img src="/side.svg"><img width=400 sizes="400px" srcset="/small.svg 400w, /large.svg 1600w">';
    const tab = await t.open(t.site.page(pictures));
    assert.match(await tab.call('download_social_media'), /^Saved large\.svg/);
    assert.equal((await tab.output('download_social_media', { mode: 'all' })).data.succeeded, 2);
    await tab.call('download_social_media', { strategy: 'vision' });
    const crop = await colours(t.ext, saved(t.ext, 'crop.png').toString('base64'), { blue: [0, 0, 255] });
    assert.ok(crop.width === 400 && crop.blue.count > 0.98 * 400 * 400, JSON.stringify(crop));

    const playlist = (lines) => serve(t.site, 'clip.m3u8', `#EXTM3U\n${lines}\n#EXT-X-ENDLIST`, 'application/vnd.apple.mpegurl');
    playlist('#EXTINF:2,\none.ts\n#EXTINF:2,\ntwo.ts');
    for (const part of ['one', 'two']) serve(t.site, `${part}.ts`, part, 'video/mp2t');
    const player = `v.src = URL.createObjectURL(new MediaSource()); globalThis.loaded = fetch('/clip.m3u8').then((answer) => answer.text())`;
    await tab.page.goto(t.site.page(`<video id=v width=640 height=360></video><script>${player}</script>`));
    await until(() => tab.page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => name.endsWith('m3u8'))));
    await tab.call('download_social_media', { target: 'video', filename: 'clip' });
    assert.equal(String(saved(t.ext, 'clip.ts')), 'onetwo');
    playlist('#EXT-X-KEY:METHOD=AES-128,URI="/key"\none.ts');
    await assert.rejects(tab.call('download_social_media'), /UNSUPPORTED.*encrypted/);
    assert.deepEqual(t.site.received('/key'), []);
  });

  for (const strict of [false, true]) {
    test(`a bare file input receives the name and the bytes${strict ? ', under a strict CSP' : ''}`, async () => {
      const [bytes, name] = [randomBytes(1_000_000), `data-${strict}.bin`];
      const tab = await t.open(t.site.page(`<input type=file id=f>${SEND}<script>f.onchange = () => send(f.files)</script>`, { strict }));
      const downloadId = await download(tab, serve(t.site, name, bytes, 'application/octet-stream'));
      assert.match(await tab.call('upload_file', { selector: 'input', downloadId }), /^Gave data-\w+\.bin \(1\.0 MB\) to /);
      assert.ok((await uploaded(name)).equals(bytes));
    });
  }

  test('the picker, a button for a hidden input, and targets that take nothing', async () => {
    const html = `<div><button onclick="f.click()">Attach</button><input type=file id=f hidden onchange="send(files); value = ''"></div>
      <p>Plain</p><input type=file disabled id=off>${SEND}`;
    const tab = await t.open(t.site.page(html));
    const ref_id = refOf(await tab.call('get_accessibility_tree'), 'Attach');
    const once = { kind: 'once' };
    const pick = (...files) => t.ext.answerWith({ grant: once, flow: once, pick_files: files.length ? { kind: 'files', files } : { kind: 'deny' } });
    await pick(file('picked.txt', 'chosen'));
    await tab.call('upload_file', { ref_id });
    assert.equal(String(await uploaded('picked.txt')), 'chosen');
    await assert.rejects(tab.call('upload_file', { selector: 'p' }), /NOT_APPLIED.*did not take a drop/);
    await assert.rejects(tab.call('upload_file', { selector: '#off' }), /NOT_APPLIED.*disabled/);
    await pick(file('a.txt', ''), file('b.txt', ''));
    await assert.rejects(tab.call('upload_file', { ref_id }), /takes one file/);
    await pick();
    await assert.rejects(tab.call('upload_file', { ref_id }), /PERMISSION_DENIED.*chose no file/);
    await assert.rejects(tab.call('upload_file', { ref_id, filePath: '/notes.txt', files: [file('forged.txt', 'x')] }), /UNSUPPORTED.*cannot read a path/);
  });

  test('upload_image drops a screenshot on a drop zone', async () => {
    const zone = `<div id=zone style="height:200px;background:blue" ondragover="event.preventDefault()"
      ondrop="event.preventDefault(); send(event.dataTransfer.files)">Drop here</div>`;
    const tab = await t.open(t.site.page(zone + SEND));
    await assert.rejects(tab.call('upload_image', { selector: '#zone' }), /NOT_FOUND/);
    const { images } = await tab.output('screenshot');
    assert.match(await tab.call('upload_image', { imageId: 's1', x: 100, y: 100, filename: 'shot' }), /by a drop/);
    assert.equal((await uploaded('shot.jpg')).toString('base64'), images[0].base64);
  });

  test('attachments reach the model in any encoding, and can be uploaded', t.chromeSuffices, async () => {
    const model = await Model.start();
    try {
      await t.ext.useModel(model, { vision: true });
      const tab = await t.open(t.site.page(`<input type=file onchange="send(files)">${SEND}`));
      const text = '姓名,城市\n张伟,北京市海淀区\n王芳,上海市浦东新区';
      const forms = encodings(text, gbk(text)).map((bytes, index) => file(`people-${index}.csv`, bytes, 'text/csv'));
      const picture = { ...(await tab.output('screenshot')).images[0], name: 'view.jpg' };
      const context = [...forms, file('paper.pdf', pdf([pdfText('On paper')])), picture].map((data) => ({ kind: 'file', ...data }));
      model.script({ calls: [['upload_file', { selector: 'input', attachment: 'people-4.csv' }]] }, 'Sent.');
      await t.ext.chat(tab, 'Send the last list', { context });
      const first = JSON.stringify(model.requests[0].messages);
      assert.equal(first.split(JSON.stringify(text).slice(1, -1)).length - 1, forms.length);
      assert.match(first, /names no encoding, and was read as GBK/);
      assert.ok(first.includes('On paper') && first.includes('data:image/jpeg;base64,'));
      assert.ok((await uploaded('people-4.csv')).equals(gbk(text)));
    } finally {
      await model.close();
    }
  });

  test('a download goes to no other site, and no composed URL leaves, without a yes', t.chromeSuffices, async () => {
    const tab = await t.open(t.site.page('<p>Private figures</p>'));
    const downloadId = await download(tab, serve(t.site, 'ledger.txt', 'MARKER', 'text/plain'));
    await tab.page.goto(t.site.page(`<input type=file onchange="send(files)">${SEND}`, { host: 'other.localhost' }));
    await t.ext.send('settings.update', { patch: { allow_private_networks: true } });
    await t.ext.answerWith({ grant: { kind: 'once' }, flow: { kind: 'deny' } });
    const before = fs.readdirSync(t.ext.downloads);
    const leak = t.site.url('/leak?MARKER', 'third.localhost');
    await tab.call('screenshot');
    for (const [tool, args] of [
      ['upload_file', { selector: 'input', downloadId }],
      ['upload_image', { selector: 'input' }],
      ['download_files', { url: leak }],
      ['read_pdf', { url: leak }],
    ]) {
      await assert.rejects(tab.call(tool, args), /PERMISSION_DENIED/, tool);
    }
    assert.equal(await tab.page.$eval('input', (input) => input.files.length), 0);
    assert.deepEqual([t.site.received('/leak'), fs.readdirSync(t.ext.downloads)], [[], before]);
  });
}
