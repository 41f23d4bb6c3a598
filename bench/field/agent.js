// Has a scripted solver take the model's place in a run of the extension's agent, and measures that run.
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

/** @typedef {[number, number]} Span From and to, in milliseconds. */

const FAILURE = /^(?:<untrusted[^>]*>\s*)?([A-Z]+(?:_[A-Z]+)*: .*)/;

/**
 * The times at which the page waits for the application: for the answer to a request, or for a document to load.
 * @param {any} page
 */
function watchApplication(page) {
  /** @type {Span[]} */
  const spans = [];
  /** @type {Map<unknown, number>} */
  const began = new Map();
  /** @param {unknown} what */
  const end = (what) => {
    if (began.has(what)) spans.push([Number(began.get(what)), performance.now()]);
    began.delete(what);
  };
  page.on('request', (/** @type {any} */ request) => {
    began.set(request, performance.now());
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) began.set(page, performance.now());
  });
  // One that is never answered, such as a stream of events, holds nothing up.
  page.on('requestfinished', end);
  page.on('load', () => end(page));
  return spans;
}

/** How much of `turns` is covered by any of `spans`. @param {Span[]} turns @param {Span[]} spans */
export function overlap(turns, spans) {
  let [total, reached] = [0, -Infinity];
  for (const [from, to] of [...spans].sort((one, other) => one[0] - other[0])) {
    for (const [start, end] of turns) total += Math.max(0, Math.min(to, end) - Math.max(from, reached, start));
    reached = Math.max(reached, to);
  }
  return total;
}

/** The messages since the model last spoke. @param {any[]} messages @returns {string[]} */
function news(messages) {
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1).filter(({ role }) => role !== 'system');
  return fresh.map(({ content }) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '')));
}

/**
 * @param {{ext: any, model: any, tab: any, trace: (text: string) => void}} stage
 * @param {string} wording
 * @param {import('./steps.js').Solver} solver
 */
export async function solve({ ext, model, tab, trace }, wording, solver) {
  /** @type {(request: {texts: string[], reply: (turn: unknown) => void}) => void} */
  let arrive;
  const request = () => /** @type {Promise<Parameters<typeof arrive>[0]>} */ (new Promise((resolve) => (arrive = resolve)));
  model.script();
  model.fallback = (/** @type {any} */ { body }) => new Promise((reply) => arrive({ texts: news(body.messages), reply }));
  const spans = watchApplication(tab.page);
  /** @type {Span[]} */
  const turns = [];
  let [tokens, run] = [0, /** @type {Promise<any>} */ (Promise.resolve())];
  /** @param {() => void} act */
  const next = async (act) => {
    const [began, asked] = [performance.now(), request()];
    act();
    const ended = run.then(({ entries }) => Promise.reject(new Error(`the run ended: ${JSON.stringify(entries.at(-1))}`)));
    const sent = await Promise.race([asked, ended]);
    turns.push([began, performance.now()]);
    tokens += countTokens(sent.texts.join('\n'));
    trace(sent.texts.join('\n'));
    return sent;
  };
  let latest = await next(() => (run = ext.chat(tab, wording, { fresh: true })));
  /** @param {import('./steps.js').Step[]} calls */
  const turn = async (...calls) => {
    trace(`> ${JSON.stringify(calls)}`);
    latest = await next(() => latest.reply({ calls }));
    const failure = latest.texts.map((text) => text.match(FAILURE)?.[1]).find(Boolean);
    if (failure) throw new Error(failure);
    return latest.texts.join('\n');
  };
  let [answer, failure] = ['', ''];
  try {
    answer = (await solver({ view: latest.texts.join('\n'), task: wording, turn })) ?? '';
  } catch (error) {
    failure = /** @type {Error} */ (error).message;
  }
  model.fallback = answer || 'Done.';
  latest.reply(model.fallback);
  const { id } = await run;
  const [all, own] = [turns.reduce((sum, [from, to]) => sum + to - from, 0), overlap(turns, spans)];
  return { conversation: id, answer, failure, turns: turns.length, tokens, applicationMs: own, addedMs: all - own };
}
