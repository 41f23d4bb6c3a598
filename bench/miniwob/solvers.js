// One scripted solver for each task. A solver knows the task's wording and layout, as a person who has seen it once
// would, and learns everything about the episode from tool results. None uses a selector or runs script.

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const NUMBERS = ['zero', 'one', 'two', 'three', 'four'];

const hinted = (hint) => (control) => new RegExp(`\\[${control.ref}\\][^[]* hint="[^"]*\\b${hint}\\b`).test(control.line);
const after = (text, pattern) => text.slice(text.search(pattern));

/** Works a jQuery UI date picker, which opens from a read-only field. */
async function pickDate(agent, field, date) {
  const [month, day, year] = date.split('/').map(Number);
  await agent.click(field);
  for (;;) {
    await agent.look();
    const [shownMonth, shownYear] = agent.read(new RegExp(`(${MONTHS.join('|')})\\s(\\d{4})`));
    const ahead = (year - shownYear) * 12 + month - 1 - MONTHS.indexOf(shownMonth);
    if (ahead === 0) return agent.click(String(day));
    const arrow = ahead > 0 ? 'Next' : 'Prev';
    await agent.click(({ name }) => name.startsWith(arrow));
  }
}

/** Types into a field and clicks the first suggestion that passes `fits`. */
async function pickSuggestion(agent, field, text, fits) {
  const typed = await agent.set(field, text);
  await agent.click(agent.one((control) => control.role !== 'textbox' && fits(control.name), typed));
}

/** Clicks text that has no ref. If it stands twice, as in the task's own wording, the error lists both: this takes the last. */
function clickText(agent, text) {
  return agent.call('click', { text, textMatch: 'exact' }).catch((error) => agent.click(agent.all(text, error.message).at(-1) ?? text));
}

/** Opens each of `sections` in turn, until the link that the task names is on show. */
async function findLink(agent, sections) {
  const [name] = agent.read(/the link "(.*)"\./);
  const isLink = (control) => control.role === 'clickable' && control.name === name;
  let shown = agent.view;
  for (const section of sections) {
    if (agent.all(isLink, shown).length) break;
    shown = await agent.click(section);
  }
  await agent.click(agent.one(isLink, shown));
}

