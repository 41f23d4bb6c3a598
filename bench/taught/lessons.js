// How a person does the field's tasks. Of a task that crosses applications, the part that changes something is taught.
import http from 'node:http';

/** @typedef {import('./person.js').Person} Person */
/**
 * @typedef {object} Lesson
 * @property {string} app
 * @property {string} start
 * @property {(person: Person, values: Record<string, string>) => Promise<unknown>} teach
 * @property {Record<string, string>} [values] Those that the task asks for
 * @property {Record<string, string>} [other] Those of a second lesson, whose workflow must do the task when given `values`
 * @property {boolean} [inFirefox] It is taught and replayed there as well
 * @property {(row: any) => string} [answer] What the field's checker is told, of a replay's results
 * @property {(origin: string, row: any) => Promise<string>} [check] In place of the field's checker
 */

const ISSUES = '/larkspur/storefront/issues';
const FILE = '.jp-DirListing-itemText';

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

/** @param {Person} person @param {string} menu @param {string[]} items */
async function pickInSidebar(person, menu, ...items) {
  await person.click('.issue-sidebar-combo .fixed-text', { text: menu });
  for (const text of items) await person.click('.issue-sidebar-combo .menu .item', { text });
}

/** @param {Person} person @param {string} field @param {string} words */
async function search(person, field, words) {
  await person.type(field, words);
  await person.enter();
}

/** @param {Person} person @param {string} folder */
const openFile = (person, folder) => person.click(FILE, { text: folder, count: 2 });

/** @param {Person} person @param {string} menu @param {string} command */
async function pickInMenuBar(person, menu, command) {
  await person.click('.lm-MenuBar-item', { text: menu });
  await person.click(`.lm-Menu-item[data-command="${command}"]`);
}

