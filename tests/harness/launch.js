// Starts a headless browser with the built extension, kept to loopback.
import fs from 'node:fs';
import path from 'node:path';
import puppeteer from 'puppeteer-core';

const FIREFOX_UUID = '0b6f5c1e-7a0d-4c55-8f43-2d9a6e1b7c30';

export const CHROME_LOOPBACK_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost',
];

function executable(setting, ...names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, name)));
  const found = process.env[setting] ?? candidates.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`${names[0]} is not on PATH: install it, or set ${setting}`);
  return found;
}

/** The protocol's own switch for this would also override the names that the extension gives. */
function setChromeDownloads(profile, folder) {
  const file = path.join(profile, 'Default/Preferences');
  const kept = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : {};
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ ...kept, download: { default_directory: folder } }));
}

export async function chrome({ dir, profile, downloads, args = [], extensions = [], env, acceptInsecureCerts }) {
  if (downloads) setChromeDownloads(profile, downloads);
  const browser = await puppeteer.launch({
    executablePath: executable('CHROME_PATH', 'chromium', 'chromium-browser'),
    pipe: true,
    // The defaults disable extensions, and hide the throttling of background tabs.
    ignoreDefaultArgs: true,
    defaultViewport: null,
    env: { ...process.env, ...env },
    timeout: 120_000,
    args: [
      '--headless',
      '--disable-gpu',
      '--no-first-run',
      // Spare processes cost start-up time.
      '--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
      '--window-size=1280,800',
      `--user-data-dir=${profile}`,
      `--load-extension=${[dir, ...extensions].join(',')}`,
      ...CHROME_LOOPBACK_FLAGS,
      ...(acceptInsecureCerts ? ['--ignore-certificate-errors'] : []),
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ...args,
      'about:blank',
    ],
  });
  const worker = await browser.waitForTarget((target) => target.url().endsWith('/shim.js'), { timeout: 45_000 });
  return { browser, origin: worker.url().replace('/shim.js', '') };
}

export async function firefox({ dir, xpi, profile, downloads, args = [], prefs = {}, env, acceptInsecureCerts }) {
  const { id } = JSON.parse(fs.readFileSync(path.join(dir, 'manifest.json'))).browser_specific_settings.gecko;
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: executable('FIREFOX_PATH', 'firefox-esr', 'firefox'),
    userDataDir: profile,
    acceptInsecureCerts,
    defaultViewport: null,
    env: { ...process.env, ...env },
    timeout: 120_000,
    args: ['--remote-allow-system-access', '--width=1280', '--height=800', ...args],
    extraPrefsFirefox: {
      'extensions.webextensions.uuids': JSON.stringify({ [id]: FIREFOX_UUID }),
      'extensions.webextensions.keepUuidOnUninstall': true,
      // Any other name resolves to loopback, so that nothing leaves this machine.
      'network.dns.forceResolve': '127.0.0.1',
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      // Spare processes cost start-up time.
      'dom.ipc.processPrelaunch.enabled': false,
      // The driver turns site isolation down; users have it on.
      'fission.webContentIsolationStrategy': 1,
      ...(downloads && { 'browser.download.folderList': 2, 'browser.download.dir': downloads }),
      ...prefs,
    },
  });
  await browser.installExtension(xpi ?? dir);
  return { browser, origin: `moz-extension://${FIREFOX_UUID}` };
}
