// Usage: node bench/model/run.js [--model smollm3] [--build now|first]... [--max-steps 8] [--fresh] [tuning|aside|CASE]...
// Each result is kept in bench/out/, so a run that is stopped goes on where it was, until the build or a case changes.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { DIST, Extension, Site } from '../../tests/harness/index.js';
import { DIR, ollama } from '../../tests/model/servers.js';
import { missing, serveTasks } from '../miniwob/episode.js';
import { FORMS, MINIWOB, QUESTIONS } from './cases.js';
import { form, miniwob, question } from './trial.js';

const BUILDS = {
  now: { title: 'Now', dist: DIST },
  first: { title: '`1ee9d87`', dist: process.env.TABWRIGHT_FIRST_RELEASE ?? path.join(DIR, '../first-release/dist') },
};
const ALL = [[QUESTIONS, question], [FORMS, form], [MINIWOB, miniwob]].flatMap(([cases, trial]) => cases.map((each) => ({ ...each, trial })));
const OUT = path.join(import.meta.dirname, '../out');

const { values: options, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string', default: 'smollm3' },
    build: { type: 'string', multiple: true, default: ['now', 'first'] },
    'max-steps': { type: 'string', default: '8' },
    fresh: { type: 'boolean' },
  },
});
const maxSteps = Number(options['max-steps']);
const isNamed = (name, { id, aside }) => name === id || name === (aside ? 'aside' : 'tuning');
const cases = ALL.filter((each) => names.length === 0 || names.some((name) => isNamed(name, each)));

function refuse(why) {
  console.error(why);
  process.exit(2);
}
if (missing) refuse(missing);
if (!Number.isInteger(maxSteps) || maxSteps < 1) refuse('--max-steps takes a whole number above zero.');
for (const name of names) if (!ALL.some((each) => isNamed(name, each))) refuse(`There is no case ${name}. Name tuning, aside or: ${ALL.map(({ id }) => id).join(', ')}`);
for (const build of options.build) {
  if (!Object.hasOwn(BUILDS, build)) refuse(`The build is now or first, not ${build}.`);
  if (!fs.existsSync(BUILDS[build].dist)) refuse(`${BUILDS[build].dist} is not built. Run this through ./dev bench-model.`);
}

async function measure(build, base_url) {
  const dir = path.join(BUILDS[build].dist, 'chrome');
  const inputs = [path.join(dir, 'background_bg.wasm'), path.join(dir, 'content-js.js'), path.join(import.meta.dirname, 'cases.js')];
  const digest = inputs.reduce((hash, file) => hash.update(fs.readFileSync(file)), createHash('sha256').update(`${options.model} ${maxSteps}`));
  const file = path.join(OUT, `model-${build}-${digest.digest('hex').slice(0, 8)}.json`);
  const results = !options.fresh && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : {};
  const site = await Site.start();
  serveTasks(site);
  const ext = await Extension.launch('chrome', { dir });
  try {
    await ext.send('models.save', { config: { provider: 'ollama', base_url, model: options.model }, key: null });
    await ext.send('settings.update', { patch: { max_steps: maxSteps, traces: true } });
    const once = Object.fromEntries(['grant', 'flow', 'commit', 'confirm', 'handover'].map((kind) => [kind, { kind: 'once' }]));
    await ext.answerWith({ ...once, clarify: { kind: 'text', text: 'Do as I asked.' }, plan: { kind: 'deny' }, pick_files: { kind: 'deny' } });
    for (const each of cases.filter(({ id }) => !results[id]?.turns)) {
      const result = (results[each.id] = await each.trial(ext, site, each));
      fs.writeFileSync(file, JSON.stringify(results, null, 1));
      console.error(`${build} ${each.id}: ${result.passed ? 'passed' : 'failed'}, ${result.turns} turns, ${result.seconds} s. ${result.error ?? ''}`);
    }
  } finally {
    await ext.close();
    await site.close();
  }
  console.error(`Each answer and call is in ${path.relative('.', file)}.`);
  return cases.map((each) => ({ ...results[each.id], aside: each.aside, asks: each.trial === question }));
}

const share = (runs, key) => `${runs.filter((run) => run[key]).length} of ${runs.length}`;
const sum = (runs, key) => runs.reduce((total, run) => total + run[key], 0);
const longest = (runs) => Math.max(0, ...runs.map((run) => run.firstTokens ?? 0));
const passes = (runs, least) => runs.filter((run) => run.passed).length >= least * runs.length;
const [asked, tasks] = [true, false].map((asks) => (runs) => runs.filter((run) => run.asks === asks));

/** A title, the figure, and for some a target with its check. */
const ROWS = [
  ['Answers right, with a checked citation', (runs) => share(asked(runs), 'passed'), '9 of 10', (runs) => passes(asked(runs), 0.9)],
  ['Answers right', (runs) => share(asked(runs), 'right')],
  ['Tasks done', (runs) => share(tasks(runs), 'passed'), '15 of 20', (runs) => passes(tasks(runs), 0.75)],
  ['Passed, of the cases kept aside', (runs) => share(runs.filter((run) => run.aside), 'passed')],
  ['Tasks not done that ended as `success`', (runs) => tasks(runs).filter((run) => !run.passed && run.outcome === 'success').length],
  ['Malformed calls', (runs) => sum(runs, 'malformed'), '0', (runs) => sum(runs, 'malformed') === 0],
  ['Longest first request, tokens', longest, '1,200', (runs) => longest(runs) <= 1200],
  ['Turns', (runs) => sum(runs, 'turns')],
  ['Minutes', (runs) => Math.round(sum(runs, 'seconds') / 60)],
];

fs.mkdirSync(OUT, { recursive: true });
const stops = [];
const measured = {};
try {
  const url = await ollama({ after: (stop) => stops.push(stop) });
  const installed = (await (await fetch(`${url}/api/tags`)).json()).models.map(({ name }) => name.replace(/:latest$/, ''));
  if (!installed.includes(options.model)) throw new Error(`Ollama has no model ${options.model}. It has: ${installed.join(', ')}`);
  for (const build of options.build) measured[build] = await measure(build, url);
} finally {
  await Promise.all(stops.map((stop) => stop()));
}

const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
line([options.model, ...options.build.map((build) => BUILDS[build].title), 'Target']);
line(Array(options.build.length + 2).fill('---'));
for (const [title, figure, target = ''] of ROWS) line([title, ...options.build.map((build) => figure(measured[build])), target]);
process.exitCode = Number(Boolean(measured.now) && ROWS.some(([, , , isMet]) => isMet && !isMet(measured.now)));
