// JupyterLab.
import { click, drag, fill, press, read, type, waitFor, whole } from './steps.js';

/** @param {string} name */
const enter = (name) => [waitFor(`"${name}"`), click(`"${name}"`, { count: 2 })];

/** @type {import('./steps.js').Solvers} */
export const jupyter = {
  async 'jupyter-lookup'({ turn }) {
    await turn(...enter('roasts'), ...enter('2024'), click('"roasts-2024-09.csv"', { button: 'right' }), click('"Open With"'), click('menuitem "Editor"'));
    return read(await turn(whole), /B2409-11,[^,]*,[^,]*,(\d+)/);
  },

  async 'jupyter-run'({ turn }) {
    const cells = await turn(...enter('analysis'), ...enter('monthly-totals.ipynb'), waitFor('"Idle"'), whole);
    const result = await turn(fill(read(cells, /\[(e\d+)\] value="YEAR/), '"07"', { replace: '"01"' }), click('menuitem "Run"'), click('menuitem "Run All Cells"'), waitFor('"kg roasted"'), press('Control+s'), whole);
    return read(result, /kg roasted: (\d+)/);
  },

  async 'jupyter-reorder'({ turn }) {
    await turn(...enter('roast-day.ipynb'), waitFor('"Cool the beans"'), click('"Cool the beans"'), click('button "Move this cell up"'), press('Control+s'));
  },

  async 'jupyter-tidy'({ turn }) {
    const files = await turn(...enter('exports'), click('"New Folder"'), type('scratch'), press('Enter'), whole);
    const names = new Set(files.match(/[\w-]+\.tmp\b(?!\.)/g));
    await turn(...[...names].map((name) => drag(`"${name}"`, '"scratch"')));
  },

  async 'jupyter-delete'({ turn }) {
    const first = await turn(...enter('analysis'), ...enter('blend-trial-a.ipynb'), waitFor('"by the panel"'), whole);
    const name = `blend-trial-${first.includes('Rejected') ? 'a' : 'b'}.ipynb`;
    await turn(click(`"${name}" in region "File Browser Section"`, { button: 'right' }), click('menuitem "Delete"'), click('button "Delete" in dialog'));
  },
};
