// The page that opens after an install. Only a click may open the panel, and only before anything is awaited.
const api = globalThis.browser ?? chrome;

document.documentElement.lang = api.i18n.getMessage('language');
for (const element of document.querySelectorAll('[data-message]')) {
  element.textContent = api.i18n.getMessage(element.getAttribute('data-message') ?? '');
}
document.querySelector('#example')?.setAttribute('href', api.i18n.getMessage('welcome_example_url'));

/** @type {number} */
let windowId = api.windows.WINDOW_ID_CURRENT;
void api.windows.getCurrent().then(({ id }) => (windowId = id ?? windowId));
document.querySelector('#open')?.addEventListener('click', () => {
  if (api.sidePanel) void api.sidePanel.open({ windowId });
  else Reflect.get(api, 'sidebarAction').open();
});
