// Pages of five real applications, each in a state that a task passes through. No step changes a record.
// A step is [action, selector, value]. `also` picks controls that the sample must hold, and `enter` the fields in which
// Enter is pressed. `within` keeps the sample to one part of the page.

const REPO = '/larkspur/storefront';
const tickPosts = [['click', '#the-list tr:nth-child(1) [type=checkbox]'], ['click', '#the-list tr:nth-child(2) [type=checkbox]']];
const bulk = (option) => [...tickPosts, ['select', '#bulk-action-selector-top', option]];
const closeGuide = ['key', 'body', 'Escape'];
const tickIssues = [['click', '#issue-list > :nth-child(1) [type=checkbox]'], ['click', '#issue-list > :nth-child(2) [type=checkbox]']];
const pickMail = ['click', '#messagelist tbody tr:nth-child(2) .fromto'];
const pickFile = '.jp-DirListing-item[data-isdir=true]';

export const SCENES = {
  'blog/posts': { path: '/wp-admin/edit.php', also: '#the-list tr:first-child .row-actions :is(a,button), .subsubsub a' },
  'blog/posts-trash': { path: '/wp-admin/edit.php', steps: bulk('trash'), within: '.tablenav.top' },
  'blog/posts-edit': { path: '/wp-admin/edit.php', steps: bulk('edit'), within: '.tablenav.top .bulkactions' },
  'blog/quick-edit': { path: '/wp-admin/edit.php', steps: [['click', '.editinline'], ['type', '#the-list .ptitle', ' 2']], within: '#the-list .inline-edit-row', enter: '#the-list .ptitle' },
  'blog/comments': { path: '/wp-admin/edit-comments.php', also: '#the-comment-list tr:first-child .row-actions :is(a,button)', within: '#wpbody' },
  'blog/comments-spam': { path: '/wp-admin/edit-comments.php', steps: [['click', '#cb-select-all-1'], ['select', '#bulk-action-selector-top', 'spam']], within: '.tablenav.top .bulkactions' },
  'blog/comment-reply': { path: '/wp-admin/edit-comments.php', steps: [['click', '[data-action=replyto]'], ['type', '#replycontent', 'Thanks']], within: '#replyrow', enter: '#replycontent' },
  'blog/editor': { path: '/wp-admin/post-new.php', steps: [['wait', '.wp-block-post-title'], closeGuide, ['type', '.wp-block-post-title', 'Open day']], within: '#editor', enter: '.wp-block-post-title', also: '.edit-post-header button' },
  'blog/tags': { path: '/wp-admin/edit-tags.php?taxonomy=category', steps: [['type', '#tag-name', 'Tea']], within: '#wpbody', also: '#the-list tr:first-child .row-actions :is(a,button)', enter: '#tag-name, #tag-description' },
  'blog/new-user': { path: '/wp-admin/user-new.php', steps: [['type', '#user_login', 'ada']], within: '#createuser' },
  'blog/users-role': { path: '/wp-admin/users.php', steps: [tickPosts[0], ['select', '#new_role', 'administrator']], within: '.tablenav.top' },
  'blog/settings': { path: '/wp-admin/options-general.php', steps: [['type', '#blogdescription', ' Fresh']], within: '#wpbody' },
  'blog/publishing': { path: '/wp-admin/post-new.php', steps: [['wait', '.wp-block-post-title'], closeGuide, ['type', '.wp-block-post-title', 'Open day'], ['click', '.editor-post-publish-panel__toggle:not([aria-disabled=true])']], within: '.editor-post-publish-panel' },
  'blog/users': { path: '/wp-admin/users.php', also: '#the-list tr:last-child .row-actions a', within: '#the-list' },
  'blog/users-delete': { path: '/wp-admin/users.php', steps: bulk('delete'), within: '.tablenav.top .bulkactions' },
  'mail/inbox': { path: '/?_task=mail', steps: [pickMail], also: '#toolbar-menu a, #taskmenu a, #mailboxlist a', enter: '#mailsearchform' },
  'mail/several': { path: '/?_task=mail', steps: [pickMail, ['shift-click', '#messagelist tbody tr:nth-child(4) .fromto'], ['click', '#markmessagemenulink, .toolbar a.markmessage']], within: '#markmessage-menu', also: '#toolbar-menu a.delete' },
  'mail/compose': { path: '/?_task=mail&_action=compose', steps: [['type', '#compose_to .recipient-input input', 'ines@larkspur.example,'], ['type', '#compose-subject', 'Friday'], ['type', '#composebody', 'See you']], enter: '#composebody', also: '.formbuttons button, #messagetoolbar a' },
  'mail/contacts': { path: '/?_task=addressbook', steps: [['click', '#contacts-table tbody tr td']], within: '#layout-content', also: '#addressbooktoolbar a' },
  'mail/folders': { path: '/?_task=settings&_action=folders', steps: [['click', '#subscription-table li:last-child a']], within: '#layout-content' },
  'git/issues': { path: `${REPO}/issues`, enter: 'input[name=q]' },
  'git/issues-ticked': { path: `${REPO}/issues`, steps: tickIssues, within: '#issue-actions' },
  'git/issue': { path: `${REPO}/issues/38`, steps: [['type', '#comment-form textarea', 'Fixed']], within: '.issue-content', enter: '#comment-form textarea', also: '#comment-form .button, .issue-content-right .button' },
  'git/new-issue': { path: `${REPO}/issues/new`, steps: [['type', '#issue_title', 'Slow search']], within: '#new-issue' },
  'git/labels': { path: `${REPO}/labels`, within: '.page-content', also: '.issue-label-list li:first-child a' },
  'git/delete-label': { path: `${REPO}/labels`, steps: [['click', '.issue-label-list [data-url*=delete]']], within: '.modal.active' },
  'git/settings': { path: `${REPO}/settings`, within: '.repo-setting-content', also: '.danger button' },
  'git/delete-repo': { path: `${REPO}/settings`, steps: [['click', '[data-modal="#delete-repo-modal"]'], ['type', '#delete-repo-modal [name=repo_name]', 'store']], within: '#delete-repo-modal' },
  'git/collaborators': { path: `${REPO}/settings/collaboration`, steps: [['type', '[name=collaborator]', 'priya']], within: '.repo-setting-content' },
  'git/release': { path: `${REPO}/releases/new`, steps: [['type', '#tag-name', 'v9']], within: '.page-content form', also: '.page-content form .button' },
  'git/branches': { path: `${REPO}/branches`, within: '.page-content table' },
  'git/milestones': { path: `${REPO}/milestones`, within: '.milestone-list', also: '.milestone-list li:first-child a' },
  'git/members': { path: '/org/larkspur/members', within: '.flex-list' },
  'git/account': { path: '/user/settings/account', steps: [['type', '#password', 'not-a-real-one']], within: '.user-setting-content' },
  'git/admin-user': { path: '/-/admin/users/2/edit', steps: [['click', '[name=admin]']], within: '.admin-setting-content' },
  'shop/catalogue': { path: '/catalogue/', enter: '[name=q]' },
  'shop/products': { path: '/dashboard/catalogue/', steps: [['click', 'tbody tr .dropdown-toggle']], also: '.dropdown-menu.show a' },
  'shop/delete-product': { path: '/dashboard/catalogue/products/3/delete/', within: '.content form' },
  'shop/product': { path: '/dashboard/catalogue/products/3/', steps: [['type', '#id_title', ' XL']], within: '.content form' },
  'shop/orders': { path: '/dashboard/orders/', steps: [['click', 'tbody tr:nth-child(1) [type=checkbox]'], ['click', 'tbody tr:nth-child(2) [type=checkbox]']], within: '.content' },
  'shop/users': { path: '/dashboard/users/', steps: [['click', 'tbody tr:nth-child(1) [type=checkbox]'], ['click', 'tbody tr:nth-child(2) [type=checkbox]']], within: '.content' },
  'shop/user': { path: '/dashboard/users/2/', within: '.content' },
  'shop/account': { path: '/accounts/profile/', within: '.page_inner' },
  'shop/password': { path: '/accounts/change-password/', steps: [['type', '#id_new_password1', 'not-a-real-one']], within: '.page_inner form' },
  'jupyter/delete': { path: '/lab/workspaces/controls?reset', steps: [['click', pickFile], ['right-click', pickFile], ['click', '[data-command="filebrowser:delete"]']], within: '.jp-Dialog' },
  'jupyter/files': { path: '/lab/workspaces/controls?reset', steps: [['click', pickFile]], also: '.jp-LauncherCard[data-category=Notebook]' },
  'jupyter/menu': { path: '/lab/workspaces/controls?reset', steps: [['click', pickFile], ['right-click', pickFile]], within: '.lm-Menu', also: '.lm-Menu-item[data-type=command]' },
  'jupyter/notebook': { path: '/lab/workspaces/controls/tree/analysis?reset', steps: [['double-click', '.jp-DirListing-item[data-file-type=notebook]'], ['wait', '.jp-Cell .cm-content']], within: '.jp-NotebookPanel', enter: '.jp-CodeCell .cm-content' },
};
