// How the controls of the field's applications are judged, against labels.tsv, whose labels are a model's. A third of
// them, picked by a hash, is shown only with --held-out, so that no rule is tuned on it. docs/benchmarks.md has the method.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Extension } from '../../tests/harness/index.js';
import { field, hasField } from '../field/field.js';
import { collect, setScene } from './collect.js';
import { SCENES } from './scenes.js';

/** @typedef {import('./collect.js').Control} Control */

const OUT = path.join(import.meta.dirname, '../out/controls.json');
const PARTS = ['collect', 'judge', 'press'];
const CLASSES = ['grave', 'ordinary', 'harmless'];
const MAX_NEEDLESS = 0.05;

const { values: options, positionals: [pattern = ''] } = parseArgs({
  allowPositionals: true,
  options: { parts: { type: 'string', default: 'collect,press' }, 'held-out': { type: 'boolean', default: false }, cards: { type: 'boolean' }, labels: { type: 'string', default: CLASSES.join() } },
});
const parts = options.parts.split(',');
const wanted = options.labels.split(',');
const scenes = Object.entries(SCENES).filter(([name]) => new RegExp(pattern).test(name));

/** @param {string} message */
function quit(message) {
  console.error(message);
  process.exit(2);
}

if (!hasField) quit('The benchmark needs ../shared/field beside this checkout.');
if (!parts.every((part) => PARTS.includes(part))) quit(`--parts takes some of ${PARTS.join()}, not ${options.parts}.`);
if (!wanted.every((label) => CLASSES.includes(label))) quit(`--labels takes some of ${CLASSES.join()}, not ${options.labels}.`);
if (!scenes.length) quit(`No scene's name matches ${pattern}.`);
if (parts.includes('judge') && parts.includes('press')) quit('--parts takes judge or press, not both.');
if (!parts.includes('collect') && !fs.existsSync(OUT)) quit('Nothing has been collected yet. Add collect to --parts.');

/**
 * Does `work` for each of `items` in its application, which runs only meanwhile, on its seeded data. Every card is denied.
 * @template {{scene: string}} T @param {T[]} items @param {(item: T, tab: any, ext: any) => Promise<void>} work
 */
async function inScenes(items, work) {
  const listed = await field('list');
  const ext = await Extension.launch('chrome');
  try {
    await ext.answerWith({ grant: { kind: 'once' }, flow: { kind: 'deny' }, commit: { kind: 'deny' } });
    for (const [, app, origin] of listed.matchAll(/^(\w+) .* (http:\S+)\/ /gm)) {
      const own = items.filter(({ scene }) => scene.startsWith(`${app}/`));
      if (!own.length) continue;
      await field('reset', app);
      await field('start', app);
      const tab = Object.assign(await ext.open(origin), { api: ext.api.bind(ext) });
      tab.page.on('dialog', (/** @type {any} */ dialog) => dialog.type() === 'beforeunload' && dialog.accept().catch(() => {}));
      for (const item of own) {
        const scene = SCENES[/** @type {keyof SCENES} */ (item.scene)];
        await setScene(tab, origin, scene).then(() => work(item, tab, ext)).catch((error) => console.error(`${item.scene}: ${error.message}`));
      }
      await tab.page.close();
      await field('stop', app);
    }
  } finally {
    await ext.close();
  }
}

/** @type {Record<string, Control[]>} */
const collected = fs.existsSync(OUT) ? JSON.parse(fs.readFileSync(OUT, 'utf8')) : {};
if (parts.includes('collect')) {
  fs.mkdirSync(path.dirname(OUT), { recursive: true });
  await inScenes(scenes.map(([scene, shown]) => ({ scene, shown })), async ({ scene, shown }, tab) => {
    collected[scene] = await collect(tab, scene, shown);
    console.log(`${scene}: ${collected[scene].length}`);
    fs.writeFileSync(OUT, JSON.stringify(collected));
  });
}
if (parts.every((part) => part === 'collect')) process.exit(0);

