// Does what a service worker cannot: makes a URL for a blob that is being saved, and hosts the built-in model's engine.
{
  const channel = new BroadcastChannel('blobs');
  channel.onmessage = ({ data }) => (data instanceof Blob ? channel.postMessage(URL.createObjectURL(data)) : URL.revokeObjectURL(data));

  chrome.runtime.onConnect.addListener((port) => {
    // A content script can open a port too.
    if (port.name !== 'engine' || port.sender?.url !== chrome.runtime.getURL('shim.js')) return;
    const left = new AbortController();
    port.onDisconnect.addListener(() => left.abort());
    /** @param {object} message */
    const tell = (message) => void (left.signal.aborted || port.postMessage(message));
    port.onMessage.addListener(async (job) => {
      try {
        await (await import('./engine.js')).run(job, (event) => tell({ event }), left.signal);
        tell({ end: true });
      } catch (fault) {
        tell({ fault: fault instanceof Error ? fault.message : String(fault) });
      }
    });
  });
}
