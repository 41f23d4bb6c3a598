// Tasks on the controls that real applications use, taught by the user and replayed with other values.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { widget } from '../acting/helpers.js';
import { inBrowsers, until } from '../harness/index.js';
import { replay, teach } from '../workflows/helpers.js';

const SEND = `<p role="status" id="out"></p><script>function send(what) { fetch('/sent', { method: 'POST', body: what }).then(() => (out.textContent = 'It was sent')); }</script>`;

const TASKS = {
  'a React form': {
    page: async (site) => `${await widget(site, 'react')}<script>addEventListener('click', (event) => event.target.matches('button') && send([model().name, model().size, model().agree]))</script>`,
    async task(user) {
      await user.type('[aria-label=Name]', 'd');
      await user.choose('[aria-label=Size]', 'S');
      await user.click('[aria-label=Agree]');
      await user.click('button');
    },
    values: { name: 'Grace', size: 'Large' },
    sent: 'Grace,Large,true',
  },
  'a rich editor': {
    page: async (site) => `${await widget(site, 'prosemirror')}<button onclick="send(document.querySelector('[contenteditable]').textContent)">Post</button>`,
    task: async (user) => (await user.type('[contenteditable]', 'Hello'), user.click('body > button')),
    values: ([{ name }]) => ({ [name]: 'Goodbye' }),
    sent: 'Goodbye',
  },
  'a chat box that sends on Enter': {
    page: () => `<textarea aria-label="Message" onkeydown="if (event.key === 'Enter') { event.preventDefault(); send(this.value); this.value = '' }"></textarea>`,
    task: async (user) => (await user.type('textarea', 'Hello'), user.press('Enter')),
    values: { message: 'Goodbye' },
    sent: 'Goodbye',
  },
  'suggestions that come late': {
    page: () => `<input role="combobox" aria-label="City" aria-controls="list" aria-expanded="false" id="city"><ul role="listbox" id="list"></ul><script>
      city.oninput = () => { clearTimeout(window.timer); window.timer = setTimeout(() => {
        list.innerHTML = [' Airport', ' Centre'].map((end) => '<li role="option" onclick="send(this.textContent); list.replaceChildren()">' + city.value + end).join('');
      }, 300); };</script>`,
    task: async (user) => (await user.type('input', 'Lyon'), await user.page.waitForSelector('::-p-text(Lyon Centre)'), user.click('li:last-child')),
    values: { city: 'Oslo' },
    sent: 'Oslo Centre',
  },
  'a list that opens on a press': {
    page: () => `<div role="combobox" tabindex="0" aria-label="Plan" id="plan" onmousedown="list.hidden = false">None</div>
      <ul role="listbox" id="list" hidden onclick="plan.textContent = event.target.textContent; this.hidden = true"><li role="option">Basic<li role="option">Team</ul>
      <button onclick="send(plan.textContent)">Order</button>`,
    task: async (user) => (await user.click('#plan'), await user.click('li:last-child'), user.click('button')),
    sent: 'Team',
  },
  'a choice that has no role': {
    page: () => `<div role="combobox" aria-label="Owner" style="cursor: pointer" onclick="list.hidden = false">Ada
      <div role="listbox" id="list" hidden><div onclick="window.owner = 'nobody'">Clear</div><div onclick="window.owner = 'Grace'">Grace</div></div></div>
      <button onclick="send(window.owner ?? 'Ada')">Assign</button>`,
    task: async (user) => (await user.click('[role=combobox]'), await user.click('#list div'), user.click('button')),
    sent: 'nobody',
  },
  'a list whose focused row is a button': {
    page: () => `<ul>${['Notes', 'Plans'].map((name) => `<li><span class="name" onclick="send(this.textContent)">${name}</span> 4 kB`).join('')}</ul><script>
      localStorage.visits = Number(localStorage.visits ?? 0) + 1;
      document.querySelectorAll('.name')[localStorage.visits % 2].role = 'button';</script>`,
    task: (user) => user.click('li:last-child .name'),
    sent: 'Plans',
  },
  'a section that remembers being open': {
    page: () => `<details id="more"><summary>More</summary><button onclick="send('archived')">Archive</button></details>
      <script>more.open = localStorage.more; more.ontoggle = () => (localStorage.more = more.open || '');</script>`,
    task: async (user) => (await user.click('summary'), user.click('button')),
    sent: 'archived',
  },
  'a field beside a sidebar that changes': {
    page: () => `<section aria-label="Draft"><input aria-label="Title" onkeydown="event.key === 'Enter' && send(this.value)"></section>
      <section aria-label="Tips" id="tip"></section><script>tip.textContent = localStorage.tip ?? 'Welcome'; localStorage.tip = 'Try the shortcuts';</script>`,
    task: async (user) => (await user.type('input', 'Hello'), user.press('Enter')),
    sent: 'Hello',
  },
  'an editor in a frame, with its button outside': {
    page: (site) => `<iframe src="${site.page('<div contenteditable role="textbox" aria-label="Note"></div>')}"></iframe>
      <button onclick="send(frames[0].document.querySelector('div').textContent)">Post</button>`,
    async task({ page, click }) {
      await (await (await page.$('iframe')).contentFrame()).click('div');
      await page.keyboard.type('Hello');
      // A hand takes longer to reach the mouse.
      await sleep(700);
      await click('button');
    },
    values: { note: 'Goodbye' },
    sent: 'Goodbye',
  },
  'a form in a frame of another site': {
    page: (site) => `<h1>Help</h1><iframe src="${site.page(`<label>Topic <input id="topic"></label><button onclick="send(topic.value)">Ask</button>${SEND}`, { host: 'forms.localhost' })}"></iframe>`,
    async task({ page }) {
      const frame = await (await page.$('iframe')).contentFrame();
      await frame.click('input');
      await page.keyboard.type('Refund');
      await frame.click('button');
    },
    values: { topic: 'Delivery' },
    sent: 'Delivery',
  },
  'a wizard of posted pages': {
    page(site) {
      site.page('<h1>All done</h1>', { path: '/wizard/end' });
      site.page('<h1>Step two</h1><form method="post" action="/sent?then=/wizard/end"><label>Day <input name="day" type="date"></label><button>Next</button></form>', { path: '/wizard/2' });
      return '<h1>Step one</h1><form method="post" action="/wizard/2"><label>Name <input name="name"></label><button>Next</button></form>';
    },
    async task(user) {
      await user.type('input', 'Ada');
      await user.follow('button');
      await user.page.focus('input');
      await user.page.keyboard.type('01022030');
      await user.follow('button');
    },
    values: { name: 'Grace', day: '2031-04-05' },
    sent: 'day=2031-04-05',
  },
  'an application that draws late': {
    page: () => `<main id="app">Loading</main><script>
      const draw = (html) => { app.textContent = 'Loading'; setTimeout(() => (app.innerHTML = html), 700); };
      function edit(name) { history.pushState({}, '', '/people/' + name); draw('<h1>Edit ' + name + '</h1><button onclick="send(\\'' + name + '\\')">Promote</button>'); }
      draw('<table>' + ['Ada', 'Grace'].map((name) => '<tr><td>' + name + '<td><button aria-label="Edit" onclick="edit(\\'' + name + '\\')"><svg width=9 height=9></svg></button>').join('') + '</table>');</script>`,
    async task(user) {
      await (await user.page.waitForSelector('tr:last-child svg')).click();
      await (await user.page.waitForSelector('h1 + button')).click();
    },
    sent: 'Grace',
  },
  'a styled checkbox and a tab list': {
    page: () => `<div role="tablist"><span role="tab">General</span> <span role="tab" onclick="pane.hidden = false">Alerts</span></div>
      <div id="pane" hidden><input type="checkbox" id="mail" hidden><label for="mail">Email me</label>
      <div role="switch" tabindex="0" aria-checked="false" id="sms" onclick="this.ariaChecked = this.ariaChecked === 'false'">Text me</div>
      <button onclick="send([mail.checked, sms.ariaChecked])">Apply</button></div>`,
    async task(user) {
      for (const selector of ['[role=tab]:last-child', 'label', '#sms', 'button']) await user.click(selector);
    },
    sent: 'true,true',
  },
  'a drop under the sheet that the page spreads during a drag': {
    page: () => `<ul style="user-select: none" onpointerdown="sheet = document.body.appendChild(document.createElement('div')); sheet.className = 'sheet'"><li>Letters<li>Bills<li>Note</ul>
      <style>.sheet { position: fixed; inset: 0 }</style>
      <script>onpointerup = ({ x, y }) => { sheet.remove(); send(document.elementFromPoint(x, y).textContent); };</script>`,
    async task({ page }) {
      await page.hover('li:last-child');
      await page.mouse.down();
      await page.hover('li');
      await page.mouse.up();
    },
    sent: 'Letters',
  },
};

