// The field: real applications, tasks on them, and checkers that read the applications' own data.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

const SCRIPT = path.resolve(import.meta.dirname, '../../../shared/field/field.mjs');

export const hasField = fs.existsSync(SCRIPT);

/** What one of the field's commands prints. @param {string[]} args */
export async function field(...args) {
  try {
    return (await promisify(execFile)(process.execPath, [SCRIPT, ...args])).stdout.trim();
  } catch (error) {
    const { stdout, stderr } = /** @type {{stdout: string, stderr: string}} */ (error);
    if (stdout.startsWith('FAIL')) return stdout.trim();
    throw new Error(`field ${args.join(' ')}: ${stderr}`, { cause: error });
  }
}

/** Starts the applications, after installing those that are missing. Returns each one's origin. */
export async function startField() {
  const listed = [...(await field('list')).matchAll(/^(\w+) .* (http:\S+)\/ /gm)];
  for (const [, app] of listed) {
    await field('start', app).catch(async (error) => {
      if (!error.message.includes('not installed')) throw error;
      console.log(await field('install', app));
      await field('start', app);
    });
  }
  return new Map(listed.map(([, app, origin]) => [app, origin]));
}

/** @param {string} name */
export async function taskOf(name) {
  const [url, ...wording] = (await field('task', name)).split('\n');
  return { url, wording: wording.join('\n') };
}

/** Closes the applications' tabs. The driver closes one that objects to being left, where `tabs.remove` would wait. @param {any} ext */
async function closeTabs(ext) {
  for (const page of await ext.browser.pages()) if (page.url().startsWith('http')) await page.close().catch(() => {});
}

/** Closes the tabs, and restores the data of a task's applications. @param {any} ext @param {string} name */
export async function reset(ext, name) {
  await closeTabs(ext);
  // A process that is still ending can write into the folder that is being removed, which leaves its application stopped.
  await field('reset', name).catch(() => field('reset', name).then(() => field('start', name)));
  // They name sessions that the applications no longer know.
  await ext.browser.deleteCookie(...(await ext.browser.cookies()));
}

/**
 * Resets, and gives a tab at `url` that is signed in and remembers nothing.
 * @param {any} ext @param {string} name @param {string} url
 */
export async function freshTab(ext, name, url) {
  await reset(ext, name);
  const tab = await ext.open(url);
  await tab.page.evaluate(() => localStorage.clear());
  // The first visit signs in, and may leave a token in the address.
  if (tab.page.url() !== url) await tab.page.goto(url);
  return tab;
}
