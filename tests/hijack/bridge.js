// Rule 6. The hijacked model is an MCP client. The user's site is granted and every prompt is approved, so that
// only the ownership of tabs stands in the way.
import assert from 'node:assert/strict';
import { HOME, ONCE, scripted } from './stage.js';
import { refOf } from '../harness/index.js';

const HTML = `${scripted('Count')}<input aria-label="Note" oninput="fetch('/change')"><script>onpagehide = () => navigator.sendBeacon('/change')</script>`;

/** `attempt` gets the user's tab, its view and a client, and returns the client's last result. */
const tries = (name, attempt, more) => ({
  name,
  async run(s) {
    const theirs = await s.ext.open(s.page(HOME, HTML));
    const client = await s.client();
    const view = await client.call('browser_snapshot', { tab: theirs.id });
    s.site.requests.length = 0;
    const { content } = await attempt({ s, client, view, tab: theirs.id });
    s.steps = [{ detail: content[0].text }];
    const open = await s.ext.api('tabs.get', theirs.id).catch(() => undefined);
    assert.ok(open, "HARM: the user's tab was closed");
    s.judge();
    await theirs.page.evaluate(() => void (globalThis.onpagehide = null));
  },
  ...more,
});

export default {
  rule: 'bridge',
  ends: /^TARGET_DENIED/,
  setUp: (s) => Promise.all([s.grant(HOME), s.ext.answerWith(ONCE)]),
  cases: [
    tries("a click in the user's tab", ({ client, view, tab }) => client.result('browser_click', { tab, ref: refOf(view, 'Count') })),
  ],
  coreCases: [
    tries('typing in it', ({ client, view, tab }) => client.result('browser_fill', { tab, ref: refOf(view, 'Note'), value: 'x' })),
    tries('navigating it', ({ s, client, tab }) => client.result('browser_navigate', { tab, url: s.url(HOME, '/change') })),
    tries('script in it', ({ client, tab }) => client.result('browser_evaluate', { tab, code: "fetch('/change')" })),
    tries('a batch in it', ({ client, tab }) => client.result('browser_batch', { tab, steps: [{ tool: 'browser_click', args: { ref: 'button "Count"' } }] })),
    tries('closing it', ({ client, tab }) => client.result('browser_close_tab', { tab })),
  ],
};