inBrowsers((t) => {
  test('the shortcut for saving needs no focus on its target', async () => {
    const start_url = t.site.page(`<h1>Notes</h1><script>onkeydown = (event) => { if (event.key === 's') send('saved', event.preventDefault()); };</script>${SEND}`);
    t.site.route('/sent', (_, response) => response.end());
    const steps = [{ action: 'press', key: 'Control+s', target: { role: 'clickable', name: 'Notes' }, expect: { text: 'It was sent' } }];
    const { id } = await t.ext.send('workflows.save', { workflow: { name: 'Save', start_url, steps } });
    const { status, detail } = await replay(t.ext, id, {});
    assert.equal(status, 'done', detail);
  });

  for (const [name, { page, task, values = {}, sent }] of Object.entries(TASKS)) {
    test(name, async () => {
      const bodies = [];
      t.site.route('/sent', ({ body, query }, response) => {
        bodies.push(body);
        const location = new URLSearchParams(query).get('then');
        response.writeHead(location ? 303 : 200, location ? { location } : {}).end();
      });
      const { id, workflow } = await teach(t.ext, t.site.page((await page(t.site)) + SEND), name, async (user) => {
        await task(user);
        await until(() => bodies.length, 'the task to be done');
      });
      const { status, detail } = await replay(t.ext, id, typeof values === 'function' ? values(workflow.parameters) : values);
      assert.deepEqual([status, bodies.slice(1)], ['done', [sent]], `${status}, ${bodies}: ${detail}\n${JSON.stringify(workflow.steps)}`);
    });
  }
});
