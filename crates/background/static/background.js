// Loads the background module and forwards the events that can wake it. A worker hears such an event only if its
// listener is added before the first await, and the module is not ready by then. After a panic, another instance of
// the module takes over, as if the worker had been stopped and started.
(() => {
  const api = globalThis.browser ?? chrome;

  const WAKING_EVENTS = [
    'alarms.onAlarm',
    'commands.onCommand',
    'contextMenus.onClicked',
    'notifications.onClicked',
    'runtime.onInstalled',
    'runtime.onMessage',
    'runtime.onStartup',
    'tabs.onRemoved',
  ];

  /** A panic that comes at every start must not keep the processor busy. */
  const MAX_PAUSE_MS = 10_000;

  /** @type {Set<() => void>} How to end each connection that the present instance holds. */
  const connections = new Set();
  let restarts = 0;
  let instance = tabwrightBackground();
  let ready = load();

  async function load() {
    const loading = instance;
    await loading({ module_or_path: api.runtime.getURL('background_bg.wasm') });
    loading.start();
    return loading;
  }

  function restart() {
    instance.halt();
    instance = tabwrightBackground();
    ready = new Promise((resolve) => setTimeout(resolve, Math.min(MAX_PAUSE_MS, 50 * 2 ** restarts++))).then(load);
    for (const end of connections) end();
    connections.clear();
  }

  /** @param {WebSocket} socket */
  function closeAtRestart(socket) {
    const end = () => socket.close();
    connections.add(end);
    socket.addEventListener('close', () => connections.delete(end));
  }

  /**
   * @param {string} name
   * @param {unknown[]} args
   */
  const forward = (name, ...args) => void ready.then((loaded) => loaded.dispatch(name, args));

  Object.assign(globalThis, { tabwrightLoader: { restart, closeAtRestart, forward } });

  for (const name of WAKING_EVENTS) {
    const [namespace, event] = name.split('.');
    Reflect.get(api, namespace)?.[event].addListener((/** @type {unknown[]} */ ...args) => forward(name, ...args));
  }

  api.runtime.onConnect.addListener((port) => {
    const end = () => port.disconnect();
    connections.add(end);
    forward('port.onConnect', port);
    port.onMessage.addListener((message) => forward('port.onMessage', port, message));
    port.onDisconnect.addListener(() => {
      connections.delete(end);
      forward('port.onDisconnect', port);
    });
  });
})();
