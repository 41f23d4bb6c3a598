// The files of `./dev store`. The model is scripted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { Home } from '../harness/bridge.js';
import { orderForm, placeOrder } from '../harness/forms.js';
import { BROWSERS, DIST, Site } from '../harness/index.js';

const STORE = path.join(DIST, 'store');

let home, site;
before(async () => ([home, site] = await Promise.all([Home.create(), Site.start()])));
after(() => Promise.all([home.close(), site.close()]));

function unpacked(suffix) {
  const file = fs.readdirSync(STORE).find((name) => name.endsWith(suffix));
  execFileSync('python3', ['-m', 'zipfile', '--extract', path.join(STORE, file), home.file(suffix)]);
  return home.file(suffix);
}

const holds = (folder, pattern) => fs.readdirSync(folder).some((name) => /\.(js|wasm)$/.test(name) && pattern.test(fs.readFileSync(path.join(folder, name), 'latin1')));

test("the stores' packages lack each ground for refusal, which the full one keeps", () => {
  const [chrome, reader, firefox] = ['chrome.zip', 'readonly.zip', '.xpi'].map(unpacked);
  const [base64, youtube] = [/['"](?!A{900})[A-Za-z0-9+/]{1000}/, /freeskillz\.xyz/];
  assert.deepEqual([base64, youtube].map((ground) => holds(path.join(DIST, 'chrome'), ground)), [true, true]);
  for (const folder of [chrome, reader]) assert.deepEqual([base64, youtube, /document\.currentScript\)/].map((ground) => holds(folder, ground)), [false, false, false]);
  assert.equal(holds(firefox, youtube), false);
  const [full, readOnly] = [chrome, reader].map((folder) => JSON.parse(fs.readFileSync(path.join(folder, 'manifest.json'))));
  assert.ok(full.name !== readOnly.name && full.description !== readOnly.description);
});

test('the listing gives a reason for each permission and each kind of data', () => {
  const listing = fs.readFileSync(new URL('../../docs/stores.md', import.meta.url), 'utf8');
  for (const folder of ['chrome.zip', 'readonly.zip', '.xpi'].map(unpacked)) {
    const { permissions, browser_specific_settings: firefox } = JSON.parse(fs.readFileSync(path.join(folder, 'manifest.json')));
    const declared = [...permissions, ...(firefox?.gecko.data_collection_permissions.required ?? [])];
    assert.deepEqual(declared.filter((name) => !listing.includes(`\`${name}\``)), []);
  }
});

test('the source archive has the lock file, and names the versions of its tools', () => {
  const source = unpacked('source.zip');
  assert.ok(['Cargo.lock', 'dev', 'crates/content/Cargo.toml'].every((file) => fs.existsSync(path.join(source, file))));
  assert.match(fs.readFileSync(path.join(source, 'tool-versions'), 'utf8'), /^rust=\d+\.\d+\.\d+\nbinaryen=\d+\n$/);
});

for (const browser of BROWSERS) {
  test(`the store's package for ${browser} sends a form, and runs script through a debugger alone`, async () => {
    const extension = unpacked(browser === 'chrome' ? 'chrome.zip' : '.xpi');
    const client = await home.mcp([...home.launch(browser, 'all'), '--extension', extension, '--allow-js']);
    await placeOrder(client.call, orderForm(site));
    const answer = await client.call('browser_evaluate', { code: '6 * 7' }).catch((error) => error.message);
    assert.match(answer, browser === 'chrome' ? /^42$/ : /^UNSUPPORTED: /);
    await client.close();
  });
}
