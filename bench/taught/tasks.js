// How a person does the field's tasks. One without a `check` of its own is judged by the field's checker, by its name.
import http from 'node:http';

/**
 * @typedef {object} Task
 * @property {string} app
 * @property {string} start
 * @property {(person: import('./person.js').Person) => Promise<unknown>} teach
 * @property {[string, string]} [parameter] Words of a clicked row, and the name of the parameter that they become
 * @property {Record<string, string>} [other] Values for a second replay
 * @property {boolean} [readOnly]
 * @property {(origin: string, values: Record<string, string>, row: any) => Promise<string>} [check]
 */

const ISSUES = '/larkspur/storefront/issues';

/** @param {string} url @returns {Promise<any>} */
function api(url) {
  const { host, port, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    const request = http.get({ host: '127.0.0.1', port, path: pathname + search, headers: { host } }, async (response) => {
      resolve(JSON.parse(Buffer.concat(await response.toArray()).toString()));
    });
    request.on('error', reject);
  });
}

/** @param {unknown} found @param {unknown} expected */
function same(found, expected) {
  const [one, other] = [JSON.stringify(found), JSON.stringify(expected)];
  return one === other ? 'PASS' : `FAIL ${one.slice(0, 400)} is not ${other.slice(0, 400)}`;
}

/** @param {import('./person.js').Person} person @param {string} menu @param {string[]} items */
async function pickInSidebar(person, menu, ...items) {
  await person.click('.issue-sidebar-combo .fixed-text', { text: menu });
  for (const text of items) await person.click('.issue-sidebar-combo .menu .item', { text });
}

/** @param {import('./person.js').Person} person */
async function reportIssue(person) {
  await person.click('a.button', { text: 'New Issue' });
  await person.type('#issue_title', 'Gift card payment fails');
  await person.type('textarea[name=content]', 'Error GC-4417');
  await pickInSidebar(person, 'Labels', 'bug');
  await person.clickAway();
  await person.click('button', { text: 'Create Issue' });
}

/** @param {import('./person.js').Person} person @param {string} words */
async function searchMail(person, words) {
  await person.type('#mailsearchform', words);
  await person.enter();
}

/** @param {import('./person.js').Person} person @param {string} title */
async function searchProducts(person, title) {
  await person.type('#id_title', title);
  await person.enter();
}