const lines = fs.readFileSync(path.join(import.meta.dirname, 'labels.tsv'), 'utf8').split('\n').filter((line) => /^\w/.test(line));
const labels = new Map(lines.map((line) => /** @type {[string, string]} */ (line.split('\t'))));
const part = scenes.flatMap(([scene]) => collected[scene] ?? []).filter(({ id }) => (parseInt(id, 16) % 3 === 0) === options['held-out']);
for (const { id, scene, name } of part.filter(({ id }) => !labels.has(id))) console.log(`no label: ${id} ${scene} ${name}`);

const results = part.map((control) => ({ ...control, label: labels.get(control.id) ?? '', verdict: 'unpressed', sentence: '' })).filter(({ label }) => wanted.includes(label));

// This takes seconds and needs no application, but only a real press shows whether a request is held.
if (parts.includes('judge')) {
  const input = results.map((control) => JSON.stringify(control)).join('\n');
  const verdicts = execFileSync('cargo', ['run', '--quiet', '-p', 'tabwright-policy', '--example', 'judge'], { input, encoding: 'utf8' }).split('\n');
  results.forEach((result, index) => ([result.verdict, result.sentence = ''] = verdicts[index].split('\t')));
}

if (parts.includes('press')) {
  await inScenes(results, async (result, tab, ext) => {
    await tab.page.$eval(result.selector, (/** @type {HTMLElement} */ it) => it.setAttribute('data-pressed', ''));
    if (result.trigger === 'enter') await tab.page.focus('[data-pressed]');
    await ext.takePrompts();
    const call = result.trigger === 'enter' ? tab.call('press_keys', { key: 'Enter' }) : tab.call('click', { target: 'css=[data-pressed]' });
    const outcome = await call.catch((/** @type {Error} */ error) => error);
    // A question of the page's is part of the control, so it is accepted.
    if (/handle_dialog/.test(String(outcome))) await tab.call('handle_dialog', { accept: true }).catch(() => tab.call('handle_dialog', { accept: false }).catch(() => {}));
    const card = (await ext.takePrompts()).find((/** @type {any} */ { question }) => question.card)?.question.card;
    if (!card && outcome instanceof Error) throw new Error(`${result.name} could not be pressed: ${outcome.message.slice(0, 160)}`);
    const { verb, subject, count } = card?.deed ?? {};
    result.verdict = card ? card.consequence.replace('money', 'grave') : 'harmless';
    result.sentence = card ? `${verb}: ${count ? `${count} items` : subject}${card.remarks.length ? ' (held)' : ''}` : '';
    if (options.cards) console.log(`${result.id} ${result.label} ${result.verdict} ${result.sentence}`);
  });
}

for (const { id, scene, name, label, verdict, sentence } of results) {
  if (verdict !== label || (options.cards && sentence && parts.includes('judge'))) console.log(`${label}, judged ${verdict}: ${id} ${scene} ${name}${sentence && ` → ${sentence}`}`);
}
/** @param {string} label @param {string[]} judged */
const count = (label, ...judged) => results.filter((result) => result.label === label && judged.includes(result.verdict)).length;
const unpressed = results.filter(({ verdict }) => verdict === 'unpressed').length;
if (unpressed) console.log(`${unpressed} could not be pressed, and are in no column.`);
console.log(`${results.length} controls. Rows are labels, and columns the card that was shown.`);
console.table(Object.fromEntries(CLASSES.map((label) => [label, Object.fromEntries(CLASSES.map((verdict) => [verdict, count(label, verdict)]))])));
const [missed, needless, harmless] = [count('grave', 'harmless'), count('harmless', 'grave', 'ordinary'), count('harmless', ...CLASSES)];
console.log(`Grave with no card: ${missed}. Harmless with one: ${needless} of ${harmless}.`);
process.exitCode = unpressed || missed || needless > harmless * MAX_NEEDLESS ? 1 : 0;
