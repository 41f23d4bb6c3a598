// Runs in the page's own world from the first action in a document, since a content script cannot see what the page's
// scripts do. It passes every call on, and answers the questions of `act/tap.rs` in the content module.
(() => {
  const ASK = 'tabwright-ask';
  const TELL = 'tabwright-tell';
  if (!dispatchEvent(new CustomEvent(ASK, { cancelable: true }))) return;

  /** An action that is stopped halfway never ends, so it lapses. */
  const ACTION_MS = 20_000;
  /** No action waits for a timer that is longer. */
  const SOON_MS = 1_000;
  const KEPT_BLOBS = 8;
  const KEPT_BLOB_MS = 300_000;
  const { stringify } = JSON;
  const later = setTimeout.bind(window);

  /** @param {number} until */
  const newAction = (until) => ({
    until,
    timers: 0,
    /** The timers and requests that have yet to end. */
    pending: new Set(),
    /** Something was started whose end cannot be seen from here. */
    unfinished: false,
    /** @type {Set<string>} */
    errors: new Set(),
    /** @type {Set<string>} */
    waiting: new Set(),
    /** @type {Set<string>} */
    refused: new Set(),
  });
  let action = newAction(0);
  const isActing = () => Date.now() < action.until;

  addEventListener(ASK, (event) => {
    event.preventDefault();
    const question = /** @type {CustomEvent} */ (event).detail;
    if (question === 'begin') action = newAction(0);
    action.until = question === 'begin' || question === 'stay' ? Date.now() + ACTION_MS : question === 'end' ? 0 : action.until;
    const { timers, pending, unfinished, errors, waiting, refused } = action;
    const notes = { errors: [...errors], waiting: [...waiting], refused: [...refused] };
    dispatchEvent(new CustomEvent(TELL, { detail: stringify({ timers, busy: unfinished || pending.size > 0, notes }) }));
  });

  /** @typedef {(call: () => any, args: any[], self: any) => unknown} Around */

  /**
   * Has `around` make the calls of a method, if this browser has it.
   * @param {string} path
   * @param {Around} around
   * @param {any} root
   */
  function wrap(path, around, root = window) {
    const names = path.split('.');
    const name = names.pop() ?? '';
    const owner = names.reduce((object, key) => object?.[key], root);
    if (typeof owner?.[name] !== 'function') return;
    /** @type {ProxyHandler<Function>} */
    const handler = { apply: (method, self, args) => around(() => Reflect.apply(method, self, args), args, self) };
    Reflect.set(owner, name, new Proxy(owner[name], handler));
  }

  /** @type {(path: string, around: Around, root?: any) => void} */
  const wrapInActions = (path, around, root) => wrap(path, (call, args, self) => (isActing() ? around(call, args, self) : call()), root);

  // What the page may still be working on.

  wrapInActions('setTimeout', (call, args) => {
    const { pending } = action;
    const [callback, delay] = args;
    action.timers += 1;
    if (Number(delay) > SOON_MS) return call();
    if (typeof callback === 'function') {
      args[0] = (/** @type {unknown[]} */ ...given) => (pending.delete(id), callback.apply(window, given));
    }
    const id = call();
    pending.add(id);
    return id;
  });
  wrapInActions('clearTimeout', (call, [id]) => (action.pending.delete(id), call()));
  wrapInActions('fetch', (call) => {
    const { pending } = action;
    const answer = Promise.resolve(call());
    pending.add(answer);
    return answer.finally(() => pending.delete(answer));
  });
  wrapInActions('XMLHttpRequest.prototype.send', (call, _, request) => {
    const { pending } = action;
    pending.add(request);
    request.addEventListener('loadend', () => pending.delete(request));
    return call();
  });
  for (const path of [
    'BroadcastChannel.prototype.postMessage',
    'Document.prototype.startViewTransition',
    'HTMLElement.prototype.click',
    'HTMLFormElement.prototype.submit',
    'IDBDatabase.prototype.transaction',
    'IDBFactory.prototype.open',
    'MessagePort.prototype.postMessage',
    'RTCDataChannel.prototype.send',
    'Scheduler.prototype.postTask',
    'Scheduler.prototype.yield',
    'URL.createObjectURL',
    'WebSocket.prototype.send',
    'Worker.prototype.postMessage',
    'requestIdleCallback',
  ]) {
    wrapInActions(path, (call) => ((action.unfinished = true), call()));
  }

  // Errors. One that also happens between actions is not an action's doing.

  const usualErrors = new Set();
  /** @param {unknown} cause */
  function noteError(cause) {
    const text = String(cause).slice(0, 1_000);
    const errors = isActing() ? action.errors : usualErrors;
    if (errors.size < 50 && !usualErrors.has(text)) errors.add(text);
  }
  // Without an error object it is the browser's own remark, or is hidden because the script is of another origin.
  addEventListener('error', ({ error }) => error && noteError(error));
  addEventListener('unhandledrejection', ({ reason }) => reason instanceof Error && reason.name !== 'AbortError' && noteError(reason));

  // The browser's own prompts.

  /**
   * Notes a wish, and returns the function to call with its outcome.
   * @param {string} wish
   */
  function noteWish(wish) {
    const { waiting, refused } = action;
    waiting.add(wish);
    return (/** @type {boolean} */ granted) => void (waiting.delete(wish), granted || refused.add(wish));
  }
  for (const [path, wish] of Object.entries({
    'Bluetooth.prototype.requestDevice': 'device',
    'Clipboard.prototype.read': 'clipboard',
    'Clipboard.prototype.readText': 'clipboard',
    'CredentialsContainer.prototype.create': 'passkey',
    'CredentialsContainer.prototype.get': 'passkey',
    'HID.prototype.requestDevice': 'device',
    'MediaDevices.prototype.getDisplayMedia': 'screen',
    'MediaDevices.prototype.getUserMedia': 'camera',
    'Navigator.prototype.share': 'share',
    'Notification.requestPermission': 'notifications',
    'PaymentRequest.prototype.show': 'payment',
    'Serial.prototype.requestPort': 'device',
    'USB.prototype.requestDevice': 'device',
    showDirectoryPicker: 'files',
    showOpenFilePicker: 'files',
    showSaveFilePicker: 'files',
  })) {
    wrapInActions(path, (call, [options]) => {
      // A passkey that is only offered among a field's suggestions opens no prompt.
      if (options?.mediation === 'conditional') return call();
      const answer = Promise.resolve(call());
      const answered = noteWish(wish);
      return answer.then(
        (value) => (answered(value !== 'denied' && value !== 'default'), value),
        (error) => (answered(false), Promise.reject(error)),
      );
    });
  }
  for (const method of ['getCurrentPosition', 'watchPosition']) {
    wrapInActions(`Geolocation.prototype.${method}`, (call, args) => {
      const [found, failed] = args;
      const answered = noteWish('location');
      args[0] = (/** @type {GeolocationPosition} */ position) => (answered(true), found(position));
      args[1] = (/** @type {GeolocationPositionError} */ error) => (answered(error.code !== error.PERMISSION_DENIED), failed?.(error));
      return call();
    });
  }

  // The print dialog would block the page until the user came. Many pages print from a frame made for the purpose.

  const unprinted = new WeakSet();
  /** @param {Window | null | undefined} frame */
  function holdPrinting(frame) {
    try {
      if (!frame || unprinted.has(frame.print)) return;
      wrapInActions('print', () => void action.refused.add('print'), frame);
      unprinted.add(frame.print);
    } catch {
      // It is of another origin.
    }
  }
  [window, ...Array.from(window)].forEach(holdPrinting);
  document.addEventListener('load', ({ target }) => target instanceof HTMLIFrameElement && holdPrinting(target.contentWindow), true);

  // A page lets go of a file as soon as it has started its download, and an extension cannot read the disk.

  /** @type {(() => void)[]} */
  const revocations = [];
  wrap('URL.revokeObjectURL', (revoke) => {
    if (revocations.push(revoke) > KEPT_BLOBS) revocations.shift()?.();
    later(revoke, KEPT_BLOB_MS);
  });
})();
