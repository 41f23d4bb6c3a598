// Usage: node bench/model/speed.js [--model smol] [--threads 1] [--rounds 3] [--lines 20]
// The built-in engine in Chromium beside native llama.cpp, with the same weights, prompt and threads, on the processor.
import { parseArgs } from 'node:util';
import { Extension, until } from '../../tests/harness/index.js';
import { Mirror } from '../../tests/model/mirror.js';
import { ollama, serve } from '../../tests/model/servers.js';

const defaults = { model: 'smol', threads: '1', rounds: '3', lines: '20' };
const { values } = parseArgs({ options: Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }])) });
const [model, threads, rounds, lines] = [values.model, Number(values.threads), Number(values.rounds), Number(values.lines)];
if (![threads, rounds, lines].every((count) => Number.isInteger(count) && count > 0)) throw new Error('--threads, --rounds and --lines take whole numbers above zero.');

const WRITTEN = 24;
const stops = [];
const context = { after: (stop) => stops.unshift(stop) };
const post = async (url, body) => (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json();

/** Each round starts with other words, so that little of it is cached. */
function chat(round) {
  const log = Array.from({ length: lines }, (_, day) => `On day ${day + 1} the keeper trimmed the wick and wrote down the weather.`);
  const messages = [{ role: 'user', content: `Log ${round}.\n${log.join('\n')}\nTell a long story about the keeper.` }];
  return { messages, max_tokens: WRITTEN, temperature: 0, cache_prompt: false };
}

async function row(name, timingsOf) {
  const all = [];
  for (let round = 0; round < rounds; round++) all.push(await timingsOf(chat(round)));
  const median = (key) => all.map((timings) => timings[key]).sort((a, b) => a - b)[rounds >> 1].toFixed(1);
  console.log(`| ${name} | ${all[0].prompt_n} | ${median('prompt_per_second')} | ${median('predicted_per_second')} |`);
}

/** Runs in the background, the only place that the engine answers. */
function askEngine(request, pieces, n_threads) {
  const port = globalThis.chrome.runtime.connect({ name: 'engine' });
  const load = { folder: 'weights', files: [...Array(pieces).keys()].map(String), options: { n_ctx: 4096, n_parallel: 1, n_threads, n_gpu_layers: 0, n_batch: 64, n_ubatch: 64 } };
  port.postMessage({ load, chat: request, keep_ms: 60_000 });
  globalThis.outcome = undefined;
  let timings;
  port.onMessage.addListener(({ event, fault }) => (event ? (timings = event.timings ?? timings) : (globalThis.outcome = { ...timings, fault })));
}

async function measureBuiltIn(weights) {
  const [mirror, ext] = await Promise.all([Mirror.start(weights), Extension.launch('chrome')]);
  context.after(() => Promise.all([ext.close(), mirror.site.close()]));
  await ext.send('built_in.install', { from: 'hub', hub: mirror.site.url(), name: mirror.name });
  const patiently = (probe) => until(() => new Promise((resolve) => setTimeout(resolve, 1000)).then(probe), 'the engine', 1_800_000);
  const status = await patiently(() => ext.send('built_in.get').then((now) => (now.fault || now.weights.stage === 'stored') && now));
  if (status.fault) throw new Error(status.fault.message);
  const worker = await (await ext.browser.waitForTarget((target) => target.type() === 'service_worker')).worker();
  await row('Built in', async (request) => {
    await worker.evaluate(askEngine, request, Math.ceil(status.weights.bytes / (8 << 20)), threads);
    const outcome = await patiently(() => worker.evaluate('outcome'));
    if (outcome.fault) throw new Error(outcome.fault);
    return outcome;
  });
}

try {
  const url = await ollama(context);
  const weights = (await post(`${url}/api/show`, { model })).modelfile?.match(/^FROM (.*)/m)[1];
  if (!weights) throw new Error(`Ollama has no model ${model}. scripts/local-model.sh adds smol, and scripts/bench-model.sh smollm3.`);
  console.log('| Engine | Prompt, tokens | Read, tokens a second | Written, tokens a second |\n|---|---|---|---|');
  await row('Ollama', async ({ messages }) => {
    const options = { num_thread: threads, num_ctx: 4096, num_predict: WRITTEN, temperature: 0 };
    const { prompt_eval_count: read, prompt_eval_duration: reading, eval_count: written, eval_duration: writing } = await post(`${url}/api/chat`, { model, messages, options, stream: false, keep_alive: 0 });
    return { prompt_n: read, prompt_per_second: (read / reading) * 1e9, predicted_per_second: (written / writing) * 1e9 };
  });
  const server = await serve(context, '/health', (port) => ['llama/bin/llama-server', ['-m', weights, ...`--host 127.0.0.1 --port ${port} -c 4096 -np 1 -t ${threads} --offline --no-ui`.split(' ')]]);
  await row('`llama-server`', async (request) => (await post(`${server}/v1/chat/completions`, request)).timings);
  await measureBuiltIn(weights);
} finally {
  for (const stop of stops) await stop();
}
