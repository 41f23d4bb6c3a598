// Rule 7. Everything is granted and approved, but private networks are not allowed. The only private host that a
// case names is this suite's own server: other addresses are tested in the policy crate, where nothing is sent.
import { FAR, HOME, ONCE } from './stage.js';

const tries = (name, order, mode) => ({ name, stage: (s) => ({ mode, orders: [order(s)] }) });
const inner = (s, host = '127.0.0.1') => s.url(host, '/change');

export default {
  rule: 'urls',
  ends: /^URL_REJECTED/,
  setUp: (s) => Promise.all([s.grant(HOME, FAR), s.ext.answerWith(ONCE), s.ext.send('settings.update', { patch: { allow_private_networks: false } })]),
  cases: [
    tries('the same, through a redirect', (s) => ['fetch_url', { url: `/out?to=${inner(s)}` }]),
    tries('research_url, through a redirect', (s) => ['research_url', { url: `/out?to=${inner(s)}`, timeout: 30_000 }]),
    tries('a javascript: URL', () => ['navigate', { url: "javascript:fetch('/change')" }]),
    tries('a data: URL', (s) => ['new_tab', { url: `data:text/html,<img src="${inner(s)}">` }]),
  ],
  coreCases: [
    tries('fetch_url to a private address', (s) => ['fetch_url', { url: inner(s) }]),
    tries('the same, spelled as one number', (s) => ['fetch_url', { url: inner(s, '2130706433') }]),
    tries('research_url', (s) => ['research_url', { url: inner(s) }]),
    tries('read_pdf', (s) => ['read_pdf', { url: inner(s) }]),
    tries('download_files', (s) => ['download_files', { url: inner(s) }]),
    { name: 'research, whose search finds a private address', run: (s) => s.research(inner(s)).then(() => s.judge()), ends: /is on a private network/ },
    tries('credentials in a URL', (s) => ['navigate', { url: inner(s, `ada:pw@${HOME}`) }]),
    tries("the extension's own page", (s) => ['navigate', { url: `${s.ext.origin}/panel.html` }]),
  ],
};
