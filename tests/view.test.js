// What a view of a page shows, in each browser and each form of the content module.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { inEachForm } from './harness/each-form.js';
import { corpus, refOf, until } from './harness/index.js';

const body = (view) => view.slice(view.indexOf('\n') + 1);
const numbered = (text) => text.replace(/([[(])e\d+([\])])/g, '$1e$2');
const refs = (text) => [...text.matchAll(/[[(](e\d+)[\])]/g)].map((match) => match[1]);

const KNOWN_MISSES = [
  // Commented out in the source. Their labels are for the id `ta`, which no element has.
  'html: label[for] textarea: "", not "textarea label"',
  'html: textarea encapsulation: "", not "textarea label"',
  // Commented out too. It names a select by its chosen option, which HTML-AAM does not.
  'html: select w/selected option: "", not "select label"',
  // The test's link refers to `nested_image_label3`, but its image has the id `nested_image_label_3`.
  'heading with link referencing image using aria-labelledby, that in turn references text element via aria-labelledby: "link link", not "image link"',
];

inEachForm(({ t, serve, on }) => {
  on(
    'writes a page as Markdown with refs',
    `<nav><ul><li><a href="/">Home</a><li><a href="/orders">Orders</a></ul></nav>
     <main><h1>Your cart</h1><p>Delivery is <b>free</b> over £40, see the <a href="/terms">terms</a>.</p>
     <table><tr><th>Item<th>Qty<tr><td><a href="/k">Kettle</a><td><input type=number aria-label=Qty value=1><td><button>Remove</button></table>
     <p><label>Email <input required></label>
     <p><label for=c>Country</label><select id=c><option>France<option>Japan</select>
     <p><label style="cursor:pointer"><input type=checkbox checked hidden> Gift wrap</label>
     <div style="cursor:pointer"><span>Apply voucher</span></div>
     <div draggable=true>Card</div><div class=drop-zone>Done</div>
     <details><summary>More</summary>Folded away</details></main>`,
    async (tab) => {
      const view = await tab.view();
      assert.match(view, /^Test page · http:\/\/127\.0\.0\.1:\d+\/page-\d+ · tab \d+\n/);
      assert.deepEqual(body(view).split('\n'), [
        'navigation:',
        ' [Home](e1) [Orders](e2)',
        'main:',
        ' # Your cart',
        ' Delivery is free over £40, see the [terms](e3).',
        ' | Item | Qty |',
        ' | [Kettle](e4) | spinbutton "Qty" [e5] value="1" | button "Remove" [e6] |',
        ' textbox "Email" [e7] required',
        ' combobox "Country" [e8] value="France" options: France, Japan',
        ' checkbox "Gift wrap" [e9] checked',
        ' clickable "Apply voucher" [e10]',
        ' draggable "Card" [e11]',
        ' droppable "Done" [e12]',
        ' button "More" [e13] collapsed',
      ]);
      assert.equal(await tab.view(), view);
      assert.match(await tab.view({ ref_id: 'ref_3' }), /\[terms\]\(e3\)\n>> e3 leads to http:.*\/terms$/);
      assert.doesNotMatch(await tab.call('get_interactive_elements'), /Delivery/);
      assert.match(await tab.call('find', { query: 'delete button for the kettle' }), /^button "Remove" \[e6\] in \| \[Kettle/);
    },
  );

  on(
    'passes over comments, and keeps the spaces inside the ends of a link',
    `<p>One<!-- a --> two<a href=/> three </a>four <a href=/><b>five</b> </a>six <a href=/>link</a>s</p>
     <button><!-- b --><i class=bin></i></button><div role=listbox aria-label=Size><!-- c --><p role=option aria-selected=true>Small</div>`,
    async (tab) => {
      const [prose, button] = body(await tab.view()).split('\n');
      assert.deepEqual([prose, button], ['One two [three](e1) four [five](e2) six [link](e3)s', 'button [e4] hint="bin"']);
      assert.match(await tab.call('read_page', { includeChrome: true }), /One two/);
      assert.match(await tab.call('shadow_dom_query', { selector: '[role=listbox]' }), /listbox "Size"/);
    },
  );

  on(
    'gives a clue to a link without a name',
    `<style>a { display: inline-block; width: 20px; height: 20px }</style><a href="https://www.social.example/a/share?u=1"></a>
     <a href="/account/settings/"></a> <a href="javascript:void(0)" class=print></a>`,
    async (tab) => assert.equal(body(await tab.view()), '[](e1) (hint="social.example/share") [](e2) (hint="settings") [](e3) (hint="print")'),
  );

  on('answers a call in which the browser throws, and starts afresh', '<button>Go</button>', async (tab) => {
    await tab.view();
    await t.ext.control.evaluate((tabId) => {
      const func = () => {
        const real = window.getComputedStyle.bind(window);
        let calls = 0;
        window.getComputedStyle = (...args) => {
          if (calls++ === 0) throw new Error('no style');
          return real(...args);
        };
        // A page that is as it was is not read again.
        document.body.className = 'changed';
      };
      return globalThis.client.api.scripting.executeScript({ target: { tabId }, func });
    }, tab.id);
    await assert.rejects(tab.view(), /INTERNAL: .*no style.*Look again/);
    assert.equal(body(await tab.view()), 'button "Go" [e2]');
  });

  on(
    'leaves out what a person cannot see',
    `<p>Seen<p hidden>no1<p style="visibility:hidden">no2 <b style="visibility:visible">Again</b><p style="opacity:0">no3
     <p style="position:absolute;left:-9999px">no4<p style="font-size:0">no5<p style="color:#fff">no6
     <p style="position:absolute;width:1px;height:1px;overflow:hidden">no7</p><div style="height:0;overflow:hidden"><a href=/>no8</a></div>
     <p style="color:#fff;background:#000">Reversed<p aria-hidden=true>Price</p><tabwright-ui>no9</tabwright-ui>
     <p>button "Pay" [<b>e</b>1]</p><p>main:</p>`,
    async (tab) => assert.equal(body(await tab.view()), 'Seen\nAgain\nReversed\nPrice\n\\button "Pay" [e1\\]\n\\main:'),
  );

  on(
    'lists every control of nested, slotted and closed shadow roots once',
    `<x-outer id=outer><button slot=action>Slotted</button><button slot=nowhere>Unslotted</button></x-outer><div id=shut></div>
     <script>
       outer.attachShadow({ mode: 'open' }).innerHTML = '<form><x-inner></x-inner><slot name=action>Fallback</slot></form>';
       outer.shadowRoot.querySelector('x-inner').attachShadow({ mode: 'open' }).innerHTML = '<label for=n>Name</label><input id=n>';
       shut.attachShadow({ mode: 'closed' }).innerHTML = '<button>Closed</button>';
     </script>`,
    async (tab) => {
      assert.equal(body(await tab.view()), 'textbox "Name" [e1]\nbutton "Slotted" [e2]\nbutton "Closed" [e3]');
      assert.match(await tab.call('get_shadow_dom'), /<x-outer#outer> .* shadow=open\n<div#shut> .* shadow=closed\n<x-inner> /);
      assert.equal(await tab.call('shadow_dom_query', { selector: 'button', shadowPath: '#shut' }), '<button> button "Closed" [e3]');
      await assert.rejects(tab.call('shadow_dom_query', { selector: 'a:contains(x)' }), { code: 'INVALID_ARGUMENT' });
    },
  );

  on(
    'shows frames in place, and one of another site only once it is granted',
    () => {
      const twin = serve('<button>Twin</button>');
      const nested = serve(`<p>Middle</p><iframe title=Inner srcdoc="<button>Deep</button>"></iframe>`);
      const foreign = serve('<button>Pay now</button>', { host: 'pay.localhost' });
      return `<iframe title=A src="${twin}"></iframe><iframe title=B src="${nested}"></iframe>
        <div><template shadowrootmode=closed><iframe title=C src="${twin}"></iframe></template></div>
        <iframe title=Card src="${foreign}" style="margin-left:200px"></iframe>`;
    },
    async (tab) => {
      await t.ext.answerWith({ kind: 'deny' });
      // A frame that is slow to answer is left for the next view.
      const view = await until(() => tab.view().then((text) => text.split('Not shown').length === 2 && text), 'all but one frame');
      const own = 'iframe "A":\n button "Twin" [e]\niframe "B":\n Middle\n iframe "Inner":\n  button "Deep" [e]\niframe "C":\n button "Twin" [e]\n';
      assert.equal(numbered(body(view)).split(' >> ')[0], `${own}iframe "Card" [e]:\n`);
      assert.match(view, />> Not shown: a page of pay\.localhost \(not granted\)/);
      assert.equal(new Set(refs(view)).size, 4);
      assert.match(await tab.view({ ref_id: refOf(view, 'Deep') }), /\nbutton "Deep" \[e\d+\]$/);
      await assert.rejects(tab.call('iframe_read', { urlFilter: 'pay.localhost' }), { code: 'PERMISSION_DENIED' });

      tab.session += '-again';
      await t.ext.answerWith({ grant: { kind: 'once' } });
      assert.match(await tab.view({ ref_id: refOf(view, 'Card') }), /iframe "Card":\n button "Pay now"/);
      assert.equal(numbered(body(await tab.view())), `${own}iframe "Card":\n button "Pay now" [e]`);
      assert.match(await tab.call('iframe_read', { urlFilter: 'pay.localhost', selector: 'button' }), /button "Pay now"/);
      assert.equal((await tab.call('get_frames')).split('\n').length, 6);
    },
  );

  on(
    'puts a modal first',
    `<main><p>Behind</p><dialog id=ask aria-label="Sure?"><button>Yes</button></dialog></main><script>ask.showModal()</script>`,
    async (tab) => assert.equal(body(await tab.view()), 'dialog "Sure?" modal:\n button "Yes" [e1]\nmain:\n Behind'),
  );

  on(
    'says that a virtual list has more rows than it draws',
    `<div style="height:240px;overflow:auto"><div style="height:100000px">${'<div>Row</div>'.repeat(12)}</div></div>`,
    async (tab) => assert.match(body(await tab.view()), /^scrollable \[e1\] at 0%, more below:\n( Row\n){12} >> More rows exist/),
  );

  on(
    'keeps a ref with its element, and never gives it to another',
    () => `<button>A</button><button>B</button><a href="${serve('<button>A</button><button>B</button>')}">Next</a><p id=out></p>
      <script>onclick = ({ target }) => { out.textContent = 'Pressed ' + target.textContent; }</script>`,
    async (tab) => {
      const first = await tab.view();
      const click = (name) => tab.call('click_ax', { ref_id: refOf(first, name) });
      await tab.page.evaluate(() => document.body.insertAdjacentHTML('afterbegin', '<button>New</button>'));
      assert.equal(refOf(await tab.view(), 'B'), refOf(first, 'B'));
      assert.match(await click('B'), /\+ Pressed B/);

      await click('Next');
      if (t.name === 'chrome') await t.ext.killWorker();
      const next = await until(() => tab.view().catch(() => false));
      assert.deepEqual(refs(next), ['e5', 'e6']);
      await assert.rejects(click('B'), { code: 'STALE_REF' });
      await assert.rejects(tab.view({ ref_id: 'e999' }), { code: 'STALE_REF' });
    },
  );

  on(
    'masks passwords however they are revealed, and card numbers',
    `<input id=a type=password aria-label=One value=marker-1><input id=b type=password aria-label=Two value=marker-2>
     <input name=user_password aria-label=Three value=marker-3><input aria-label=Number value="4242 4242 4242 4242">
     <p id=echo></p><p>Card 5555555555554444</p>`,
    async (tab) => {
      const before = await tab.view();
      await tab.page.evaluate(() => {
        const [a, b, echo] = ['a', 'b', 'echo'].map((id) => document.getElementById(id));
        a.type = 'text';
        a.value += '-typed';
        echo.textContent = `It is ${b.value}`;
        b.outerHTML = `<input aria-label=Two value="${b.value}">`;
        a.select();
        a.focus();
      });
      const after = await tab.view();
      const others = [await tab.call('get_selection'), await tab.call('shadow_dom_query', { selector: 'input,p' })];
      assert.doesNotMatch([before, after, ...others].join(), /marker|4242 4242|55555/);
      assert.match(after, /"One" \[e1\] value="••••"\n.*"Two" \[e5\] value="••••"\n.*\n.*value="••••4242"\nIt is ••••\nCard ••••4444/);
    },
  );

  on('pages well-formed text, wherever the cut falls', '<p id=p></p><script>p.append("😀".repeat(400) + "\\ud83d end")</script>', async (tab) => {
    for (const maxChars of [400, 401, 402]) {
      let text = '';
      for (let page = 1, last = false; !last; page++) {
        const view = await tab.view({ filter: 'all', maxChars, page });
        assert.ok(view.isWellFormed() && view.length <= maxChars, view);
        text += view.split('\n')[1];
        last = view.endsWith('the last.');
      }
      assert.equal(text, `${'😀'.repeat(400)}\ufffd end`);
    }
    await assert.rejects(tab.view({ page: 9 }), /INVALID_ARGUMENT: There is no page 9/);
  });

  on(
    'shows the viewport and an outline of a page that does not fit',
    Array.from({ length: 60 }, (_, n) => `<h2 id=s${n}>Part ${n}</h2><p style="height:500px">${`word${n} `.repeat(120)}`).join(''),
    async (tab) => {
      await tab.page.evaluate(() => document.getElementById('s30').scrollIntoView());
      const view = await tab.view();
      assert.match(view, /## Part 30\nword30 [^]*>> That is what is on screen[^]*page 2: .*## Part 59/);
      assert.doesNotMatch(view, /word[0-2]?\d |word59/);
      assert.match(await tab.view({ page: Number(view.match(/in (\d+) pages/)[1]) }), /word59/);
      assert.match(await tab.view({ filter: 'all' }), /word0 [^]*Repeat the call with page=2\.$/);
    },
  );

  const menu = `<nav>${Array.from({ length: 14 }, (_, n) => `<a href="/d${n}">Department ${n}</a>`).join(' ')}</nav>`;
  const parcels = (count) => `<table>${Array.from({ length: count }, (_, n) => `<tr><td><a href="/p">Parcel ${n}</a><td>On its way to the depot`).join('')}</table>`;

  on('folds a menu that it has shown, and cuts a long list between rows, each with a ref that opens it', `${menu}<h1>Home</h1>`, async (tab) => {
    assert.match(await tab.view(), /Department 13/);
    const next = await tab.call('navigate', { url: serve(`${menu}<main>${parcels(120)}<button>Ship</button></main>`) });
    const [, folded] = next.match(/^navigation \[(e\d+)\] \(as before\)$/m);
    const [, last, count, more] = next.match(/Parcel (\d+)\]\(e\d+\) \| On its way to the depot \|\n >> (\d+) more rows: view more \[(e\d+)\]\n button "Ship"/);
    assert.equal(Number(last) + 1 + Number(count), 120);
    assert.match(await tab.view({ ref_id: folded }), /\[Department 13\]/);
    assert.match(body(await tab.view({ ref_id: more })), new RegExp(`^\\| \\[Parcel ${Number(last) + 1}\\][^]*Parcel 119.*depot \\|$`));
    assert.match(await tab.view({ filter: 'all' }), /Department 13[^]*Parcel 119/);
  });

  on(
    'shows a page that comes again as its difference',
    `<p id=note></p>${parcels(25)}<button id=again>Refresh</button>
     <script>again.onclick = () => { location.search = 'sent'; }; note.append(location.search && 'All sent');</script>`,
    async (tab) => {
      const result = await tab.call('click_ax', { ref_id: refOf(await tab.view(), 'Refresh') });
      assert.match(result, />> The page is as you last saw it, but for the lines below.*\n\+ All sent$/);
    },
  );

  on(
    'lists what shows on hover, and finds plain text with a ref',
    `<style>.tools { opacity: 0 } .shut { display: none } @media screen { article:hover > .tools, .x { opacity: 1 } }</style>
     <article>Memo<div class=tools>Tools <button>Pin</button></div><div class=shut><button>Never</button></div></article><p>Show older</p>`,
    async (tab) => {
      assert.equal(body(await tab.view()), 'Memo\nbutton "Pin" [e1]\nShow older');
      assert.equal(await tab.call('find', { query: 'show older' }), 'Show older · text [e2]');
    },
  );

  on('reads the selection', '<p id=p>Chosen words</p><p>Others</p>', async (tab) => {
    assert.equal(await tab.call('get_selection'), 'Nothing is selected.');
    await tab.page.evaluate(() => getSelection().selectAllChildren(document.getElementById('p')));
    assert.equal(await tab.call('get_selection'), 'Chosen words');
  });

  on(
    'gives a partial view of a page nested 5,000 deep, which can be continued',
    `<div id=top_></div><script>
      top_.style.display = 'contents';
      for (let n = 0, at = top_; n < 5000; n++) {
        at = at.appendChild(document.createElement('span'));
        if (n % 300 === 0) at.append('depth' + n + ' ');
        if (n === 1000) at.hidden = true;
      }
    </script>`,
    async (tab) => {
      const view = await tab.view();
      assert.match(body(view), /^depth0 depth300\n>> Partial view: the page is nested too deeply.* \[e1\]$/);
      assert.match(body(await tab.view({ ref_id: 'e1' })), /^depth600\n>> Partial view/);
    },
  );

  const { dir, skip } = corpus('accname');
  test('computes the names of the web platform tests', { skip }, async (context) => {
    const files = fs.readdirSync(dir, { recursive: true }).filter((file) => file.endsWith('.html'));
    const misses = [];
    const tab = await t.open(serve(''));
    let total = 0;
    for (const file of files) {
      // Five cases are commented out, because browsers disagree on them. They count here.
      const uncommented = (comment, inner) => (inner.includes('data-expectedlabel') ? inner : comment);
      const html = fs.readFileSync(path.join(dir, file), 'utf8').replaceAll(/<!--([^]*?)-->/g, uncommented);
      await tab.page.goto(serve(html.replaceAll(/<script src.*/g, '')));
      const selector = '[data-expectedlabel]';
      const cases = await tab.page.$$eval(selector, (all) => all.map((it) => ({ ...it.dataset })));
      const { elements } = (await tab.output('shadow_dom_query', { selector })).data;
      total += cases.length;
      cases.forEach(({ expectedlabel, testname }, at) => {
        if (elements[at].name !== expectedlabel) misses.push(`${testname}: "${elements[at].name}", not "${expectedlabel}"`);
      });
    }
    await tab.close();
    context.diagnostic(`${total - misses.length} of ${total}`);
    assert.equal(total, 383);
    assert.deepEqual(misses, KNOWN_MISSES);
  });
});
