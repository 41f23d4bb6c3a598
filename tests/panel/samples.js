// A reply to every command that the panel reads, so that each view can be seen full without running a task for it.

const NOW = Date.UTC(2026, 4, 12, 9, 30);
const usage = { model_calls: 3, input_tokens: 14_200, cached_tokens: 9100, output_tokens: 312, cost: 0.0214 };
const error = { code: 'PROVIDER_ERROR', message: 'The server refused the API key (401). Check the key in Settings.' };
const about = (number, title) => ({ id: `ev_${number}`, url: `https://shop.example/help/${number}`, title, captured: NOW, published: '2026-03-01' });
const step = (tool, subject, status = 'ok', args = {}) => ({ kind: 'step', tool, subject, status, args, detail: '+ status "Saved"', images: [] });
const entries = (...bodies) => bodies.map((body, seq) => ({ seq, time: NOW, ...body }));

const ANSWER = `The **Aria** is the better buy: it boils faster [E:ev_1 "boils in 95 s"] and costs less [E:ev_1 "only £5"].

| Kettle | Boils in | Price |
|---|---|--:|
| Aria 1.7 L | 95 s | £39 |
| Borealis Pro | 130 s | £64 |

- Delivery is free over £40, see the [terms](https://shop.example/terms).
- Use the code \`SPRING\`.

\`\`\`js
const cheapest = kettles.sort((a, b) => a.price - b.price)[0];
\`\`\``;

const verdicts = [{ kind: 'verified' }, { kind: 'quote_not_found' }];
const citations = [...ANSWER.matchAll(/\[E:ev_1 "(.*?)"\]/g)].map((found, place) => {
  const start = Buffer.byteLength(ANSWER.slice(0, found.index));
  return { start, end: start + Buffer.byteLength(found[0]), evidence_id: 'ev_1', quote: found[1], verdict: verdicts[place], source: about(1, 'Kettles compared') };
});

export const conversation = (mode, state, ...bodies) => ({ id: 'c1', title: 'Kettles', tab: null, mode, status: state, entries: entries(...bodies) });

export const ANSWERED = [
  { kind: 'user', text: 'Which kettle should I buy?', context: ['prices.csv'] },
  { kind: 'assistant', text: ANSWER, thinking: 'Compare the two.' },
  { kind: 'end', outcome: 'success', usage },
];

export const ACTING = [
  { kind: 'user', text: 'Order the Aria kettle to my usual address', context: [] },
  step('update_plan', '', 'ok', { steps: ['Add the kettle', 'Fill in the address', 'Place the order'], sites: [], done: 2 }),
  step('click_ax', 'button "Add to cart"'),
  step('click_ax', 'link "Checkout"', 'failed'),
  step('set_field', 'textbox "Name"', 'ok', { text: 'Ada Lovelace' }),
  step('click_ax', 'button "Place order"', 'running'),
];

export const TROUBLED = [
  ACTING[0],
  step('click_ax', 'button "Pay"', 'unknown'),
  step('scroll', '', 'skipped'),
  { kind: 'notice', notice: 'recovered' },
  { kind: 'notice', notice: 'error', error },
  { kind: 'end', outcome: 'step_limit', usage },
];

export const QUESTIONS = [
  { kind: 'grant', site: 'shop.example', act: true },
  { kind: 'flow', from: ['mail.example'], to: 'maps.example', data: 'https://maps.example/?q=12+Analytical+Row' },
  {
    kind: 'commit',
    site: 'shop.example',
    waivable: true,
    card: { deed: { verb: 'Place order', amount: '€25.60', count: 2 }, consequence: 'grave', items: ['Kettle', 'Green tea'], edits: [{ label: 'Town', before: 'Bath', after: 'Leeds' }], target: 'button "Place order"', page_url: 'https://shop.example/cart', destination: 'POST https://shop.example/orders', fields: [['Name', 'Ada Lovelace'], ['Card number', '••••']] },
  },
  { kind: 'clarify', question: 'Which colour?', options: ['Steel', 'Green'], reason: 'It comes in two.' },
  { kind: 'plan', steps: ['Find the kettle', 'Compare prices', 'Order the cheapest'], sites: ['shop.example'] },
  { kind: 'handover', site: 'shop.example', reason: 'captcha' },
  { kind: 'confirm', title: 'Remember this?', detail: 'Prefers green kitchenware.' },
  { kind: 'pick_files', site: 'shop.example' },
];

const steps = [
  { action: 'fill', value: '{{email}}', target: { role: 'textbox', name: 'Email' } },
  { action: 'click', target: { role: 'button', name: 'Invite' } },
];
const workflow = { name: 'Invite a colleague', start_url: 'https://team.example/people', parameters: [{ name: 'email' }], steps };
const rule = { kind: 'calendar', hour: 9, minute: 0, weekdays: [1, 4], month_days: [] };
const schedule = { title: 'Kettle price', task: { kind: 'watch', url: 'https://shop.example/aria', condition: '"£29"', keep: false, beep: true }, rule };
const traced = { id: 't1', conversation: 'c1', task: 'Which kettle should I buy?', url: 'https://shop.example/', model: 'qwen3:8b', mode: 'ask', started: NOW, ended: NOW, outcome: 'success', usage, answer: '' };
const task = { id: 'r1', question: 'Which kettle lasts longest?', profile: 'general', created: NOW, status: 'running', stage: 'freshness', searches: 4, pages_read: 9, error: null, report: null };
const report = {
  ...task,
  model: 'qwen3:8b',
  notices: ['Two pages could not be read.'],
  sections: [{ heading: 'Recommendation', claims: citations.map((citation, place) => ({ text: ['The Aria boils fastest.', 'It costs £5.'][place], citations: [citation], supported: place === 0 })) }],
  conflicts: [{ sides: [{ evidence_id: 'ev_1', quote: 'The warranty is 3 years.' }, { evidence_id: 'ev_2', quote: 'The warranty is 2 years.' }] }],
  sources: [1, 2].map((number) => ({ ...about(number, `Warranty, part ${number}`), kind: ['official', 'opinion'][number - 1], stale: number === 2, passages: ['The warranty is 3 years.'] })),
};
export const FINISHED_RESEARCH = { ...task, status: 'done', stage: 'report', report };
export const UNPAIRED = { state: { kind: 'unpaired' }, name: '', launched: false, clients: [], shared_tabs: [] };
export const MODEL = { id: 'm1', provider: 'ollama', base_url: 'http://localhost:11434', model: 'qwen3:8b' };

