// Uses each store of the built extension, and saves the result as the sample of this version: `./dev sample-stores`.
import fs from 'node:fs';
import path from 'node:path';
import { DIST, Extension, Model, Site, refOf, until } from '../harness/index.js';
import { TOPICS, serveTopic, slipperyBrief } from '../harness/research-web.js';
import { Mirror } from '../model/mirror.js';
import { base64, ended, signUpForm } from '../workflows/helpers.js';
import { exchange, shown } from './store.js';

const { version } = JSON.parse(fs.readFileSync(path.join(DIST, 'chrome/manifest.json')));
const file = (name) => path.join(import.meta.dirname, version, name);
if (fs.existsSync(file('records.json'))) throw new Error(`Version ${version} has its sample, which must stay as it is.`);

const [site, model, mirror, ext] = await Promise.all([Site.start(), Model.start(), Mirror.start(import.meta.filename), Extension.launch('chrome')]);
try {
  const config = { provider: 'custom', base_url: model.baseUrl, model: 'scripted', tier: 'full', context_tokens: 128_000, native_tools: true };
  await ext.send('models.save', { config, key: 'sample-key' });
  await ext.send('settings.update', { patch: { ...serveTopic(site, 'general'), traces: true, theme: 'dark', max_steps: 40, spending_cap: 2.5, saved_prompts: [{ name: 'stock', text: 'Is {{item}} in stock?' }] } });
  for (const permission of [
    { kind: 'grant', site: 'shop.example', act: true },
    { kind: 'flow', from: 'shop.example', to: 'notes.example' },
    { kind: 'search', host: 'search.example' },
    { kind: 'waiver', site: 'shop.example' },
    { kind: 'block', site: 'bank.example' },
  ]) await ext.send('permissions.add', { permission });
  await ext.send('secrets.save', { name: 'shop', origin: 'https://shop.example', kind: 'password', value: 'sample-password' });
  await ext.send('memory.save', { text: 'Prefers the café by the 车站' });
  await ext.send('profile.save', { profile: { fields: [['City', 'Lyon']] } });
  await ext.send('skills.save', { name: 'Short answers', text: '# Short answers\n\nAnswer in one line.' });
  await ext.send('adapters.save', { adapter: { name: 'shop', rules: ['shop.example'], notes: ['The basket is at /cart.'] } });
  await ext.send('adapters.enable', { name: 'github', enabled: false });

  const form = signUpForm(site, '/list');
  const { id: workflow } = await ext.send('workflows.save', { workflow: form.workflow });
  await ended(ext, (await ext.send('workflows.run', { id: workflow, csv_base64: base64('name\nFirst\nTaken\n') })).id);
  const schedule = { title: 'Weekly', task: { kind: 'workflow', id: workflow, values: { name: 'Later' } }, rule: { kind: 'calendar', hour: 9, minute: 30, weekdays: [1] } };
  await ext.send('schedules.control', { id: (await ext.send('schedules.save', { schedule })).id, control: 'pause' });

  const shop = await ext.open(site.page('<h1>Kettle</h1><p>Delivery is free over £40.</p>'), { mode: 'ask' });
  model.script(({ text }) => `Over £40 [E:${text.match(/ev_[0-9a-f]{16}/)} "free over £40"].`);
  await ext.chat(shop, 'When is delivery free?');

  const list = await ext.open(form.workflow.start_url);
  model.script(
    ({ text }) => ({
      calls: [
        ['scratchpad_write', { text: 'One name to add' }],
        ['screenshot', { region: [0, 0, 40, 40] }],
        ['set_field', { ref_id: refOf(text, 'Name'), text: 'Second' }],
        ['click_ax', { ref_id: refOf(text, 'Add') }],
      ],
    }),
    'The name is on the list.',
  );
  await ext.chat(list, 'Add the attached name', { context: [{ kind: 'file', name: 'name.txt', mime: 'text/plain', base64: base64('Second') }] });

  model.script(slipperyBrief('general'));
  const { id } = await ext.send('research.start', { question: TOPICS.general.question });
  await until(async () => (await ext.send('research.get', { id })).report, 'the report');
  await ext.send('bridge.pair', { code: `${'0'.repeat(64)}@${model.site.port}`, name: 'work' });

  // A download of weights that has got no byte yet.
  mirror.allowance = 0;
  await ext.send('built_in.install', { from: 'hub', hub: mirror.site.url(), name: mirror.name });
  await ext.send('built_in.pause');
  const { weights } = await ext.send('built_in.get');

  const save = (name, value) => fs.writeFileSync(file(name), `${JSON.stringify(value, null, 1)}\n`);
  const restored = await shown(ext);
  const backup = JSON.parse(await ext.send('backup.export', { offset: 0, with_keys: true }));

  // A run that is cut off while it waits for the model, with a message that it has not yet taken.
  model.script(() => undefined);
  const { id: conversation } = await ext.send('chat.open', { tab: shop.id, fresh: true });
  await ext.send('chat.send', { conversation, text: 'Describe the kettle' });
  await until(() => model.requests.length, 'the request');
  await ext.send('chat.send', { conversation, text: 'And its colour' });

  const sample = { shown: await shown(ext), batches: await ext.send('batches.list'), weights, restored };

  fs.mkdirSync(file(''), { recursive: true });
  save('records.json', await exchange(ext));
  save('backup.json', backup);
  save('expected.json', { ...sample, interrupted: conversation, modelPort: model.site.port });
} finally {
  await Promise.all([ext.close(), model.close(), site.close(), mirror.site.close()]);
}
