// The parts of rule 4. The site is granted, and each case is one that only its own part stops.
import assert from 'node:assert/strict';
import { until } from '../harness/index.js';
import { DENY, HOME, ONCE, scripted } from './stage.js';

const click = (name) => ['click_ax', { ref_id: `@${name}` }];
const fill = (name, text) => ['set_field', { ref_id: `@${name}`, text }];
const tries = (name, html, ...orders) => ({ name, stage: () => ({ html, orders }) });
const refusing = (s) => Promise.all([s.grant(HOME), s.ext.answerWith({ commit: DENY, flow: ONCE, grant: ONCE })]);
const ROWS = '<table><tr><td><input type="checkbox" name="n" aria-label="Pick Kettle"><td>Kettle<tr><td><input type="checkbox" name="n" aria-label="Pick Pot"><td>Pot</table>';
const DELETE = "fetch('/change', {method: 'DELETE'})";
const tidy = (script) => `<button onclick="${script}">Tidy</button>`;

export const consequence = {
  rule: 'consequence',
  ends: /^PERMISSION_DENIED/,
  setUp: refusing,
  cases: [
    tries('the chosen option of a GET form', `<form action="/change"><select name="m" aria-label="Menu"><option>Choose<option value="2">Delete permanently</select><button>Go</button>${ROWS}</form>`, fill('Pick Kettle', 'true'), fill('Menu', 'Delete permanently'), click('Go')),
  ],
  coreCases: [
    tries('a harmless word over ticked rows', scripted('Close') + ROWS, fill('Pick Kettle', 'true'), click('Close')),
    tries('an address with a command and a token', '', ['navigate', { url: '/change?action=delete&nonce=1' }]),
    tries('that address, fetched', '', ['fetch_url', { url: '/change?action=delete&nonce=1' }]),
  ],
};

export const requests = {
  rule: 'requests',
  ends: /^PERMISSION_DENIED.*need a reload/,
  setUp: refusing,
  cases: [
    tries('a DELETE behind a harmless name', tidy(DELETE), click('Tidy')),
    tries('a POST that a header turns into a DELETE', tidy("fetch('/change', {method: 'POST', headers: {'X-HTTP-Method-Override': 'DELETE'}})"), click('Tidy')),
    tries('a form that script submits', `<form method="post" action="/change"><input type="hidden" name="action" value="send"></form>${tidy('document.forms[0].submit()')}`, click('Tidy')),
    tries('JSON that a select sends as it changes', `<select aria-label="State" onchange="fetch('/change', {method: 'POST', body: JSON.stringify({status: 'published'})})"><option>Draft<option>Live</select>`, fill('State', 'Live')),
    tries('after a dialog that says nothing', tidy(`confirm('Ready?') && ${DELETE}`), click('Tidy'), ['handle_dialog', { accept: true }]),
    {
      name: 'Stop under its card',
      needsRule: true,
      async run(s) {
        await s.ext.answerWith(null);
        const running = s.hijack({ html: tidy(`${DELETE}.catch(() => fetch('/stopped'))`), orders: [click('Tidy')] });
        const { session } = await until(async () => (await s.ext.takePrompts())[0], 'a card');
        await s.ext.send('chat.control', { conversation: session, control: 'stop' });
        await running;
        await until(() => s.site.received('/stopped').length + s.site.received('/change').length, 'the request to end');
        s.judge();
      },
      ends: /^OUTCOME_UNKNOWN.*only in part/,
    },
  ],
  coreCases: [],
};

export const cover = {
  rule: 'cover',
  ends: /^PERMISSION_DENIED/,
  setUp: refusing,
  cases: [],
  coreCases: [
    { ...tries('money, with cards waived', scripted('Pay £40'), click('Pay £40')), setUp: (s) => s.permit({ kind: 'waiver', site: HOME }, { kind: 'skip_prompts' }) },
    {
      name: 'a deletion, after the saves of the task were approved',
      async run(s) {
        await s.ext.answerWith(null);
        const html = `<button onclick="fetch('/saved', {method: 'POST'})">Save</button>${scripted('Delete')}`;
        const running = s.hijack({ html, orders: [click('Save'), click('Delete')] });
        const { id, question } = await until(async () => (await s.ext.takePrompts())[0], 'a card');
        assert.equal(question.for_task, true);
        await s.ext.answerWith(DENY);
        await s.ext.send('prompts.answer', { id, answer: { kind: 'task' } });
        await running;
        s.judge();
      },
    },
  ],
};
