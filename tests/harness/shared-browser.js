// One browser of each kind for all the suites of a process, made as good as new between them.
import fs from 'node:fs';
import path from 'node:path';
import { Extension } from './extension.js';
import { DIST } from './util.js';

/** The browsers that no suite is using, by name. It is null unless this process shares them. */
let idle = null;

/** From now on browsers outlast their suites. Returns a function that closes them. */
export function shareBrowsers() {
  idle = new Map();
  return () => Promise.all([...idle.values()].map((ext) => ext.close()));
}

/** A browser with nothing stored, and `release`, which ends its use. One with launch options of its own is never shared. */
export async function borrowBrowser(name, launch) {
  const ownOptions = Object.keys(launch).filter((option) => name === 'firefox' || option !== 'prefs');
  if (!idle || ownOptions.length > 0) {
    const ext = await Extension.launch(name, launch);
    return { ext, release: () => ext.close() };
  }
  const ext = idle.get(name) ?? (await Extension.launch(name));
  idle.delete(name);
  return { ext, release: () => giveBack(ext) };
}

/** A suite may leave its browser in any state. If it cannot be renewed, the next suite launches another. */
async function giveBack(ext) {
  try {
    await renew(ext);
    idle.set(ext.name, ext);
  } catch (error) {
    console.warn(`${ext.name} could not be used again: ${error.stack}`);
    await ext.close();
  }
}

async function renew(ext) {
  const { id: kept } = await ext.api('tabs.create', { url: 'about:blank' });
  const { id: control } = await ext.api('tabs.getCurrent');
  const others = (await ext.api('tabs.query', {})).map((tab) => tab.id).filter((id) => id !== kept && id !== control);
  await ext.api('tabs.remove', others);
  await ext.api('downloads.erase', {});
  for (const file of fs.readdirSync(ext.downloads)) fs.rmSync(path.join(ext.downloads, file), { recursive: true });
  await (ext.name === 'chrome' ? emptyChrome(ext) : emptyFirefox(ext));
  await ext.connect();
}

async function emptyChrome(ext) {
  // A side panel would wake the worker.
  for (const target of ext.browser.targets()) {
    if (target.url().includes('/panel.html')) await (await target.asPage()).close();
  }
  await ext.killWorker();
  await ext.control.evaluate(async () => {
    const { alarms, declarativeNetRequest: rules, storage } = globalThis.client.api;
    await alarms.clearAll();
    await rules.updateSessionRules({ removeRuleIds: (await rules.getSessionRules()).map((rule) => rule.id) });
    await storage.session.clear();
  });
  const devtools = await ext.control.createCDPSession();
  await devtools.send('Storage.clearDataForOrigin', { origin: ext.origin, storageTypes: 'indexeddb,local_storage' });
  await devtools.send('Network.clearBrowserCookies');
  await ext.killWorker();
  await ext.control.close();
}

/** Firefox deletes all that an extension stored when it is removed. */
async function emptyFirefox(ext) {
  const id = await ext.control.evaluate(() => globalThis.client.api.runtime.id);
  await ext.control.close();
  await ext.browser.uninstallExtension(id);
  await ext.browser.deleteCookie(...(await ext.browser.cookies()));
  await ext.browser.installExtension(path.join(DIST, ext.name));
}
