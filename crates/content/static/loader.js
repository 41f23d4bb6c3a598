// Starts the content module and passes it the background's calls. The build wraps this file, the glue and one form
// of the module in a function whose result says whether the module runs.

/* exported load, runSoon */

const { runtime } = globalThis.browser ?? chrome;
/** @type {Set<(answer: string) => void>} */
const waiting = new Set();

/** @type {Parameters<typeof runtime.onMessage.addListener>[0]} */
const listener = (message, _sender, respond) => {
  waiting.add(respond);
  tabwrightContent.call(message, (/** @type {string} */ answer) => waiting.delete(respond) && respond(answer));
  return true;
};

/** @type {Parameters<typeof runtime.onConnect.addListener>[0]} */
const connect = (port) =>
  port.onMessage.addListener(([number, message]) => {
    const respond = (/** @type {string | null} */ answer) => {
      try {
        port.postMessage([number, answer]);
      } catch {
        // The worker has stopped since it asked.
      }
    };
    if (runtime.onConnect.hasListener(connect)) listener(message, {}, respond);
    else respond(null);
  });

/**
 * A panic or an exception leaves the module unusable. The next call finds no listener, and injects a new one.
 * @param {unknown} cause
 */
function crashed(cause) {
  console.error(cause);
  if (!runtime.onMessage.hasListener(listener)) return;
  runtime.onMessage.removeListener(listener);
  runtime.onConnect.removeListener(connect);
  globalThis.tabwrightLoaded = false;
  const message = `Tabwright's script in the page failed (${cause}). Look again.`;
  waiting.forEach((respond) => respond(JSON.stringify({ Err: { code: 'INTERNAL', message } })));
}

let steps = Promise.resolve();

/**
 * The build has the glue run each step of a call through this, so that no failure leaves a call unanswered. A step
 * waits for the one before it: Firefox goes on delivering messages while that is held in a dialog.
 * @param {() => void} step
 */
function runSoon(step) {
  steps = steps.then(step).catch(crashed);
}

/** @param {() => Uint8Array | WebAssembly.Module} module */
function load(module) {
  try {
    tabwrightContent.initSync({ module: module() });
  } catch {
    return false;
  }
  tabwrightContent.start((/** @type {string} */ notice) => void runtime.sendMessage(notice).catch(() => {}));
  runtime.onMessage.addListener(listener);
  runtime.onConnect.addListener(connect);
  return (globalThis.tabwrightLoaded = true);
}
