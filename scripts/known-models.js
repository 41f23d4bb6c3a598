// Rewrites the table of hosted models from LiteLLM's list:
//
//   node scripts/known-models.js model_prices_and_context_window.json "LiteLLM 1.114.2"
import fs from 'node:fs';

const PROVIDERS = ['openai', 'anthropic', 'gemini', 'deepseek', 'mistral', 'groq', 'xai'];
const [file, source] = process.argv.slice(2);

/** @param {number} dollars for one token */
const perMillion = (dollars) => Number((dollars * 1e6).toPrecision(6));

/**
 * The size of prompt above which the prices rise, and the factors for input and output. Empty if they never do.
 * @param {Record<string, number>} model
 */
function surcharge(model) {
  const steps = Object.keys(model).flatMap((key) => key.match(/^input_cost_per_token_above_(\d+)k_tokens$/)?.[1] ?? []);
  if (steps.length === 0) return [];
  const above = Math.min(...steps.map(Number));
  /** @param {string} price */
  const factor = (price) => Number(((model[`${price}_above_${above}k_tokens`] ?? model[price]) / model[price]).toPrecision(3));
  return [above * 1000, factor('input_cost_per_token'), factor('output_cost_per_token')];
}

const rows = new Map();
for (const [key, model] of Object.entries(JSON.parse(fs.readFileSync(file, 'utf8')))) {
  const { litellm_provider: provider, max_input_tokens: context, input_cost_per_token: input, output_cost_per_token: output } = model;
  const chats = ['chat', 'responses'].includes(model.mode) && model.supports_function_calling && !key.startsWith('ft:');
  if (!PROVIDERS.includes(provider) || !chats || !context || !input || !output) continue;
  const name = key.startsWith(`${provider}/`) ? key.slice(provider.length + 1) : key;
  const prices = [input, model.cache_read_input_token_cost || input, output].map(perMillion);
  rows.set(`${provider}/${name}`, [context, Boolean(model.supports_vision), ...prices, ...surcharge(model)].join('\t'));
}

const head = [
  `# Written by scripts/known-models.js from the model list of ${source} (MIT licence, copyright Berri AI).`,
  '# Model, context in tokens, vision, and US dollars for a million input, cached and output tokens.',
  '# Then, if a long prompt costs more: above how many tokens, and the factors for input and output.',
];
const lines = [...rows].map((row) => row.join('\t')).sort();
fs.writeFileSync(new URL('../crates/llm/src/known_models.tsv', import.meta.url), `${[...head, ...lines].join('\n')}\n`);
