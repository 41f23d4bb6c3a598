// Every view of the panel: its address, the replies that fill it, and what to click once it is there.
import { ACTING, ANSWERED, FINISHED_RESEARCH, QUESTIONS, TROUBLED, UNPAIRED, conversation } from './samples.js';

const idle = { state: 'idle' };
const running = { state: 'running' };
const answered = { 'chat.open': conversation('ask', idle, ...ANSWERED) };
const acting = (status = running) => ({ 'chat.open': conversation('act', status, ...ACTING) });

const PAGES = `history settings models models/m1 general saved memory workflows workflows/w1 research research/r1 schedules
  schedules/+ schedules/j1 skills skills/+ skills/s1 adapters adapters/intranet bridge permissions secrets activity
  activity/shop.example evidence evidence/ev_1 traces traces/t1 backup`.split(/\s+/);

export const SCENES = [
  { name: 'first-run', settings: { models: [] } },
  { name: 'empty-chat' },
  { name: 'answer', replies: answered, ready: '.citation' },
  { name: 'citation', replies: answered, click: '.citation' },
  { name: 'link', replies: answered, click: '.link' },
  { name: 'edit', replies: answered, click: '.entry-buttons button' },
  { name: 'act-run', replies: acting(), click: '.entry:nth-child(3) summary' },
  { name: 'elsewhere', replies: { ...answered, 'runs.list': [{ id: 'c9', title: 'Order the Aria kettle to my usual address', status: running, tab: 9, private: false }] }, ready: '.elsewhere' },
  { name: 'saved-prompt', route: 'saved', settings: { saved_prompts: [{ name: 'stock', text: 'Is {{item}} in stock?' }] }, click: '.row-main' },
  { name: 'retrying', replies: acting({ state: 'retrying', attempt: 2, until: 0, reason: 'The server is busy (429).' }) },
  { name: 'interrupted', replies: { ...acting({ state: 'interrupted' }), 'workflows.teaching': { name: 'Invite', tab: 1, steps: 2, latest: 'collect the list', may_page: true, warnings: ['Step 1: a click in a drawing cannot be recorded.'] } } },
  { name: 'trouble', replies: { 'chat.open': { ...conversation('act', idle, ...TROUBLED), id: 'c2' }, 'permissions.list': [{ kind: 'skip_prompts' }] } },
  ...QUESTIONS.map((question, place) => ({
    name: `card-${question.kind}`,
    replies: { ...acting(), 'prompts.list': [{ id: `p${place}`, session: 'c1', asker: place === 1 ? 'my-agent' : null, tab: null, question }] },
  })),
  ...PAGES.map((route) => ({ name: route.replace('/+', '-new').replace('/', '-'), route })),
  { name: 'model-advanced', route: 'models/m1', click: 'summary' },
  { name: 'workflow-start', route: 'workflows', click: '.row-buttons button' },
  { name: 'workflow-results', route: 'workflows', click: 'section .row-main' },
  { name: 'report', route: 'research/r1', replies: { 'research.get': FINISHED_RESEARCH } },
  { name: 'pairing', route: 'bridge', replies: { 'bridge.status': UNPAIRED } },
  { name: 'secret-new', route: 'secrets', click: '.page > .stack > .button' },
  { name: 'delete', route: 'history', click: '.row-buttons button:last-of-type' },
];

/** Shows one scene in a `StagedPanel`. */
export async function stage(panel, { route = '', replies, settings, click, ready = click }, language) {
  await panel.show(route, replies, { language, ...settings });
  if (ready) await panel.waitFor(ready);
  if (!click) return;
  await panel.run((root, selector) => root.querySelector(selector).click(), click);
  await panel.settled();
}
