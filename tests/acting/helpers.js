import path from 'node:path';
import { afterEach, describe } from 'node:test';
import { refOf, repeat } from '../harness/index.js';

/** The host that plays the browser's add-on store, which extensions may not touch. */
export const STORE = 'store.localhost';

/** How to launch each browser for the acting suites. */
export const LAUNCH = {
  chrome: { browsers: ['chrome'], args: [`--apps-gallery-url=http://${STORE}`] },
  firefox: {
    browsers: ['firefox'],
    // The driver turns the pop-up blocker off and pretends that every tab has the focus. Users have neither.
    prefs: { 'dom.disable_open_during_load': true, 'focusmanager.testmode': false, 'extensions.webextensions.restrictedDomains': STORE },
  },
};

/**
 * Runs suites in a browser that they share. `strict` gives pages a CSP that selects Chrome's JavaScript form of the
 * content module. After each test its tabs are closed and prompts are allowed again.
 *
 * `t.load(html)` opens a page and reads it. The tab's `ref(name)` is a ref of that view, and `js` runs in the page.
 */
export function runSuites(browser, suites, { strict = false, isRepeat = false } = {}) {
  for (const suite of suites) describe(`${suite.name}${strict ? ', strict CSP' : ''}`, repeat(isRepeat), () => suite(context(browser, strict)));
}

function context(browser, strict) {
  const tabs = [];
  afterEach(async () => {
    for (const tab of tabs.splice(0)) await tab.close();
    await browser.ext.answerWith({ kind: 'once' });
    await browser.ext.takePrompts();
  });
  const t = Object.create(browser);
  t.strict = strict;
  t.page = (html, options) => t.site.page(html, { strict, ...options });
  t.open = async (url, options) => {
    const tab = await browser.open(url, options);
    tabs.push(tab);
    tab.look = async () => (tab.view = await tab.call('get_accessibility_tree'));
    tab.ref = (name) => refOf(tab.view, name);
    tab.js = (code) => tab.page.evaluate(code);
    tab.click = (name) => tab.call('click_ax', { ref_id: tab.ref(name) });
    tab.set = (name, text, more) => tab.call('set_field', { ref_id: tab.ref(name), text, ...more });
    tab.press = (key) => tab.call('press_keys', { key });
    return tab;
  };
  t.load = async (html, options) => {
    const tab = await t.open(t.page(html, options));
    await tab.look();
    return tab;
  };
  return t;
}

const bundles = new Map();

/** Serves one of `widgets/`, bundled with its real libraries, and returns the markup that loads it. */
export async function widget(site, name) {
  if (!bundles.has(name)) {
    const { build } = await import('esbuild');
    const { outputFiles } = await build({
      entryPoints: [path.join(import.meta.dirname, 'widgets', `${name}.js`)],
      bundle: true,
      write: false,
      define: { 'process.env.NODE_ENV': '"production"' },
      conditions: ['production'],
    });
    bundles.set(name, outputFiles[0].text);
  }
  const type = { 'content-type': 'text/javascript; charset=utf-8' };
  site.route(`/${name}.js`, (_, response) => response.writeHead(200, type).end(bundles.get(name)));
  return `<div id="root"></div><script src="/${name}.js"></script>`;
}
