// Clicking, typing and navigating.
import path from 'node:path';
import { controls } from './acting/controls.js';
import { debuggerSessions } from './acting/debugger.js';
import { editors } from './acting/editors.js';
import { effects } from './acting/effects.js';
import { fields } from './acting/fields.js';
import { LAUNCH, runSuites } from './acting/helpers.js';
import { miniwob } from './acting/miniwob.js';
import { navigation } from './acting/navigation.js';
import { pointer } from './acting/pointer.js';
import { denseScreen } from './acting/screen.js';
import { targets } from './acting/targets.js';
import { inBrowsers } from './harness/index.js';
import { coordinates } from './tools/sight.js';

for (const launch of Object.values(LAUNCH)) {
  inBrowsers((t) => {
    runSuites(t, [pointer, fields, controls, navigation, effects], { strict: true });
    runSuites(t, [editors], { strict: true, isRepeat: t.name === 'firefox' });
    // Without a CSP Chrome runs the content module as WebAssembly, as Firefox always does.
    if (t.name === 'chrome') runSuites(t, [pointer, fields, editors, controls, navigation], { isRepeat: true });
    runSuites(t, [targets, miniwob], { isRepeat: t.name === 'firefox' });
  }, launch);
}

// A wide, dense screen in German. Chrome also has an extension that puts its own frame into pages.
inBrowsers((t) => runSuites(t, [denseScreen, coordinates, debuggerSessions]), {
  browsers: ['chrome'],
  extensions: [path.join(import.meta.dirname, 'acting/intruder')],
  args: ['--force-device-scale-factor=2', '--window-size=1728,1117', '--lang=de-DE', '--accept-lang=de-DE'],
});
inBrowsers((t) => runSuites(t, [denseScreen, coordinates]), {
  browsers: ['firefox'],
  chromeSuffices: true,
  prefs: { ...LAUNCH.firefox.prefs, 'layout.css.devPixelsPerPx': '2', 'intl.accept_languages': 'de-DE' },
  args: ['--width=1728', '--height=1117'],
});
