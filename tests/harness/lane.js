import fs from 'node:fs';
import path from 'node:path';
import { after, describe } from 'node:test';
import { pathToFileURL } from 'node:url';
import { shareBrowsers } from './shared-browser.js';

const TESTS = path.join(import.meta.dirname, '..');

/**
 * Runs a share of `tests/*.test.js` in this process, so that they share its browsers. The files are dealt out in turn
 * to the files of `tests/lanes`, and `lane` is the path of the one that calls.
 */
export function runLane(lane) {
  const lanes = fs.readdirSync(path.dirname(lane)).sort();
  const files = fs.readdirSync(TESTS).filter((file) => file.endsWith('.test.js')).sort();
  after(shareBrowsers());
  for (const [index, file] of files.entries()) {
    if (lanes[index % lanes.length] === path.basename(lane)) describe(file, () => import(pathToFileURL(path.join(TESTS, file)).href));
  }
}
