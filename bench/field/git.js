// Gitea, and the tasks that start in the mail and end there.
import { search } from './mail.js';
import { addressIn, click, drag, fill, open, press, read, submit, waitFor } from './steps.js';

const ISSUES = '/larkspur/storefront/issues';

/** @type {import('./steps.js').Solvers} */
export const git = {
  async 'git-lookup'({ turn }) {
    const list = await turn(open(ISSUES), click('"Milestone"'), click('option "Spring release"'));
    return read(list, /bug.*urgent[^#]*#(\d+)/);
  },

  async 'git-triage'({ turn }) {
    await turn(open(`${ISSUES}?q=slow`), click('link "Search is slow on phones"'));
    await turn(click('"Assignees"'), click('"Clear assignees"'), click('"Priya Nayar" in listbox'), click('"Assignees"'), waitFor('"was assigned by"'));
    await turn(click('"Labels"'), click('"urgent" in listbox'), click('"Labels"'), waitFor('link "urgent" near "added the"'));
    await turn(click('"Milestone"'), click('"Summer release" in listbox'));
  },

  async 'git-board'({ turn }) {
    await turn(click('link "Projects"'), click('link "Sprint"'), drag('"Basket needs a dark theme"', '"In progress"'));
  },

  async 'git-stale'({ turn }) {
    await turn(open(ISSUES), click('"Label"'), click('option "stale"'), click('checkbox "Check/Uncheck all items"'), click('button "Close"'));
  },

  async 'git-delete'({ turn }) {
    const repos = await turn(open('/larkspur?q=label-printer'));
    const name = read(repos, /\[(label-printer[^\]]*)\].*[Aa]bandoned/);
    await turn(open(`/larkspur/${name}/settings`), click('button "Delete This Repository"'), fill('textbox in dialog', name), click('button "Delete Repository" in dialog'));
  },

  async 'cross-report'({ turn, task }) {
    const code = read(await turn(search('Checkout problem'), click('link "Re: Checkout problem"')), /(GC-\d+)/);
    await turn(
      open(new URL(`${ISSUES}/new`, addressIn(task)).href),
      fill('textbox "Title"', 'Gift card payment fails'),
      fill('textbox "Leave a comment"', `The page showed error code ${code}.`),
      click('"Labels"'),
      click('"bug"'),
      press('Escape'),
      click('button "Create Issue"'),
    );
  },

  async 'cross-close'({ turn, task }) {
    const message = await turn(submit('"Search terms"', 'weekend'), click('link "Fixed on the weekend"'));
    const numbers = read(message, /can be closed:([^.]*)/).match(/\d+/g) ?? [];
    await turn(...numbers.flatMap((number) => [open(new URL(`${ISSUES}/${number}`, addressIn(task)).href), click('button "Close Issue"')]));
  },
};
