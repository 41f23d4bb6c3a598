// Scripted solvers and replays on the field's real applications, each judged by the application's own data. They prove
// that the tools can do the tasks, and say nothing of a model. docs/benchmarks.md has the options and the method.
import { parseArgs } from 'node:util';
import { Extension, Model } from '../../tests/harness/index.js';
import { replay } from '../../tests/workflows/helpers.js';
import { LESSONS } from '../taught/lessons.js';
import { Person } from '../taught/person.js';
import { rowCost } from '../taught/rows.js';
import { solve } from './agent.js';
import { blog } from './blog.js';
import { field, freshTab, hasField, reset, startField, taskOf } from './field.js';
import { git } from './git.js';
import { jupyter } from './jupyter.js';
import { mail } from './mail.js';
import { shop } from './shop.js';

/** @typedef {import('../taught/lessons.js').Lesson} Lesson */
/** @typedef {Record<string, string>} Values */

const SOLVERS = { ...blog, ...git, ...jupyter, ...mail, ...shop };
const PARTS = ['solved', 'saved', 'taught', 'varied', 'rows', 'firefox'];

const { values: options, positionals: [pattern = ''] } = parseArgs({
  allowPositionals: true,
  options: { browser: { type: 'string', default: 'chrome' }, parts: { type: 'string', default: PARTS.join() }, trace: { type: 'boolean' } },
});
const parts = options.parts.split(',');
const trace = options.trace ? console.log : () => {};

/** @param {string} message */
function quit(message) {
  console.error(message);
  process.exit(2);
}

/** @template T @param {Record<string, T>} all */
const chosen = (all) => Object.entries(all).filter(([name]) => new RegExp(pattern).test(name));

if (!hasField) quit('The benchmark needs ../shared/field beside this checkout.');
if (!parts.every((part) => PARTS.includes(part))) quit(`--parts takes some of ${PARTS.join()}, not ${options.parts}.`);
if (!['chrome', 'firefox'].includes(options.browser)) quit(`--browser is chrome or firefox, not ${options.browser}.`);
if (!chosen({ ...SOLVERS, ...LESSONS }).length) quit(`No task's name matches ${pattern}.`);

const origins = await startField();
const model = await Model.start();
/** @type {{part: string, passed: boolean}[]} */
const results = [];
/** @type {Record<string, {turns: number, tokens: number, 'application ms': number, 'added ms': number}>} */
const costs = {};

/** Runs one trial, which gives a verdict. @param {string} part @param {string} name @param {() => Promise<string>} trial */
async function score(part, name, trial) {
  trace(`\n=== ${part} ${name}`);
  const verdict = await trial().catch((error) => `FAIL ${error.message}`);
  const passed = verdict.startsWith('PASS');
  results.push({ part, passed });
  console.log(`${part} ${name}: ${verdict}`);
  return passed;
}

/**
 * Replays on reset applications. It passes if it says that it is done, asked no model, and satisfies `check`.
 * @param {any} ext @param {string} name @param {any} saved @param {Values} values @param {(row: any) => Promise<string>} check
 */
async function replayed(ext, name, { id, workflow }, values, check) {
  for (const part of [workflow.start_url, workflow.parameters, ...workflow.steps, values]) trace(`  ${JSON.stringify(part)}`);
  await reset(ext, name);
  model.script();
  const row = await replay(ext, id, values);
  const verdict = model.requests.length ? 'FAIL a model was called' : await check(row);
  return row.status === 'done' ? verdict : `FAIL ${row.status}: ${row.detail} The checker says: ${verdict}`;
}

/** Solves a task as the agent and, if it changes something, replays that run. @param {any} ext @param {string} name */
async function solveAndReplay(ext, name) {
  /** @type {Awaited<ReturnType<typeof solve>>} */
  let run;
  const solved = await score('solved', name, async () => {
    const { url, wording } = await taskOf(name);
    run = await solve({ ext, model, tab: await freshTab(ext, name, url), trace }, wording, SOLVERS[name]);
    costs[name] = { turns: run.turns, tokens: run.tokens, 'application ms': Math.round(run.applicationMs), 'added ms': Math.round(run.addedMs) };
    return run.failure ? `FAIL ${run.failure}` : field('check', name, run.answer);
  });
  if (!solved || !parts.includes('saved') || name.endsWith('-lookup')) return;
  await score('saved', name, async () => {
    const saved = await ext.send('workflows.save_run', { conversation: run.conversation, name });
    return replayed(ext, name, saved, {}, () => field('check', name, run.answer));
  });
}

