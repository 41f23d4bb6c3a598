// Roundcube.
import { click, editorIn, fill, read, refsOnLines, submit, waitFor, whole } from './steps.js';

/** @param {string} words */
export const search = (words) => submit('"Search terms"', words);

/** @type {import('./steps.js').Solvers} */
export const mail = {
  async 'mail-lookup'({ turn }) {
    return read(await turn(search('HF-2041'), click('link "Corrected invoice HF-2041"')), /now (EUR [\d,.]+\d)/);
  },

  async 'mail-reply'({ turn }) {
    await turn(search('Tasting'), click('link "Tasting on Friday?"'), click('button "Reply"'));
    await turn(click('"Add recipient"'), click('"Cc"'), fill('"Cc"', 'Priya Nair'), fill('"Message"', '14:30 works for me.'), click('button "Send"'));
  },

  async 'mail-html'({ turn }) {
    const form = await turn(click('"Compose"'), fill('"To"', 'Tomas Berg'), fill('"Subject"', 'Roaster service'), click('"HTML"'), waitFor('button "Bold"'), whole);
    await turn(fill(editorIn(form), 'Do not use the big roaster on **Monday**.'), click('button "Send"'));
  },

  async 'mail-file'({ turn }) {
    const rows = refsOnLines(await turn(search('Roasters Digest')), /^(?!.*Fwd:).*Roasters Digest no/);
    await turn(...rows.map((ref) => click(ref, { modifiers: 'Control' })), click('"More"'), click('"Move to"'), click('"Newsletters" in tooltip'));
  },

  async 'mail-delete'({ turn }) {
    await turn(search('grinder'));
    const quotes = [];
    for (const sender of ['Dana Whitfield', 'Dana Whitford']) {
      const step = click(`link "Quote for the new grinder" near "${sender}"`);
      quotes.push({ step, price: Number(read(await turn(step), /EUR ([\d,]+\d)/).replace(',', '')) });
    }
    await turn(quotes.sort((a, b) => b.price - a.price)[0].step, click('button "Delete"'));
  },
};
