import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { BROWSERS, Extension, Site, repeat, until } from './harness/index.js';
import { signUpForm } from './workflows/helpers.js';

// A zone whose clocks change twice a year.
const env = { TZ: 'America/New_York' };

for (const name of BROWSERS) {
  test(`${name}: a scheduled workflow survives a restart of the browser, and jobs follow its time zone`, repeat(name === 'firefox'), async (t) => {
    const [site, profile] = [await Site.start(), fs.mkdtempSync(path.join(os.tmpdir(), 'tabwright-test-'))];
    let ext = await Extension.launch(name, { profile, env });
    t.after(async () => {
      await Promise.all([ext.close(), site.close()]);
      fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    });
    const form = signUpForm(site, '/list');
    const { id } = await ext.send('workflows.save', { workflow: form.workflow });
    const rule = { kind: 'every', seconds: 3600, first: Date.now() + 8000 };
    const task = { kind: 'workflow', id, values: { name: 'Ada' } };
    await ext.send('schedules.save', { schedule: { title: 'Hourly', task, rule, grants: { sites: ['127.0.0.1'], commit: true } } });
    await ext.close();

    ext = await Extension.launch(name, { profile, env });
    // Nothing is asked of the extension until it has acted by itself.
    await until(() => form.names.length, 'the job to run');
    const job = await until(async () => (await ext.send('schedules.list')).find(({ run_count }) => run_count));
    assert.deepEqual([job.state, job.history.map(({ ok }) => ok), form.names], ['pending', [true], ['Ada']]);
    assert.equal(job.next_run, job.history[0].ended + 3_600_000);

    // The browser supplies the offset of the day of the run, which need not be today's.
    const [tab, year] = [await ext.open(form.workflow.start_url), new Date().getFullYear() + 1];
    for (const [day, utc] of [[`${year}-01-15`, '14:00'], [`${year}-07-15`, '13:00']]) {
      await tab.call('schedule_task', { title: day, prompt: 'Read', schedule: { type: 'once', run_at: `${day}T09:00` }, target: { type: 'current_tab' } });
      const { next_run } = (await ext.send('schedules.list')).find(({ schedule }) => schedule.title === day);
      assert.equal(next_run, Date.parse(`${day}T${utc}Z`));
    }
  });
}