/** @type {Record<string, Lesson>} */
export const LESSONS = {
  'blog-edit': {
    app: 'blog',
    start: '/wp-admin/edit.php?post_status=draft',
    async teach(person) {
      await person.click('a.row-title', { text: 'Cold brew at home' });
      await person.type('p.wp-block-paragraph', 'Steep coarse coffee for 16 hours, then strain it twice.');
      await person.click('.edit-post-sidebar__panel-tab', { text: 'Post' });
      await person.click('.components-panel__body-toggle', { text: 'Categories' });
      for (const text of ['Brewing', 'Uncategorized']) await person.click('.components-checkbox-control__label', { text });
      await person.click('.components-panel__body-toggle', { text: 'Tags' });
      await search(person, '.components-form-token-field__input', 'summer');
      await person.click('.editor-post-publish-panel__toggle');
      await person.click('.editor-post-publish-panel .editor-post-publish-button');
      await person.find('.components-snackbar');
    },
  },
  'blog-write': {
    app: 'blog',
    start: '/wp-admin/post-new.php',
    async teach(person) {
      await search(person, '.editor-post-title', 'Open roastery day');
      for (const line of ['## What to expect', '- Tour', 'Tasting']) {
        await person.write(line);
        await person.enter();
      }
      await person.write('Latte art');
      await person.click('.editor-post-save-draft');
      await person.find('.editor-post-saved-state.is-saved');
    },
  },
  'blog-spam': {
    app: 'blog',
    start: '/wp-admin/edit-comments.php',
    values: { address: 'promo@deals.example.org' },
    other: { address: 'reader2@example.com' },
    async teach(person, { address }) {
      await search(person, '#comment-search-input', address);
      await person.click('#cb-select-all-1');
      await person.choose('#bulk-action-selector-top', 'M');
      await person.click('#doaction');
    },
  },
  'blog-trash': {
    app: 'blog',
    start: '/wp-admin/edit.php',
    inFirefox: true,
    async teach(person) {
      const row = ['Holiday opening hours', '2024/12'];
      await search(person, '#post-search-input', 'Holiday opening');
      await person.hover('td.title', { row });
      await person.click('a.submitdelete', { row });
    },
  },
  'git-triage': {
    app: 'git',
    start: ISSUES,
    values: { issue: 'Search is slow on phones', label: 'urgent', milestone: 'Summer release' },
    other: { issue: 'Subscriptions is slow on phones', label: 'docs', milestone: 'Spring release' },
    async teach(person, { issue, label, milestone }) {
      await search(person, '.issue-list-search input[name=q]', issue);
      await person.click('a.issue-title', { text: issue });
      await pickInSidebar(person, 'Labels', label);
      await person.clickAway();
      await pickInSidebar(person, 'Milestone', milestone);
      await pickInSidebar(person, 'Assignees', 'Clear assignees');
      await person.clickAway();
      await pickInSidebar(person, 'Assignees', 'pnayar');
      await person.clickAway();
    },
  },
  'git-board': {
    app: 'git',
    start: '/larkspur/storefront/projects/1',
    values: { card: 'Basket needs a dark theme' },
    other: { card: 'Search needs a dark theme' },
    async teach(person, { card }) {
      await person.drag(await person.hover('.issue-card-title', { text: card }), await person.find('#board_2'));
    },
  },
  'git-stale': {
    app: 'git',
    start: ISSUES,
    inFirefox: true,
    values: { label: 'stale' },
    other: { label: 'docs' },
    async teach(person, { label }) {
      await person.click('.labels-list a', { text: label });
      await person.click('.issue-checkbox-all');
      await person.click('button.issue-action', { text: 'Close' });
    },
  },
  'git-delete': {
    app: 'git',
    start: '/larkspur/label-printer-2/settings',
    inFirefox: true,
    async teach(person) {
      await person.click('button[data-modal="#delete-repo-modal"]');
      await person.type('#delete-repo-modal input[name=repo_name]', 'label-printer-2');
      await person.click('#delete-repo-modal button.red');
    },
  },
  'git-collect': {
    app: 'git',
    start: ISSUES,
    async teach(person) {
      await person.point('list', 'a.issue-title');
      await person.point('pager', '.pagination a', { text: 'Next' });
    },
    async check(origin, { collected = { rows: [] } }) {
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
  'cross-report': {
    app: 'git',
    start: ISSUES,
    inFirefox: true,
    values: { title: 'Gift card payment fails', body: 'Error GC-4417', label: 'bug' },
    other: { title: 'Receipts lack the VAT line', body: 'Seen twice', label: 'docs' },
    async teach(person, { title, body, label }) {
      await person.click('a.button', { text: 'New Issue' });
      await person.type('#issue_title', title);
      await person.type('textarea[name=content]', body);
      await pickInSidebar(person, 'Labels', label);
      await person.clickAway();
      await person.click('button', { text: 'Create Issue' });
    },
  },
  'cross-close': {
    app: 'git',
    start: `${ISSUES}?sort=oldest`,
    async teach(person) {
      for (const number of [4, 11, 17]) await person.click(`.flex-item:has(a.index[href$="/${number}"]) .issue-checkbox`);
      await person.click('button.issue-action', { text: 'Close' });
    },
  },
  'jupyter-run': {
    app: 'jupyter',
    start: '/lab',
    answer: (row) => JSON.stringify(row.collected?.rows ?? []),
    async teach(person) {
      await openFile(person, 'analysis');
      await openFile(person, 'monthly-totals.ipynb');
      await person.find('.jp-StatusBar-TextItem', { text: 'Idle' });
      await person.type('.cm-content', 'YEAR = 2025\nMONTH = "07"', { text: 'YEAR = 2025' });
      await pickInMenuBar(person, 'Run', 'runmenu:run-all');
      await person.point('value', '.jp-OutputArea-output pre', { text: 'kg roasted' });
      await pickInMenuBar(person, 'File', 'docmanager:save');
    },
  },
  'jupyter-reorder': {
    app: 'jupyter',
    start: '/lab',
    async teach(person) {
      await openFile(person, 'roast-day.ipynb');
      await person.click('.jp-RenderedMarkdown h2', { text: 'Cool the beans' });
      await person.click('.jp-cell-toolbar [data-command="notebook:move-cell-up"]');
      await pickInMenuBar(person, 'File', 'docmanager:save');
    },
  },
  'jupyter-tidy': {
    app: 'jupyter',
    start: '/lab',
    async teach(person) {
      await openFile(person, 'exports');
      await person.click('[data-command="filebrowser:create-new-directory"]');
      await person.find('.jp-DirListing-editor');
      await person.write('scratch');
      await person.enter();
      for (const text of ['orders-april.tmp', 'orders-march.tmp', 'stock.tmp', 'wholesale.tmp']) {
        await person.drag(await person.hover(FILE, { text }), await person.find(FILE, { text: 'scratch' }));
      }
    },
  },
  'jupyter-delete': {
    app: 'jupyter',
    start: '/lab',
    values: { file: 'blend-trial-a.ipynb' },
    other: { file: 'monthly-totals-old.ipynb' },
    async teach(person, { file }) {
      await openFile(person, 'analysis');
      await person.click(FILE, { text: file, button: 'right' });
      await person.click('.lm-Menu-item[data-command="filebrowser:delete"]');
      await person.click('.jp-Dialog .jp-mod-accept');
    },
  },
  'mail-reply': {
    app: 'mail',
    start: '/',
    values: { subject: 'Tasting on Friday?', body: '14:30 works for me.' },
    other: { subject: 'Fixed on the weekend', body: 'Thank you.' },
    async teach(person, { subject, body }) {
      await search(person, '#mailsearchform', subject);
      await person.click('#messagelist .subject a', { text: subject });
      await person.click('a.reply');
      await person.type('#composebody', body);
      await person.click('#compose_to a[data-popup=headers-menu]');
      await person.click('#headers-menu a', { text: 'Cc' });
      await person.type('#compose_cc .recipient-input input', 'Priya Nair');
      await person.click('#rcmKSearchpane li', { text: 'priya.nair@' });
      await person.click('button.send');
      await person.find('#messagestack .confirmation');
    },
  },
  'mail-html': {
    app: 'mail',
    start: '/',
    async teach(person) {
      await person.click('a.compose');
      await person.type('#compose_to .recipient-input input', 'Tomas Berg');
      await person.click('#rcmKSearchpane li', { text: 'tomas.berg@' });
      await person.type('#compose-subject', 'Roaster service');
      await person.click('.editor-toolbar a.mce-i-html');
      await person.type('body', 'Do not use the big roaster on ', { frame: '#composebody_ifr' });
      await person.press('Control', 'b');
      await person.write('Monday');
      await person.press('Control', 'b');
      await person.write('.');
      await person.click('button.send');
      await person.find('#messagestack .confirmation');
    },
  },
  'mail-file': {
    app: 'mail',
    start: '/',
    inFirefox: true,
    values: { query: 'from:digest' },
    other: { query: 'from:freight' },
    async teach(person, { query }) {
      await search(person, '#mailsearchform', query);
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
    values: { sender: 'Dana Whitford' },
    other: { sender: 'Dana Whitfield' },
    async teach(person, { sender }) {
      await search(person, '#mailsearchform', 'Quote for the new grinder');
      await person.click('#messagelist .subject a', { row: [sender] });
      await person.click('#mailtoolbar a.delete, #toolbar-menu a.delete');
    },
  },
  'shop-order': {
    app: 'shop',
    start: '/catalogue/',
    async teach(person) {
      for (const title of ['Ethiopia Guji Natural 250 g', 'Ethiopia Guji Natural 250 g', 'Paper filters size 02']) {
        await search(person, '#id_q', title);
        await person.click(`article:has(a[title="${title}"]) button`);
      }
      await person.click('#messages a', { text: 'Checkout now' });
      const address = { first_name: 'Sam', last_name: 'Ortega', line1: '12 Mill Lane', line4: 'Utrecht', postcode: '3511 AB' };
      for (const [name, value] of Object.entries(address)) await person.type(`#id_${name}`, value);
      await person.choose('#id_country', 'N');
      await person.click('#new_shipping_address button');
      await person.click('#view_preview');
      await person.click('#place-order');
    },
  },
  'shop-describe': {
    app: 'shop',
    start: '/dashboard/catalogue/?title=Hand+grinder',
    async teach(person) {
      await person.click('tbody td a', { text: 'Hand grinder', row: ['LK-1029'] });
      await person.type('body', 'Steel burrs, two-year warranty.', { frame: '#id_description_ifr' });
      await person.press('Home');
      for (let letter = 0; letter < 'Steel burrs'.length; letter++) await person.press('Shift', 'ArrowRight');
      await person.click('button[aria-label=Bold]');
      await person.click('button[name=action][value=save]');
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
  'shop-delete': {
    app: 'shop',
    start: '/dashboard/catalogue/',
    inFirefox: true,
    values: { code: 'LK-1036' },
    other: { code: 'LK-1034' },
    async teach(person, { code }) {
      await search(person, '#id_upc', code);
      await person.click('.dropdown-toggle', { row: [code] });
      await person.click('a.dropdown-item', { text: 'Delete', row: [code] });
      await person.click('button.btn-danger');
    },
  },
  'cross-price': {
    app: 'shop',
    start: '/dashboard/catalogue/',
    inFirefox: true,
    values: { title: 'Rwanda Huye 250 g', price: '13.40' },
    other: { title: 'Peru Cusco 1 kg', price: '44.00' },
    async teach(person, { title, price }) {
      await search(person, '#id_title', title);
      await person.click('tbody td a', { text: title });
      await person.click('a[href="#product_stock"]');
      await person.type('#id_stockrecords-0-price', price);
      await person.click('button[name=action][value=save]');
    },
  },
};
