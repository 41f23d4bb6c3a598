// Runs the peer benchmark with Tabwright beside the peers, and prints Tabwright's figures against their targets.
// `--table-rounds N` sets the rounds on the long tables, which take the peers longest. `--allow-wasm` has the pages
// allow WebAssembly, so that the content module's other form is measured. Other options, such as `--rounds 3`, go to
// the benchmark. It lives in ../shared/bench, and runs from a copy in the cache.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BINARY, corpus } from '../tests/harness/util.js';
import { PAGES, geometricMean, median, printTargets } from './targets.js';

const pages = corpus('pages');
const source = path.join(pages.dir, '../../bench');
if (pages.skip || !fs.existsSync(source)) {
  console.error('The benchmark needs ../shared/bench and ../shared/corpora/pages beside this checkout.');
  process.exit(1);
}

const scratch = path.join(process.env.TABWRIGHT_CACHE ?? os.tmpdir(), 'peer-bench');
const run = (command, ...args) => spawnSync(command, args, { cwd: scratch, stdio: ['ignore', 2, 2] }).status === 0;
fs.mkdirSync(scratch, { recursive: true });
for (const file of ['bench.mjs', 'package.json']) fs.writeFileSync(path.join(scratch, file), fs.readFileSync(path.join(source, file)));
if (!run('npm', 'install', '--ignore-scripts', '--loglevel=error')) process.exit(1);

const options = process.argv.slice(2);
const at = options.indexOf('--table-rounds');
const tableRounds = at < 0 ? '3' : options.splice(at, 2)[1];
if (options.includes('--allow-wasm')) {
  options.splice(options.indexOf('--allow-wasm'), 1);
  const file = path.join(scratch, 'bench.mjs');
  const strict = fs.readFileSync(file, 'utf8');
  if (!strict.includes("script-src '")) throw new Error("the benchmark's pages no longer have a script-src");
  fs.writeFileSync(file, strict.replace("script-src '", "script-src 'wasm-unsafe-eval' '"));
}

/**
 * Runs the benchmark once. Of an option that is given twice, the later counts.
 * @param {string} out @param {string[]} args
 * @returns {{task: string, page: string, who: string, metrics?: Record<string, number>}[]}
 */
function measure(out, ...args) {
  const file = path.join(scratch, out, 'samples.jsonl');
  fs.rmSync(file, { force: true });
  run(process.execPath, 'bench.mjs', pages.dir, '--tabwright', BINARY, ...args, '--out', out);
  if (!fs.existsSync(file)) process.exit(1);
  return fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).map((line) => JSON.parse(line));
}

const samples = [
  ...measure('pages', '--rounds', '5', '--pages', PAGES.join(), ...options),
  ...measure('tables', ...options, '--rounds', tableRounds, '--tasks', 'snapshot', '--pages', 'table-1000,table-10000'),
];

/**
 * The geometric mean, over the pages, of one contestant's medians. NaN unless it has samples of them all.
 * @param {string} who @param {string} task @param {string[]} names @param {string} metric
 */
function figure(who, task, names, metric) {
  const own = samples.filter((sample) => sample.who === who && sample.task === task);
  const medians = names.map((page) => median(own.flatMap((it) => (it.page === page && it.metrics ? [it.metrics[metric]] : []))));
  return geometricMean(medians);
}

/**
 * Tabwright's figure over the best peer's. A snapshot counts only if it is of the whole page.
 * @param {string} task @param {string[]} names @param {string} metric
 */
function ratio(task, names, metric) {
  const whole = task === 'snapshot' ? ' full' : '';
  const peers = [...new Set(samples.map((sample) => sample.who))].filter((who) => !who.startsWith('tabwright') && who.endsWith(whole));
  const best = Math.min(...peers.map((who) => figure(who, task, names, metric)).filter(Number.isFinite));
  return over(figure(`tabwright${whole}`, task, names, metric), best);
}

/** @param {number} ours @param {number} theirs */
function over(ours, theirs) {
  return { value: Number.isFinite(theirs) ? ours / theirs : NaN, detail: `${Math.round(ours)} / ${Math.round(theirs)}` };
}

const click = ['wikipedia-2.button'];
const table = (/** @type {number} */ rows) => figure('tabwright full', 'snapshot', [`table-${rows}`], 'open+first ms');
const form = (/** @type {string} */ who, /** @type {string} */ metric) => figure(who, 'form', ['form'], metric);
const met = printTargets([
  { name: 'Whole-page tokens, to the leanest peer', most: 0.55, ...ratio('snapshot', PAGES, 'tokens') },
  { name: 'Open a page and see it, to the fastest peer', most: 0.8, ...ratio('snapshot', PAGES, 'open+first ms') },
  { name: 'First whole-page snapshot, to the fastest peer', most: 0.5, ...ratio('snapshot', PAGES, 'first ms') },
  { name: 'Snapshot again, nothing changed, to the fastest peer', most: 0.2, ...ratio('snapshot', PAGES, 'repeat ms') },
  { name: 'Click and see the effect: calls', most: 1, value: figure('tabwright', 'click', click, 'calls') },
  { name: 'Click and see the effect: tokens', most: 100, value: figure('tabwright', 'click', click, 'total tokens') },
  { name: 'Click and see the effect, long page, to the fastest peer', most: 0.06, ...ratio('click', click, 'total ms') },
  { name: 'The same, small page', most: 1.3, ...ratio('click', ['form'], 'total ms') },
  { name: 'Ten-field form: calls', most: 3, value: form('tabwright', 'calls') },
  { name: 'Ten-field form: tokens', most: 450, value: form('tabwright', 'total tokens') },
  { name: "Ten-field form, to agent-browser's batch", most: 1.3, ...over(form('tabwright', 'total ms'), form('agent-browser delta+batch', 'total ms')) },
  { name: '10,000 rows, to the fastest peer', most: 0.25, ...ratio('snapshot', ['table-10000'], 'first ms') },
  { name: 'Open and see 10,000 rows, to our own 1,000', most: 12, ...over(table(10_000), table(1_000)) },
]);
console.log(`\nEvery sample, and what each peer said: ${scratch}`);
process.exit(met ? 0 : 1);
