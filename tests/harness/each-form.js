import { describe, test } from 'node:test';
import { inBrowsers, repeat } from './index.js';

/**
 * Runs `suite` in each browser with each form of the content module that the browser uses. It gets `t`, as from
 * `inBrowsers`; `serve(html, options)`; and `on(title, html, run)`, a test with a tab of its own, in which `html` may
 * be a function and `tab.view(args)` shows the page. Every prompt is answered yes unless the test says otherwise.
 */
export function inEachForm(suite, options) {
  inBrowsers((t) => {
    for (const strict of t.name === 'chrome' ? [false, true] : [true]) {
      const serve = (html, more) => t.site.page(html, { strict, ...more });
      const on = (title, html, run) =>
        test(title, async () => {
          await t.ext.answerWith({ kind: 'once' });
          const tab = await t.open(serve(typeof html === 'function' ? html() : html));
          tab.view = (args) => tab.call('get_accessibility_tree', args);
          await run(tab).finally(tab.close);
        });
      // On an ordinary page Chrome runs the WebAssembly form, as Firefox always does.
      describe(strict ? 'under a strict policy' : 'on an ordinary page', repeat(!strict), () => suite({ t, serve, on }));
    }
  }, options);
}
