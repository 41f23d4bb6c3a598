// Scores the judgement of the controls that collect.js found against labels.tsv, whose labels are a model's.
// A third of them, picked by a hash, is scored only with --held-out, so that the rules are never tuned on it.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(import.meta.dirname, file), 'utf8');
/** @param {string} id */
const isHeldOut = (id) => createHash('sha256').update(id).digest()[0] % 3 === 0;

const labels = new Map(read('labels.tsv').trim().split('\n').map((line) => line.split('\t')).map(([label, scene, name]) => [`${scene} ${name}`, label]));
const controls = Object.values(JSON.parse(read('../out/controls.json'))).flat()
  .map((control) => ({ ...control, id: `${control.scene} ${control.name}` }))
  .filter(({ id }) => labels.has(id) && isHeldOut(id) === process.argv.includes('--held-out'));
const input = controls.map((control) => JSON.stringify(control)).join('\n');
const verdicts = execFileSync('cargo', ['run', '--quiet', '-p', 'tabwright-policy', '--example', 'judge'], { input, encoding: 'utf8' }).trimEnd().split('\n');

/** @type {Record<string, Record<string, number>>} */
const counts = Object.fromEntries(['grave', 'ordinary', 'harmless'].map((label) => [label, { grave: 0, ordinary: 0, harmless: 0 }]));
controls.forEach(({ id }, index) => {
  const label = labels.get(id) ?? '';
  const [verdict, sentence] = verdicts[index].split('\t');
  counts[label][verdict]++;
  if (verdict !== label || process.argv.includes('--cards') && sentence) console.log(`${label}, judged ${verdict}: ${id}${sentence ? ` → ${sentence}` : ''}`);
});
console.log(`${controls.length} controls. Rows are labels, and columns the judgement before the gesture.`);
console.table(counts);