export const SOLVERS = {
  async 'book-flight'(agent) {
    const [goal, from, to, date] = agent.read(/Book the (\w+) one-way flight from: (.*) to: (.*) on ([\d/]+)/);
    for (const [field, place] of [['From:', from], ['To:', to]]) {
      await pickSuggestion(agent, field, place, (name) => name.startsWith(place) || name.includes(`(${place})`));
    }
    await pickDate(agent, hinted('datepicker'), date);
    await agent.click('Search');
    const flights = [...(await agent.look()).matchAll(/(\d+)h (\d+)m[^]*?"Book flight for \$(\d+)" \[(e\d+)\]/g)];
    const cost = ([, hours, minutes, price]) => (goal === 'cheapest' ? Number(price) : hours * 60 + Number(minutes));
    await agent.click({ ref: flights.sort((a, b) => cost(a) - cost(b))[0][4] });
  },

  async 'choose-date'(agent) {
    await pickDate(agent, 'textbox', agent.read(/Select ([\d/]+) as/)[0]);
    await agent.click('Submit');
  },

  async 'choose-list'(agent) {
    await agent.set('combobox', agent.read(/Select (.*) from the list/)[0]);
    await agent.click('Submit');
  },

  async 'click-checkboxes'(agent) {
    const [names] = agent.read(/Select (.*) and click Submit/);
    for (const name of names === 'nothing' ? [] : names.split(', ')) await agent.set(name, 'true');
    await agent.click('Submit');
  },

  'click-collapsible-2': (agent) => findLink(agent, agent.all('tab')),

  async 'click-dialog-2'(agent) {
    const [name] = agent.read(/labeled "(.*)"/);
    await agent.click(name === 'x' ? 'Close' : name);
  },

  'click-link': (agent) => findLink(agent, []),

  async 'click-menu'(agent) {
    const path = agent.read(/^Select (.*)$/m)[0].split('>');
    let shown = agent.view;
    const item = (wanted) => agent.one(({ name }) => name.split(' ')[0] === wanted, shown);
    for (const name of path.slice(0, -1)) shown = await agent.call('hover', { ref_id: item(name).ref });
    await agent.click(item(path.at(-1)));
  },

  async 'click-scroll-list'(agent) {
    await agent.set('listbox', agent.read(/Select (.*) from the scroll list/)[0]);
    await agent.click('Submit');
  },

  'click-tab-2': (agent) => findLink(agent, agent.all('link')),

  async 'copy-paste'(agent) {
    const [source, answer] = [true, false].map((filled) => agent.one(({ role, line }) => role === 'textbox' && line.includes('value=') === filled));
    await agent.click(source);
    await agent.call('press_keys', { key: 'Control+a Control+c' });
    await agent.click(answer);
    await agent.call('press_keys', { key: 'Control+v' });
    await agent.click('Submit');
  },

  async 'drag-items'(agent) {
    const [name, where] = agent.read(/^Drag (\S+) (.*)$/m);
    const items = agent.all('draggable');
    const from = items.findIndex((item) => item.name === name);
    const [, way, distance] = where.match(/(up|down) by (\w+)/) ?? [];
    const places = { top: 0, bottom: items.length - 1 };
    const to = way
      ? from + NUMBERS.indexOf(distance) * (way === 'up' ? -1 : 1)
      : (places[where.match(/top|bottom/)] ?? where.match(/\d/) - 1);
    await agent.call('drag_drop', { fromRefId: items[from].ref, toRefId: items[to].ref });
  },

  async 'email-inbox'(agent) {
    const [sender, task] = agent.read(/Find the email by (\S+) and (.*)/);
    const row = after(agent.view, new RegExp(`clickable \\[e\\d+\\]:\\s*${sender}\\b`));
    const icon = task.match(/click the (\w+) icon/)?.[1];
    if (icon) return agent.click(agent.one(hinted(icon), row));
    await agent.click(agent.one('clickable', row));
    const reply = task.match(/with the text "(.*)"/)?.[1];
    await agent.call('click', { text: reply ? 'Reply' : 'Forward' });
    await agent.look();
    await agent.set('textbox', reply ?? task.match(/email to (.*)\./)[1]);
    await agent.click(hinted('send'));
  },

  async 'enter-date'(agent) {
    const [month, day, year] = agent.read(/Enter (\d+)\/(\d+)\/(\d+)/);
    await agent.set('textbox', `${year}-${month}-${day}`);
    await agent.click('Submit');
  },

  async 'login-user-popup'(agent) {
    const values = agent.read(/username "(.*)" and the password "(.*)" into/);
    const [fields, login] = [agent.all('textbox'), agent.one('OK')];
    for (const [index, field] of fields.entries()) {
      const result = await agent.set(field, values[index]).catch((error) => error.message);
      const [cancel] = agent.all('Cancel', result);
      if (!cancel) continue;
      await agent.click(cancel);
      await agent.set(field, values[index]);
    }
    await agent.click(login);
  },

  async 'navigate-tree'(agent) {
    const [name] = agent.read(/named "(.*)"/);
    const isClosed = hinted('expandable-hitarea');
    while (!new RegExp(`\\b${name}\\b`).test(after(agent.view, /\n(- )?clickable/))) {
      await agent.click(isClosed);
      await agent.look();
    }
    await clickText(agent, name);
  },

  async 'read-table'(agent) {
    const [key] = agent.read(/value of (.*) into/);
    await agent.set('textbox', agent.read(new RegExp(`\\| ${key} \\| (.*?) \\|`))[0]);
    await agent.click('Submit');
  },

  async 'search-engine'(agent) {
    const [words, place] = agent.read(/enter "(.*)" and press.* the (\d+)\w\w search/);
    await agent.set('textbox', words);
    await agent.click('Search');
    const results = () => agent.all((control) => control.role === 'link' && /^\p{L}/u.test(control.name));
    await agent.look();
    const perPage = results().length;
    if (place > perPage) {
      await agent.click(String(Math.ceil(place / perPage)));
      await agent.look();
    }
    await agent.click(results()[(place - 1) % perPage]);
  },

  async 'social-media'(agent) {
    const [user, action] = agent.read(/For the user (\S+), click on the "(.*)" button/);
    const post = after(agent.view, new RegExp(`${user} \\d+h`));
    if (['Reply', 'Retweet', 'Like'].includes(action)) return agent.click(agent.one(hinted(action.toLowerCase()), post));
    const menu = await agent.click(agent.one(hinted('more'), post));
    await clickText(agent, menu.match(new RegExp(`^\\+ +(${action}.*)$`, 'm'))[1]);
  },

  async 'use-autocomplete'(agent) {
    const [start, end = ''] = agent.read(/starts with "(.*?)"(?: and ends with "(.*?)")?/);
    await pickSuggestion(agent, 'textbox', start, (name) => name.startsWith(start) && name.endsWith(end));
    await agent.click('Submit');
  },

  async 'use-slider'(agent) {
    const wanted = Number(agent.read(/Select (-?\d+) with/)[0]);
    await agent.click(hinted('slider'));
    await agent.look();
    const distance = wanted - agent.read(/^(-?\d+)$/m)[0];
    if (distance) await agent.call('press_keys', { key: distance > 0 ? 'ArrowRight' : 'ArrowLeft', repeat: Math.abs(distance) });
    await agent.click('Submit');
  },
};
