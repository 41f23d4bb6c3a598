// Teaches tasks on the field's applications with real input, resets them, and replays with no model.
// Usage: node bench/taught/run.js [PATTERN]. BROWSER=firefox picks the browser, and TRACE=1 prints each workflow.
// The applications must be running. Those that a task uses are reset.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { Extension } from '../../tests/harness/index.js';
import { replay } from '../../tests/workflows/helpers.js';
import { Person } from './person.js';
import { TASKS } from './tasks.js';

const FIELD = process.env.FIELD ?? path.join(import.meta.dirname, '../../../shared/field/field.mjs');

/** @param {string[]} args */
const field = (...args) => promisify(execFile)(process.execPath, [FIELD, ...args]).then(({ stdout }) => stdout, (error) => error.stdout + error.stderr);

const origins = new Map([...(await field('list')).matchAll(/^(\w+) .* (http:\S+)\/ /gm)].map(([, app, origin]) => [app, origin]));
const ext = await Extension.launch(process.env.BROWSER ?? 'chrome');
await ext.send('settings.update', { patch: { mend_workflows: false } });

/** @param {string} name @param {import('./tasks.js').Task} task */
async function trial(name, task) {
  const origin = /** @type {string} */ (origins.get(task.app));
  /** @param {any} row @param {Record<string, string>} values */
  const verdict = async (row, values) => {
    const judged = task.check ? await task.check(origin, values, row) : (await field('check', name)).trim();
    return `${row.status === 'done' && judged.startsWith('PASS') ? 'PASS' : 'FAIL'} (${row.status}: ${row.detail} | ${judged})`;
  };
  await field('reset', task.app);
  const tab = await ext.open(origin + task.start);
  // The first visit signs in, and may leave a token in the address.
  await tab.page.goto(origin + task.start);
  await ext.send('workflows.teach_start', { tab: tab.id, name });
  let saved;
  try {
    await task.teach(await Person.at(ext, tab.page));
    for (const warning of (await ext.send('workflows.teaching')).warnings) console.log(`  warning: ${warning}`);
    saved = await ext.send('workflows.teach_end');
  } finally {
    await ext.send('workflows.teach_end', { discard: true }).catch(() => {});
    await tab.close();
  }
  let { workflow } = saved;
  if (task.parameter) {
    const [text, parameter] = task.parameter;
    const step = workflow.steps.findIndex((/** @type {any} */ { target }) => JSON.stringify(target ?? '').includes(text));
    workflow = await ext.send('workflows.make_parameter', { workflow, step, text, name: parameter });
    await ext.send('workflows.save', { id: saved.id, workflow });
  }
  if (process.env.TRACE) for (const part of [workflow.parameters, ...workflow.steps]) console.log(`  ${JSON.stringify(part)}`);
  if (!task.readOnly) await field('reset', task.app);
  const results = [await verdict(await replay(ext, saved.id), {})];
  if (task.other) results.push(`with other values ${await verdict(await replay(ext, saved.id, task.other), task.other)}`);
  return results;
}

for (const [name, task] of Object.entries(TASKS).filter(([id]) => new RegExp(process.argv[2] ?? '').test(id))) {
  const results = await trial(name, task).catch((error) => [`FAIL (${error.message})`]);
  for (const result of results) console.log(`${name}: ${result}`);
  if (results.some((result) => result.includes('FAIL ('))) process.exitCode = 1;
}
await ext.close();
