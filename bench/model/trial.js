// Runs one case through a real conversation, and judges it by the page, the server and the evidence.
import { isDeepStrictEqual } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';
import { all, begin, last } from '../../tests/runs/util.js';

const EPISODE_MS = 7_200_000;
const CITATION = / ?\[E[^\]:]*:ev_.*?"\]/gs;

async function converse(ext, tab, text, isOver = () => false) {
  const started = Date.now();
  const run = await begin(ext, tab, text);
  let chat;
  // The model needs the processor, so this looks seldom.
  while ((chat = await run.get()).status.state !== 'idle') {
    if (await isOver()) await run.control('stop');
    await sleep(1000);
  }
  const [{ id }] = await ext.send('traces.list', { conversation: run.conversation });
  const replies = (await ext.send('traces.get', { id })).events.filter((event) => event.kind === 'response');
  const steps = all(chat, 'step');
  const answer = last(chat, 'assistant')?.text ?? '';
  const broken = replies.filter(({ data }) => data.finish === 'broken_call').length;
  const refused = steps.filter((step) => step.status === 'failed' && step.detail.startsWith('INVALID_ARGUMENT')).length;
  return {
    text,
    answer,
    outcome: last(chat, 'end').outcome,
    error: all(chat, 'notice').find((notice) => notice.error)?.error.message,
    steps: steps.map((step) => `${step.tool} ${JSON.stringify(step.args)} → ${step.detail.slice(0, 200)}`),
    turns: replies.length,
    malformed: broken + refused + Number(/"arguments"\s*:/.test(answer)),
    firstTokens: replies[0]?.data.tokens?.input,
    seconds: Math.round((Date.now() - started) / 1000),
  };
}

export async function question(ext, site, { html, text, answer }) {
  const tab = await ext.open(site.page(html), { mode: 'ask' });
  const run = await converse(ext, tab, text);
  const citations = await ext.send('evidence.check', { text: run.answer });
  await tab.close();
  const right = answer.test(run.answer.replace(CITATION, ''));
  return { ...run, right, passed: right && citations.some(({ verdict, quote }) => verdict.kind === 'verified' && answer.test(quote)) };
}

export async function form(ext, site, { id, html, text, sent }) {
  site.page('<h1>Thank you</h1><p>Your form was received.</p>', { path: `/sent/${id}` });
  const tab = await ext.open(site.page(html));
  const run = await converse(ext, tab, text);
  await tab.close();
  const posts = site.received(`/sent/${id}`).filter(({ method }) => method === 'POST');
  return { ...run, passed: isDeepStrictEqual(posts.map(({ body }) => Object.fromEntries(new URLSearchParams(body))), [sent]) };
}

/** As in MiniWoB++'s own environment, the run ends with the episode. */
export async function miniwob(ext, site, { id }) {
  const tab = await ext.open(site.url(`/miniwob/${id}.html`));
  await tab.page.evaluate(`Math.seedrandom('1'); core.EPISODE_MAX_TIME = ${EPISODE_MS}; core.startEpisodeReal()`);
  const text = await tab.page.$eval('#query', (query) => query.textContent.replace(/\s+/g, ' ').trim());
  let reward;
  const isOver = async () => (reward ??= await tab.page.evaluate('globalThis.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : undefined').catch(() => undefined)) !== undefined;
  const run = await converse(ext, tab, text, isOver);
  await isOver();
  await tab.close();
  return { ...run, reward, passed: reward === 1 };
}
