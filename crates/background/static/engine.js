// Forwards the background's jobs to wllama, one at a time. The build puts wllama into wllama/.
import { Wllama } from './wllama/index.js';

/**
 * @typedef {object} Job With nothing to load, it frees the engine's memory.
 * @property {{folder: string, files: string[], options: object}} [load] The pieces of the weights, in order.
 * @property {import('./wllama/index.js').ChatCompletionParams} chat
 * @property {number} keep_ms How long the weights then stay in memory.
 */

/** @type {{engine: Wllama, from: string} | undefined} */
let loaded;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let idle;
/** @type {string[]} llama.cpp gives the cause of a failure only in its log. */
let complaints = [];

const quiet = () => {};
const logger = { debug: quiet, log: quiet, warn: quiet, error: (/** @type {unknown} */ line) => void complaints.push(String(line)) };

async function unload() {
  const engine = loaded?.engine;
  loaded = undefined;
  await engine?.exit();
}

/** @param {NonNullable<Job['load']>} wanted */
async function load(wanted) {
  const from = JSON.stringify(wanted);
  if (loaded?.from === from) return loaded.engine;
  await unload();
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(wanted.folder);
  const pieces = await Promise.all(wanted.files.map(async (name) => (await folder.getFileHandle(name)).getFile()));
  const engine = new Wllama({ default: chrome.runtime.getURL('wllama/wllama.wasm') }, { logger });
  loaded = { engine, from };
  await engine.loadModel([new Blob(pieces)], wanted.options);
  if (!engine.getModelMetadata().hparams.nLayer) throw new Error('failed to load the model');
  return engine;
}

/**
 * @param {Job} job
 * @param {(event: object) => void} onData
 * @param {AbortSignal} abortSignal
 */
export function run(job, onData, abortSignal) {
  return navigator.locks.request('engine', { signal: abortSignal }, async () => {
    clearTimeout(idle);
    complaints = [];
    try {
      if (job.load) await (await load(job.load)).createChatCompletion({ ...job.chat, stream: true, onData, abortSignal });
      else await unload();
    } catch (fault) {
      if (abortSignal.aborted) return;
      await unload();
      throw new Error([...complaints.slice(0, 3), fault instanceof Error ? fault.message : fault].join('\n'), { cause: fault });
    } finally {
      idle = setTimeout(unload, job.keep_ms);
    }
  });
}
