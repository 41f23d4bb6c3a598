// How soon the panel is ready, how soon a stopped worker answers, and how smoothly a long conversation streams.
// Then the same with a full history, stored as version 0.1 would have it.
// Run `./dev bench-panel` on a quiet machine. The model is scripted.
import { setTimeout as sleep } from 'node:timers/promises';
import { Extension, Model, Site, until } from '../tests/harness/index.js';
import { Panel } from '../tests/panel/driver.js';
import { exchange } from '../tests/stored/store.js';

const ROUNDS = Number(process.env.ROUNDS ?? 15);
const MESSAGES = Number(process.env.MESSAGES ?? 1000);
const PARAGRAPH = 'The **Aria** boils a litre in 95 s, and the `Borealis` in 130 s.\n\n- It is quiet\n- It is light\n\n';
const CHUNKS = PARAGRAPH.repeat(100).match(/[^]{1,10}/g);
const CHUNK_INTERVAL_MS = 10;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

function report(name, values) {
  const figures = [0.5, 0.95, 1].map((share) => `${quantile(values, share).toFixed(0)} ms`);
  console.log(`| ${name} | ${figures.join(' | ')} | ${values.length} |`);
}

async function repeat(name, measure) {
  const values = [];
  while (values.length < ROUNDS) values.push(await measure());
  report(name, values);
}

/** From the start of navigation to the frame after the conversation and the message box are in the document. */
async function timeToReady(ext, tab, before) {
  const page = await ext.browser.newPage();
  await page.evaluateOnNewDocument(() => {
    globalThis.ready = new Promise((resolve) => {
      const check = () => document.querySelector('.welcome, .entry') && requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      new MutationObserver(check).observe(document, { childList: true, subtree: true });
    });
  });
  await before?.();
  await page.goto(`${ext.origin}/panel.html?tab=${tab.id}`);
  const time = await page.evaluate(() => globalThis.ready);
  await page.close();
  return time;
}

async function stopWorker(ext) {
  await ext.killWorker();
  await until(() => ext.browser.targets().every((target) => target.type() !== 'service_worker'), 'the worker to stop');
}

function timeToAnswer(ext, ...command) {
  return ext.control.evaluate(async (name = 'settings.get', body = {}) => {
    const start = performance.now();
    const reply = await globalThis.client.send(name, body);
    if (!reply.Ok) throw new Error(reply.Err.message);
    return performance.now() - start;
  }, ...command);
}

async function converse(ext, tab, exchanges) {
  const { id } = await ext.send('chat.open', { tab: tab.id });
  for (let number = 1; number <= exchanges; number++) {
    await ext.send('chat.send', { conversation: id, text: `Question ${number}` });
    await until(async () => (await ext.takeEvents()).some((event) => event.status?.state === 'idle'));
  }
}

async function slowAnswer({ response }) {
  const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const content of CHUNKS) {
    send({ delta: { content } });
    await sleep(CHUNK_INTERVAL_MS);
  }
  send({ delta: {}, finish_reason: 'stop' });
  response.end('data: [DONE]\n\n');
}

/** The gaps between frames while an answer streams in. */
async function frameGaps(panel, model) {
  model.script(slowAnswer);
  await panel.say('One more');
  await panel.page.waitForSelector('.run-bar');
  return panel.page.evaluate(async () => {
    const [gaps, dock] = [[], document.querySelector('.dock')];
    for (let last = await new Promise(requestAnimationFrame); dock.querySelector('.run-bar'); ) {
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  });
}

const record = (data) => JSON.stringify({ v: 1, data });
const entryKey = (id, seq) => `entries/${id}/${String(seq).padStart(8, '0')}`;

/** 1,000 conversations of 10 messages, and `shots`, which has 300 screenshots of 0.68 MB. */
async function fillHistory(ext) {
  const records = { 'conversations/shots': record({ title: 'Screenshots', updated: 1, next_seq: 300 }) };
  for (let number = 0; number < 1000; number++) {
    records[`conversations/c${number}`] = record({ title: `Question ${number}`, updated: number, next_seq: 10 });
    for (let seq = 0; seq < 10; seq++) {
      const text = `${PARAGRAPH} ${Array.from({ length: 20 }, (_, word) => `w${number}x${seq}y${word}`).join(' ')}`;
      records[entryKey(`c${number}`, seq)] = record({ seq, time: 1, kind: 'assistant', text, thinking: '' });
    }
  }
  await exchange(ext, records);
  const step = { time: 1, kind: 'step', tool: 'screenshot', args: {}, subject: '', status: 'ok', detail: '', images: [{ mime: 'image/jpeg', base64: 'DATA' }] };
  const steps = Array.from({ length: 300 }, (_, seq) => [entryKey('shots', seq), record({ seq, ...step })]);
  await ext.control.evaluate(async (pairs) => {
    const database = await new Promise((resolve) => (indexedDB.open('tabwright').onsuccess = ({ target }) => resolve(target.result)));
    const transaction = database.transaction('records', 'readwrite');
    for (const [key, text] of pairs) transaction.objectStore('records').put(text.replace('DATA', 'A'.repeat(680_000)), key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    database.close();
  }, steps);
}

const [site, model, ext] = await Promise.all([Site.start(), Model.start(), Extension.launch('chrome')]);
try {
  await ext.useModel(model, { context_tokens: 1_000_000 });
  const tab = await ext.open(site.page('<h1>Kettles</h1>'));
  console.log('| Measure | Median | 95th percentile | Worst | Samples |\n|---|--:|--:|--:|--:|');
  await repeat('Panel ready', () => timeToReady(ext, tab));
  await repeat('Panel ready, worker stopped', () => timeToReady(ext, tab, () => stopWorker(ext)));
  await repeat('Stopped worker answers', () => stopWorker(ext).then(() => timeToAnswer(ext)));

  model.fallback = PARAGRAPH;
  await converse(ext, tab, MESSAGES / 2);
  await repeat(`Panel ready, ${MESSAGES} messages`, () => timeToReady(ext, tab));
  const panel = await Panel.open(ext, tab);
  await panel.page.setViewport({ width: 360, height: 720 });
  report(`Frame gap while streaming, ${MESSAGES} messages`, await frameGaps(panel, model));
  for (let label; ([label] = await panel.texts('.earlier')) && label; ) {
    await panel.press('Show earlier');
    await until(async () => (await panel.texts('.earlier'))[0] !== label);
  }
  await panel.type('');
  report('The same, with every message drawn', await frameGaps(panel, model));
  await panel.close();

  await fillHistory(ext);
  const search = () => timeToAnswer(ext, 'chat.list', { query: 'borealis w500x3', limit: 101 });
  report('First opening of 300 screenshots, which moves them apart', [await timeToAnswer(ext, 'chat.get', { conversation: 'shots', tab: tab.id, last: 100 })]);
  report('First search of 1,000 conversations, which builds the index', [await search()]);
  await repeat('Search of 1,000 conversations', search);
  await repeat('Panel ready, 300 screenshots', () => timeToReady(ext, tab));
  await repeat('Panel ready, 300 screenshots, worker stopped', () => timeToReady(ext, tab, () => stopWorker(ext)));
} finally {
  await Promise.all([ext.close(), model.close(), site.close()]);
}
