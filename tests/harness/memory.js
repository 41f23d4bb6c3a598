// How much memory a module has. Its glue decodes every string from a view of that memory, which nothing else exposes.

/** In the module's world: sets `moduleBytes` at the module's next string. */
export function noteMemory() {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (view) {
    TextDecoder.prototype.decode = decode;
    globalThis.moduleBytes = view.buffer.byteLength;
    return decode.call(this, view);
  };
}

/**
 * The bytes of the background module's memory, which never shrinks, and of the JavaScript heap of Chrome's worker.
 * @param {import('./extension.js').Extension} ext
 */
export async function workerMemory(ext) {
  const worker = await (await ext.browser.waitForTarget((target) => target.type() === 'service_worker')).worker();
  await worker.evaluate(noteMemory);
  await ext.send('build.get');
  await worker.client.send('HeapProfiler.collectGarbage');
  return { module: await worker.evaluate('moduleBytes'), heap: (await worker.client.send('Runtime.getHeapUsage')).usedSize };
}
