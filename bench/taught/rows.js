// What a row costs in a short file and in a long one, with the panel showing the run.
import { Site, until } from '../../tests/harness/index.js';
import { Panel } from '../../tests/panel/driver.js';
import { base64, signUpForm } from '../../tests/workflows/helpers.js';

const TIMED_ROWS = 12;

/**
 * The median time between the first submissions of a file of `count` rows, as the server sees them.
 * @param {any} ext @param {number} count
 */
export async function rowCost(ext, count) {
  const site = await Site.start();
  /** @type {number[]} */
  const times = [];
  const { workflow } = signUpForm(site, '/people', () => void times.push(performance.now()));
  const tab = await ext.open(workflow.start_url);
  const panel = await Panel.open(ext, tab, 'workflows');
  const { id } = await ext.send('workflows.save', { workflow });
  const rows = Array.from({ length: count }, (_, n) => `Person ${n}`);
  const batch = await ext.send('workflows.run', { id, csv_base64: base64(['Name', ...rows].join('\n')) });
  await until(() => times.length > TIMED_ROWS, 'the first rows', 300_000);
  await ext.send('batches.stop', { id: batch.id });
  await ext.send('batches.delete', { id: batch.id });
  await Promise.all([panel.close(), tab.close(), site.close()]);
  const gaps = times.slice(1, TIMED_ROWS + 1).map((time, n) => time - times[n]);
  return Math.round(gaps.sort((one, other) => one - other)[TIMED_ROWS / 2]);
}