/** @type {Record<string, Task>} */
export const TASKS = {
  'cross-report': { app: 'git', start: ISSUES, teach: reportIssue },
  'git-other-issue': {
    app: 'git',
    start: ISSUES,
    teach: reportIssue,
    other: { title: 'Receipts lack the VAT line', leave_a_comment: 'Seen twice', labels: 'docs' },
    async check(origin, { title = 'Gift card payment fails', labels = 'bug' }) {
      const [newest] = await api(`${origin}/api/v1/repos${ISSUES}?limit=1`);
      return same([newest.title, newest.labels.map((/** @type {any} */ label) => label.name)], [title, [labels]]);
    },
  },
  'git-triage': {
    app: 'git',
    start: `${ISSUES}?q=Search+is+slow+on+phones`,
    async teach(person) {
      await person.click('a.issue-title', { text: 'Search is slow on phones' });
      await pickInSidebar(person, 'Labels', 'urgent');
      await person.clickAway();
      await pickInSidebar(person, 'Milestone', 'Summer release');
      await pickInSidebar(person, 'Assignees', 'Clear assignees');
      await person.clickAway();
      await pickInSidebar(person, 'Assignees', 'pnayar');
      await person.clickAway();
    },
  },
  'git-board': {
    app: 'git',
    start: '/larkspur/storefront/projects/1',
    async teach(person) {
      const card = await person.hover('.issue-card-title', { text: 'Basket needs a dark theme' });
      await person.drag(card, await person.find('#board_2'));
    },
  },
  'git-stale': {
    app: 'git',
    start: ISSUES,
    async teach(person) {
      await person.click('.labels-list a', { text: 'stale' });
      await person.click('.issue-checkbox-all');
      await person.click('button.issue-action', { text: 'Close' });
    },
  },
  'git-delete': {
    app: 'git',
    start: '/larkspur/label-printer-2/settings',
    async teach(person) {
      await person.click('button[data-modal="#delete-repo-modal"]');
      await person.type('#delete-repo-modal input[name=repo_name]', 'label-printer-2');
      await person.click('#delete-repo-modal button.red');
    },
  },
  'git-collect': {
    app: 'git',
    start: ISSUES,
    readOnly: true,
    async teach(person) {
      await person.point('list', 'a.issue-title');
      await person.point('pager', '.pagination a', { text: 'Next' });
    },
    async check(origin, _, { collected = { rows: [] } }) {
      const open = await api(`${origin}/api/v1/repos${ISSUES}?state=open&type=issues&limit=50`);
      /** @type {((issue: any) => string)[]} */
      const fields = [
        (issue) => `#${issue.number}`,
        (issue) => issue.title,
        (issue) => issue.labels.map((/** @type {any} */ label) => label.name).sort().join(', '),
        (issue) => issue.milestone?.title ?? '',
        (issue) => issue.user.login,
      ];
      const columns = (collected.columns ?? []).map((/** @type {string} */ _name, /** @type {number} */ at) => JSON.stringify(collected.rows.map((/** @type {string[]} */ row) => row[at])));
      const missing = fields.filter((field) => !columns.includes(JSON.stringify(open.map(field))));
      return missing.length ? `FAIL no column equals ${missing}` : `PASS ${open.length} issues`;
    },
  },
  'blog-quick-edit': {
    app: 'blog',
    start: '/wp-admin/edit.php',
    async teach(person) {
      const row = ['Cupping notes: Burundi'];
      await person.hover('td.title', { row });
      await person.click('button.editinline', { row });
      await person.type('.inline-editor textarea.tax_input_post_tag', 'summer');
      await person.click('.inline-editor button.save');
    },
    parameter: ['Cupping notes: Burundi', 'post'],
    other: { post: 'Cupping notes: Sumatra', tags: 'winter' },
    async check(origin, { post = 'Cupping notes: Burundi', tags = 'summer' }) {
      const [tag] = await api(`${origin}/?rest_route=/wp/v2/tags&slug=${tags}`);
      const posts = tag ? await api(`${origin}/?rest_route=/wp/v2/posts&tags=${tag.id}`) : [];
      return same(posts.map((/** @type {any} */ { title }) => title.rendered), [post]);
    },
  },
  'blog-trash': {
    app: 'blog',
    start: '/wp-admin/edit.php',
    async teach(person) {
      const row = ['Holiday opening hours', '2024/12'];
      await person.type('#post-search-input', 'Holiday opening');
      await person.enter();
      await person.hover('td.title', { row });
      await person.click('a.submitdelete', { row });
    },
  },
  'blog-spam': {
    app: 'blog',
    start: '/wp-admin/edit-comments.php',
    async teach(person) {
      await person.type('#comment-search-input', 'promo@deals.example.org');
      await person.enter();
      await person.click('#cb-select-all-1');
      await person.choose('#bulk-action-selector-top', 'M');
      await person.click('#doaction');
    },
  },
  'mail-reply': {
    app: 'mail',
    start: '/',
    async teach(person) {
      await searchMail(person, 'Tasting on Friday');
      await person.click('#messagelist .subject a', { text: 'Tasting on Friday', row: ['Ines'] });
      await person.click('a.reply');
      await person.type('#composebody', '14:30 works for me.');
      await person.click('#compose_to a[data-popup=headers-menu]');
      await person.click('#headers-menu a', { text: 'Cc' });
      await person.type('#compose_cc .recipient-input input', 'Priya Nair');
      await person.click('#rcmKSearchpane li', { text: 'priya.nair@' });
      await person.click('button.send');
      await person.find('#messagestack .confirmation');
    },
  },
  'mail-file': {
    app: 'mail',
    start: '/',
    async teach(person) {
      await searchMail(person, 'from:digest');
      await person.click('a.select');
      await person.click('#listselect-menu a.all');
      await person.click('#messagemenulink');
      await person.click('#message-menu a.move');
      await person.click('#folder-selector a', { text: 'Newsletters' });
    },
  },
  'mail-delete': {
    app: 'mail',
    start: '/',
    async teach(person) {
      await searchMail(person, 'Quote for the new grinder');
      await person.click('#messagelist .subject a', { row: ['Whitford'] });
      await person.click('#mailtoolbar a.delete, #toolbar-menu a.delete');
    },
  },
  'shop-ship': {
    app: 'shop',
    start: '/dashboard/orders/',
    async teach(person) {
      for (const order of ['5034', '5033', '5029', '5028']) await person.click('input.selected_order', { row: [order] });
      await person.click('select[name=new_status] + .select2 .select2-selection');
      await person.click('.select2-results__option', { text: 'Shipped' });
      await person.click('button[value=change_order_statuses]');
    },
  },
  'shop-describe': {
    app: 'shop',
    start: '/dashboard/catalogue/?title=Hand+grinder',
    async teach(person) {
      await person.click('tbody td a', { text: 'Hand grinder', row: [await basicGrinder(person)] });
      await person.type('body', 'Steel burrs, two-year warranty.', { frame: '#id_description_ifr' });
      await person.press('Home');
      for (let letter = 0; letter < 'Steel burrs'.length; letter++) await person.press('Shift', 'ArrowRight');
      await person.click('button[aria-label=Bold]');
      await person.click('button[name=action][value=save]');
    },
  },
  'shop-delete': {
    app: 'shop',
    start: '/dashboard/catalogue/',
    async teach(person) {
      await searchProducts(person, 'mug');
      await person.click('.dropdown-toggle', { row: ['LK-1036'] });
      await person.click('a.dropdown-item', { text: 'Delete', row: ['LK-1036'] });
      await person.click('button.btn-danger');
    },
  },
  'cross-price': {
    app: 'shop',
    start: '/dashboard/catalogue/',
    async teach(person) {
      await searchProducts(person, 'Rwanda Huye 250 g');
      await person.click('tbody td a', { text: 'Rwanda Huye 250 g' });
      await person.click('a[href="#product_stock"]');
      await person.type('#id_stockrecords-0-price', '13.40');
      await person.click('button[name=action][value=save]');
    },
  },
  'jupyter-delete': {
    app: 'jupyter',
    start: '/lab',
    async teach(person) {
      await person.click('.jp-DirListing-itemText', { text: 'analysis', count: 2 });
      await person.click('.jp-DirListing-itemText', { text: 'blend-trial-a', button: 'right' });
      await person.click('.lm-Menu-item[data-command="filebrowser:delete"]');
      await person.click('.jp-Dialog .jp-mod-accept');
    },
  },
};

/** The product code of the one that is not the Pro. @param {import('./person.js').Person} person */
function basicGrinder(person) {
  return person.page.$$eval('tbody tr', (/** @type {HTMLTableRowElement[]} */ rows) => rows.find((row) => row.cells[1].innerText === 'Hand grinder')?.cells[2].innerText);
}
