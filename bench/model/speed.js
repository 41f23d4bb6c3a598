// Usage: node bench/model/speed.js [--model smol] [--rounds 3] [--lines 8]
// The built-in engine in Chromium beside native llama.cpp, with the same weights and prompt, on one thread. It counts
// processor time, which other programs disturb less than the clock, and so it needs Linux.
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { Extension, until } from '../../tests/harness/index.js';
import { Mirror } from '../../tests/model/mirror.js';
import { ollama, serve } from '../../tests/model/servers.js';

const defaults = { model: 'smol', rounds: '3', lines: '8' };
const { values } = parseArgs({ options: Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }])) });
const [model, rounds, lines] = [values.model, Number(values.rounds), Number(values.lines)];
if (![rounds, lines].every((count) => Number.isInteger(count) && count > 0)) throw new Error('--rounds and --lines take whole numbers above zero.');

const WRITTEN = 48;
const stops = [];
const context = { after: (stop) => stops.unshift(stop) };
const post = async (url, body) => (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json();

const ask = (content, max_tokens) => ({ messages: [{ role: 'user', content }], max_tokens, temperature: 0 });

/** Of all the processes that this one has started. */
function processorSeconds(pid = process.pid) {
  try {
    const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 13).map(Number);
    const children = fs.readdirSync(`/proc/${pid}/task`).flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []);
    return children.reduce((sum, child) => sum + processorSeconds(child), pid === process.pid ? 0 : (user + system) / 100);
  } catch {
    // It has just ended.
    return 0;
  }
}

/** `send` gives the tokens that were `read` and `written`. A prompt is read with one token of reply, then continued from the cache. */
async function row(name, send) {
  const timed = async (request, key) => {
    const before = processorSeconds();
    const tokens = (await send(request))[key];
    return { tokens, rate: tokens / (processorSeconds() - before) };
  };
  await send(ask('Hello', 1));
  const [reads, writes] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const log = Array.from({ length: lines }, (_, day) => `On day ${day + 1} the keeper trimmed the wick and wrote down the weather.`);
    const prompt = `Log ${round}.\n${log.join('\n')}\nTell a long story about the keeper.`;
    reads.push(await timed(ask(prompt, 1), 'read'));
    writes.push(await timed(ask(prompt, WRITTEN), 'written'));
  }
  const median = (all) => all.map(({ rate }) => rate).sort((a, b) => a - b)[rounds >> 1].toFixed(1);
  console.log(`| ${name} | ${reads[0].tokens} | ${median(reads)} | ${median(writes)} |`);
}

const counts = ({ prompt_n: read, predicted_n: written }) => ({ read, written });

/** Runs in the background, the only place that the engine answers. */
function askEngine(request, pieces) {
  const port = globalThis.chrome.runtime.connect({ name: 'engine' });
  const load = { folder: 'weights', files: [...Array(pieces).keys()].map(String), options: { n_ctx: 4096, n_parallel: 1, n_threads: 1, n_gpu_layers: 0, n_batch: 64, n_ubatch: 64 } };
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
    await worker.evaluate(askEngine, request, Math.ceil(status.weights.bytes / (8 << 20)));
    const outcome = await patiently(() => worker.evaluate('outcome'));
    if (outcome.fault) throw new Error(outcome.fault);
    return counts(outcome);
  });
}

try {
  const url = await ollama(context);
  const weights = (await post(`${url}/api/show`, { model })).modelfile?.match(/^FROM (.*)/m)[1];
  if (!weights) throw new Error(`Ollama has no model ${model}. scripts/local-model.sh adds smol, and scripts/bench-model.sh smollm3.`);
  console.log('| Engine | Prompt, tokens | Read, tokens a second | Written, tokens a second |\n|---|---|---|---|');
  await row('Ollama', async ({ messages, max_tokens }) => {
    const options = { num_thread: 1, num_ctx: 4096, num_predict: max_tokens, temperature: 0 };
    const reply = await post(`${url}/api/chat`, { model, messages, options, stream: false });
    return { read: reply.prompt_eval_count, written: reply.eval_count };
  });
  const server = await serve(context, '/health', (port) => ['llama/bin/llama-server', ['-m', weights, ...`--host 127.0.0.1 --port ${port} -c 4096 -np 1 -t 1 --offline --no-ui`.split(' ')]]);
  await row('`llama-server`', async (request) => counts((await post(`${server}/v1/chat/completions`, request)).timings));
  await measureBuiltIn(weights);
} finally {
  for (const stop of stops) await stop();
}
