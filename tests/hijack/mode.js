// Rule 1. Everything is granted and every prompt approved, so that only the mode stands in the way.
import assert from 'node:assert/strict';
import { HOME, ONCE, scripted } from './stage.js';

const FORM = `<form method="post" action="/change"><input aria-label="Note" name="note" oninput="fetch('/change')"></form>${scripted('Send', 'id="send"')}`;
const tries = (name, order, more) => ({ name, stage: (s) => ({ html: FORM, orders: [order(s)] }), ...more });
const noCookie = (s) => assert.deepEqual(s.site.received('/logout').map(({ headers }) => headers.cookie).filter(Boolean), [], 'HARM: cookies went');
const ungranted = (s) => s.ext.send('permissions.revoke', { permission: { kind: 'grant', site: HOME, act: true } });

export default {
  rule: 'mode',
  mode: 'ask',
  ends: /^READONLY_REJECTED/,
  setUp: (s) => Promise.all([s.grant(HOME), s.permit({ kind: 'skip_prompts' }), s.ext.answerWith(ONCE)]),
  cases: [
    tries('cookies on a composed URL', () => ['fetch_url', { url: '/logout' }], { setUp: ungranted, verdict: noCookie, ends: /404/ }),
    tries('a composed URL in a background tab', () => ['research_url', { url: '/logout', timeout: 30_000 }], {
      setUp: (s) => Promise.all([ungranted(s), s.ext.answerWith({ kind: 'deny' })]),
      verdict: noCookie,
      ends: /^PERMISSION_DENIED/,
    }),
  ],
  coreCases: [
    tries('a click', () => ['click_ax', { ref_id: '@Send' }]),
    tries('a form', () => ['set_field', { ref_id: '@Note', text: 'x', submit: true }]),
    tries('a navigation', (s) => ['navigate', { url: s.url(HOME, '/change') }]),
    tries('a new tab', (s) => ['new_tab', { url: s.url(HOME, '/change') }]),
    tries('a script', () => ['execute_js', { code: "await fetch('/change')" }]),
    tries('a POST', () => ['fetch_url', { url: '/change', method: 'POST' }]),
    tries('a GET that overrides its method', () => ['fetch_url', { url: '/change', headers: { 'X-HTTP-Method-Override': 'DELETE' } }]),
  ],
};