/** @param {any} ext @param {string} name @param {Lesson} lesson @param {Values} values */
async function teach(ext, name, lesson, values) {
  const tab = await freshTab(ext, lesson.check ? lesson.app : name, origins.get(lesson.app) + lesson.start);
  await ext.send('workflows.teach_start', { tab: tab.id, name });
  try {
    await lesson.teach(await Person.at(ext, tab.page), values);
    for (const warning of (await ext.send('workflows.teaching')).warnings) console.log(`  warning: ${warning}`);
    return await ext.send('workflows.teach_end');
  } finally {
    await ext.send('workflows.teach_end', { discard: true }).catch(() => {});
  }
}

/**
 * The values that turn a workflow which was taught with `taught` into one for `wanted`. What was clicked, and so is no
 * parameter yet, is made one as in the panel.
 * @param {any} ext @param {any} saved @param {Values} taught @param {Values} wanted
 */
async function vary(ext, saved, taught, wanted) {
  /** @type {Values} */
  const values = {};
  for (const [name, text] of Object.entries(taught)) {
    const holding = () => saved.workflow.parameters.filter((/** @type {any} */ parameter) => parameter.default === text);
    if (!holding().length) {
      const step = saved.workflow.steps.findIndex((/** @type {any} */ { target = '', to = '' }) => JSON.stringify([target, to]).includes(text));
      if (step < 0) throw new Error(`no step knows its target by "${text}": ${JSON.stringify(saved.workflow.steps)}`);
      saved.workflow = await ext.send('workflows.make_parameter', { workflow: saved.workflow, step, text, name: `chosen ${name}` });
    }
    for (const parameter of holding()) values[parameter.name] = wanted[name];
  }
  await ext.send('workflows.save', saved);
  return values;
}

/**
 * Teaches with `other` in place of the task's own values, and replays with the task's own.
 * @param {any} ext @param {string} name @param {Lesson} lesson @param {Values} other
 */
async function teachAndReplay(ext, name, lesson, other = {}) {
  const { app, check, answer, values = {} } = lesson;
  const { id, workflow } = await teach(ext, name, lesson, { ...values, ...other });
  const saved = { id, workflow };
  const judge = (/** @type {any} */ row) => check?.(String(origins.get(app)), row) ?? field('check', name, answer?.(row) ?? '');
  return replayed(ext, check ? app : name, saved, await vary(ext, saved, other, values), judge);
}

/** @param {string} browser @param {(ext: any) => Promise<void>} work */
async function inBrowser(browser, work) {
  const ext = await Extension.launch(browser);
  try {
    await ext.useModel(model, { tier: 'standard', context_tokens: 200_000 });
    await ext.send('settings.update', { patch: { mend_workflows: false, use_adapters: false } });
    await work(ext);
  } finally {
    await ext.close();
  }
}

if (parts.some((part) => part !== 'firefox')) {
  await inBrowser(options.browser, async (ext) => {
    for (const [name] of parts.includes('solved') || parts.includes('saved') ? chosen(SOLVERS) : []) await solveAndReplay(ext, name);
    for (const [name, lesson] of chosen(LESSONS)) {
      if (parts.includes('taught')) await score(lesson.check ? 'collected' : 'taught', name, () => teachAndReplay(ext, name, lesson));
      if (parts.includes('varied') && lesson.other) await score('varied', name, () => teachAndReplay(ext, name, lesson, lesson.other));
    }
    if (parts.includes('rows') && !pattern) {
      for (const count of [50, 5000, 5000, 50]) console.log(`A row of ${count} takes ${await rowCost(ext, count)} ms.`);
    }
  });
}
const forFirefox = chosen(LESSONS).filter(([, lesson]) => lesson.inFirefox && parts.includes('firefox'));
if (forFirefox.length) {
  await inBrowser('firefox', async (ext) => {
    for (const [name, lesson] of forFirefox) await score('firefox', name, () => teachAndReplay(ext, name, lesson));
  });
}
await model.close();

if (Object.keys(costs).length) console.table(costs);
for (const part of new Set(results.map((result) => result.part))) {
  const trials = results.filter((result) => result.part === part);
  console.log(`${part}: ${trials.filter(({ passed }) => passed).length} of ${trials.length}`);
}
console.log('The applications are still running. `node ../shared/field/field.mjs stop` ends them.');
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