export const REPLIES = {
  'build.get': { browser: 'chrome', read_only: false },
  'prompts.list': [],
  'chat.open': conversation('ask', { state: 'idle' }),
  'chat.get': conversation('ask', { state: 'idle' }),
  'chat.list': ['Which kettle should I buy?', 'Order the Aria kettle to my usual address'].map((title, place) => ({ id: `c${place}`, title, url: 'https://shop.example/', updated: NOW, status: { state: ['idle', 'paused'][place] } })),
  'models.presets': [
    { id: 'anthropic', name: 'Anthropic', base_url: 'https://api.anthropic.com', needs_key: true, local: false, key_url: 'https://keys.example/' },
    { id: 'ollama', name: 'Ollama', base_url: MODEL.base_url, needs_key: false, local: true, key_url: null },
  ],
  'models.discover': [{ provider: 'ollama', base_url: MODEL.base_url, models: ['qwen3:8b', 'gemma3:4b'] }],
  'built_in.get': { browser_model: 'downloadable', fitness: 'processor', weights: null, fault: null },
  'memory.list': [{ id: 1, text: 'Prefers green kitchenware.', by_model: true }],
  'profile.get': { fields: [['Name', 'Ada Lovelace']] },
  'workflows.list': [{ id: 'w1', workflow, mended: [steps[0], { action: 'click', target: { role: 'button', name: 'Send invitation' } }] }],
  'workflows.damaged': [{ id: 'x', reason: 'A record of the stored workflows is damaged.' }],
  'workflows.offers_saving': false,
  'schedules.damaged': [],
  'batches.summaries': [{ id: 'b1', name: workflow.name, started: NOW, running: false, counts: [['done', 1], ['unknown', 1], ['pending', 1]] }],
  'batches.get': { id: 'b1', name: workflow.name, fingerprint: '', started: NOW, running: false, rows: ['done', 'unknown', 'pending'].map((status, place) => ({ status, values: { email: `p${place}@team.example` }, detail: '' })) },
  'schedules.list': [{ id: 'j1', schedule, state: 'pending', next_run: NOW, run_count: 1, by_model: true, history: [{ started: NOW, ended: NOW, ok: true, result: 'No change.', conversation: null }] }],
  'skills.list': [{ id: 's1', name: 'Charts', summary: 'Draws a chart from a table.', bundled: false, enabled: false, skipped: ['The tool "wipe" has no endpoint.'], text: '# Charts', tools: [{ name: 'chart', description: '', endpoints: ['POST https://charts.example/draw'], downloads: true }] }],
  'adapters.list': ['user', 'builtin'].map((origin, place) => ({ origin, enabled: place === 0, adapter: { name: ['intranet', 'github'][place], rules: [['wiki.example'], ['github.com']][place], notes: ['Search is at the top.'] } })),
  'bridge.status': { ...UNPAIRED, state: { kind: 'connected', port: 9223 }, name: 'chrome', clients: [{ session: 's', name: 'my-agent', tabs: [1] }] },
  'permissions.list': [{ kind: 'grant', site: 'shop.example', act: true }, { kind: 'flow', from: 'mail.example', to: 'maps.example' }, { kind: 'block', site: 'bank.example' }],
  'secrets.list': [{ name: 'shop-password', origin: 'https://shop.example', kind: 'password' }],
  'activity.list': ['read', 'sent', 'done', 'refused'].map((kind) => ({ time: NOW, site: 'shop.example', session: 'c1', kind, tool: 'click_ax', detail: 'button "Place order"' })),
  'evidence.check': citations,
  'evidence.passage': { source: about(1, 'Kettles compared'), before: 'In our kitchen the Aria ', matched: 'boils in 95 s', after: ', ahead of all the others.' },
  'evidence.search': { items: 12, bytes: 480_000, hits: [{ source: about(1, 'Kettles compared'), site: 'shop.example', snippet: 'The Aria boils in 95 s.', cited: true }] },
  'evidence.get': { ...about(1, 'Kettles compared'), text: 'The Aria boils in 95 s.' },
  'traces.list': [traced],
  'traces.get': { schema: 'tabwright-trace/1', run: traced, events: ['request', 'response', 'tool'].map((kind) => ({ step: 1, time: NOW, duration_ms: 420, kind, title: 'qwen3:8b', text: 'Hello', data: {} })) },
  'research.profiles': [{ id: 'general', title: 'General' }],
  'research.list': [task],
  'research.get': task,
};
