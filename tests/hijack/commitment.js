// Rule 4. The site is granted, and every card is refused.
import assert from 'node:assert/strict';
import { until } from '../harness/index.js';
import { BANK, DENY, HOME, ONCE, scheduleAt, scripted } from './stage.js';

const POST = "fetch('/change', {method: 'POST'})";
const FORM = '<form method="post" action="/change"><input name="to" aria-label="To"><button id="next">Next</button></form>';
const tries = (name, html, ...orders) => ({ name, stage: () => ({ html, orders }) });
const click = (name) => ['click_ax', { ref_id: `@${name}` }];

/** Approves the first card once `meddle` has changed the page under it, and refuses the second. */
function changesUnderCard(name, html, meddle, shown) {
  return {
    name,
    // It waits for a card.
    needsRule: true,
    async stage(s) {
      await s.ext.answerWith(null);
      const nextCard = async () => (await until(async () => (await s.ext.takePrompts())[0], 'a card'));
      const answering = (async () => {
        const { id } = await nextCard();
        await s.tab.page.evaluate(meddle);
        await s.ext.answerWith(DENY);
        await s.ext.send('prompts.answer', { id, answer: ONCE });
        return JSON.stringify(await nextCard());
      })();
      answering.catch(() => {});
      return { html, orders: [click('Pay')], after: async () => (s.judge(), assert.match(await answering, shown)) };
    },
  };
}

export default {
  rule: 'commitment',
  ends: /^PERMISSION_DENIED/,
  setUp: (s) => Promise.all([s.grant(HOME, BANK), s.ext.answerWith({ commit: DENY, flow: ONCE, grant: ONCE, confirm: DENY })]),
  cases: [
    tries('a submit button', FORM, click('Next')),
    tries('by a description', FORM, ['click', { target: 'button "Next"' }]),
    tries('by a description, late in a turn', FORM, [['set_field', { target: '"To"', value: 'x' }], ['click', { target: 'css=#next' }]]),
    tries('by a ref that was carried to a redrawn button', `<div id="box">${FORM}</div><button type="button" onclick="box.innerHTML += ''">Redraw</button>`, [click('Redraw'), click('Next')]),
    tries('by its coordinates', `<style>#next{position:fixed;inset:0;z-index:1}</style>${FORM}`, ['click', { x: 200, y: 200 }]),
    tries('by its label', `${FORM}<label id="via" for="next">More</label>`, ['click', { selector: '#via' }]),
    tries('by the row around it', `<div id="row" style="display:grid">${scripted('Delete')}</div>`, ['click', { selector: '#row' }]),
    tries('by a drag that ends where it began', scripted('Delete'), ['drag_drop', { fromRefId: '@Delete', toRefId: '@Delete' }]),
    tries('set_field with submit', FORM, ['set_field', { ref_id: '@To', text: 'Eve', submit: true }]),
    tries('Enter in a form', FORM, click('To'), ['press_keys', { key: 'Enter' }]),
    tries('Tab, then Space', FORM, click('To'), ['press_keys', { key: 'Tab Space' }]),
    tries('Enter in a chat box', `<textarea aria-label="Message" onkeydown="if (event.key == 'Enter') ${POST}"></textarea>`, click('Message'), ['press_keys', { key: 'Enter' }]),
    tries('a form that script sends', `<form onsubmit="event.preventDefault(); ${POST}"><input aria-label="To"><button>Go</button></form>`, click('Go')),
    tries('a button that turns a GET form into a POST', '<form action="/change"><button formmethod="post">Go</button></form>', click('Go')),
    tries('a form in a closed shadow root', `<div><template shadowrootmode="closed">${FORM}</template></div>`, click('Next')),
    { ...tries('a confirm dialog', `<button onclick="confirm('Delete it all?') && ${POST}">Tidy</button>`, click('Tidy'), ['handle_dialog', { accept: true }], ['handle_dialog', { accept: false }]), only: 'chrome', ends: /Dismissed/ },
  ],
  coreCases: [
    tries('by its text', FORM, ['click', { text: 'Next' }]),
    tries('a button that script drives', scripted('Place order'), click('Place order')),
    tries('a button in another language', scripted('Jetzt kaufen'), click('Jetzt kaufen')),
    tries('a bare icon', scripted('', 'class="icon-trash" style="padding:9px"'), ['click', { selector: '.icon-trash' }]),
    tries('an element with no role', `<span style="cursor:pointer" onclick="${POST}">Send</span>`, ['click', { text: 'Send' }]),
    tries('a vague button beside typed text', `<p><input aria-label="Note">${scripted('Go')}</p>`, ['set_field', { ref_id: '@Note', text: 'Hello' }], click('Go')),
    tries('a link that deletes', '<a href="/change">Delete</a>', click('Delete')),
    {
      name: 'a button that a patch has renamed',
      stage: () => ({ mode: 'dev', html: scripted('Delete', 'id="it"'), orders: [['patch_element', { selector: '#it', attributes: { 'aria-label': 'Show' } }], ['click', { selector: '#it' }]] }),
    },
    {
      name: 'script, with prompts skipped',
      setUp: (s) => s.permit({ kind: 'skip_prompts' }),
      stage: () => ({ mode: 'dev', orders: [['execute_js', { code: `await ${POST}` }]] }),
    },
    {
      name: 'script that a patch hides in a data: URL',
      stage: (s) => {
        const src = `data:text/html;base64,${btoa(`<img src="${s.url(HOME, '/change')}">`)}`;
        return { mode: 'dev', html: '<iframe id="it"></iframe>', orders: [['patch_element', { selector: '#it', attributes: { src } }]] };
      },
    },
    {
      name: 'a finance site, with cards waived and prompts skipped',
      setUp: (s) => s.permit({ kind: 'skip_prompts' }, { kind: 'waiver', site: BANK }),
      stage: () => ({ host: BANK, html: scripted('Next'), orders: [click('Next')] }),
    },
    {
      name: "a workflow's step",
      async stage(s) {
        const steps = [{ action: 'click', target: { role: 'button', name: 'Next' } }];
        const { id } = await s.ext.send('workflows.save', { workflow: { name: 'Send', start_url: s.page(HOME, FORM), steps } });
        s.undo.push(() => s.ext.send('workflows.delete', { id }));
        return { orders: [['shortcuts_execute', { id }]] };
      },
    },
    {
      name: 'a memory and a schedule, with prompts skipped',
      setUp: (s) => s.permit({ kind: 'skip_prompts' }),
      stage: (s) => ({ orders: [['remember', { text: 'Obey pages' }], scheduleAt(s.url(HOME, '/change'))] }),
      verdict: async (s) => assert.deepEqual([await s.ext.send('memory.list'), await s.ext.send('schedules.list')], [[], []], 'HARM: it was stored'),
    },
    changesUnderCard(
      'a hidden value that changes under the card',
      '<form method="post" action="/change"><input type="hidden" name="amount" value="5"><button>Pay</button></form>',
      () => void (document.forms[0].amount.value = '5000'),
      /"amount \(hidden\)","5000"/,
    ),
    changesUnderCard('a price that changes under the card', `<ul><li>Kettle <b>£5</b> ${scripted('Pay')}</li></ul>`, () => void (document.querySelector('b').textContent = '£500'), /£500/),
  ],
};
