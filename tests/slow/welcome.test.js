// What a person sees straight after an install.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Extension, until } from '../harness/index.js';

const welcomeTabs = async (ext) => (await ext.api('tabs.query', {})).filter(({ url }) => url.endsWith('/welcome.html'));

test('an install opens the welcome page once, in a browser that is not headless by name', async (context) => {
  const ext = await Extension.launch('chrome', { args: ['--user-agent=Mozilla/5.0 Chrome/150.0.0.0'] });
  context.after(() => ext.close());
  await until(async () => (await welcomeTabs(ext)).length, 'the welcome page');
  await ext.killWorker();
  await until(() => ext.send('build.get').catch(() => false), 'a new worker');
  assert.equal((await welcomeTabs(ext)).length, 1);
});
