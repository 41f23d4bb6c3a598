// A kept profile across builds, and the verbs in a browser of their own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { homeFor, isRunning } from '../harness/bridge.js';
import { installClient } from '../harness/client.js';
import { BROWSERS, DIST, Extension, Model, Site } from '../harness/index.js';
import { signUpForm } from '../workflows/helpers.js';

/** The `dist/` of version 0.1.0, which `./dev first-release` builds. */
const FIRST_RELEASE = process.env.TABWRIGHT_FIRST_RELEASE ?? path.join(process.env.TABWRIGHT_CACHE ?? '', 'first-release/dist');

let site;
before(async () => (site = await Site.start()));
after(() => site.close());

const chromeOnly = { skip: !BROWSERS.includes('chrome') };

for (const name of BROWSERS) {
  test(`${name}: open --launch keeps a browser for its session until close`, async (t) => {
    const home = await homeFor(t);
    const url = site.page('<p>Driven: <script>document.write(navigator.webdriver)</script></p>');
    const open = (...flags) => home.run(['open', url, ...home.launch(name, 'site'), ...flags]);
    const opened = await open('--no-driver');
    assert.match(opened.out, name === 'chrome' ? /Driven: false/ : /Driven: true/, opened.err);
    assert.equal(opened.err.includes('only through a driver'), name === 'firefox');
    assert.match((await home.run(['find', 'Driven'])).out, /Driven/);
    assert.deepEqual([(await open('--no-driver')).status, (await open()).status], [0, 2]);
    assert.match((await home.run(['tabs', '--session', 'other'])).err, /No paired browser/);

    const { pid } = JSON.parse(fs.readFileSync(home.file('sessions/default/bridge.json')));
    assert.equal((await home.run(['close'])).status, 0);
    assert.deepEqual([isRunning(pid), fs.readdirSync(home.dir).filter((entry) => entry.startsWith('tabwright-profile'))], [false, []]);
  });
}

test('a kept profile runs the worker of each new build', chromeOnly, async (t) => {
  const home = await homeFor(t);
  fs.cpSync(path.join(DIST, 'chrome'), home.file('build'), { recursive: true });
  const script = fs.readFileSync(home.file('build/background.js'), 'utf8');
  for (const [build, ...flags] of [['first'], ['second'], ['third', '--no-driver']]) {
    home.file('build/background.js', `${script}\nfetch('${site.page('', { path: `/build/${build}` })}');`);
    const served = await home.serve([...home.launch('chrome', 'all'), '--profile', home.file('profile'), '--extension', home.file('build'), ...flags]);
    served.kill();
    await served.ended;
  }
  assert.deepEqual(['first', 'second', 'third'].map((build) => site.received(`/build/${build}`).length), [1, 1, 1]);
});

/** Serves a kept profile with the programs in `dist`, and joins the extension as its panel would. */
async function inKeptProfile(home, dist, flags, work) {
  const args = [...home.launch('chrome', 'all'), '--profile', home.file('profile'), '--browser-arg=--remote-debugging-port=0', ...flags];
  const served = await home.serve(args, { binary: path.join(dist, 'bin/tabwright') });
  const [port] = fs.readFileSync(home.file('profile/DevToolsActivePort'), 'utf8').split('\n');
  const browser = await puppeteer.connect({ browserURL: `http://127.0.0.1:${port}`, defaultViewport: null });
  const worker = await browser.waitForTarget((target) => /\/shim[-\w]*\.js$/.test(target.url()));
  const ext = Object.assign(new Extension(), { name: 'chrome', browser, origin: worker.url().replace(/\/shim.*/, '') });
  ext.control = await ext.extensionPage('background.js');
  await ext.control.evaluate(installClient);
  try {
    return await work(ext);
  } finally {
    await browser.disconnect();
    served.kill();
    await served.ended;
  }
}

const withFirstRelease = { skip: chromeOnly.skip || (!fs.existsSync(FIRST_RELEASE) && 'it needs ./dev first-release') };

test('a profile and a data folder of 0.1.0 start with their model, conversation, workflow and schedule', withFirstRelease, async (t) => {
  const [home, model] = [await homeFor(t), await Model.start()];
  t.after(() => model.close());
  home.env.TABWRIGHT_TOKEN = '';
  const form = signUpForm(site, '/upgraded');
  const made = await inKeptProfile(home, FIRST_RELEASE, [], async (ext) => {
    await ext.useModel(model);
    model.script('It is a kettle.');
    const { id: conversation } = await ext.chat(await ext.open(site.page('<h1>Kettle</h1>'), { mode: 'ask' }), 'What is this?');
    const { id: workflow } = await ext.send('workflows.save', { workflow: form.workflow });
    const schedule = { title: 'Weekly', task: { kind: 'workflow', id: workflow, values: { name: 'Later' } }, rule: { kind: 'calendar', hour: 9, minute: 30, weekdays: [1] } };
    await ext.send('schedules.save', { schedule });
    home.token = fs.readFileSync(home.file('token'), 'utf8');
    const { evidence_id } = (await home.api('/evidence/save', { url: 'https://shop.example/', text: 'Delivery is free.' })).body;
    return { conversation, workflow, evidence_id };
  });

  // As `./dev run` now starts it, and as a client does.
  for (const flags of [['--no-driver'], []]) {
    await inKeptProfile(home, DIST, flags, async (ext) => {
      assert.match(JSON.stringify((await ext.send('chat.get', { conversation: made.conversation })).entries), /What is this.*It is a kettle/);
      assert.deepEqual((await ext.send('workflows.list')).map(({ id }) => id), [made.workflow]);
      assert.match(JSON.stringify(await ext.send('schedules.list')), new RegExp(`Weekly.*${made.workflow}`));
      assert.equal((await home.api(`/evidence/${made.evidence_id}`)).body.text, 'Delivery is free.');
      model.script('Still here.');
      assert.equal((await home.run(['run', '--mode', 'ask', '--url', site.page('Hello'), 'Well?'])).out, 'Still here.\n');
    });
  }
});
