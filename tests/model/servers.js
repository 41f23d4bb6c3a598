// The real servers and weights that scripts/local-model.sh installs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import path from 'node:path';
import { Site, until } from '../harness/index.js';

export const DIR = path.join(process.env.TABWRIGHT_CACHE ?? path.join(os.homedir(), '.cache/tabwright'), 'local-model');
export const WEIGHTS = path.join(DIR, 'model.gguf');

/**
 * Starts a server on a free port for one test, and returns its address once `ready` answers. Its threads share the
 * cores with a browser, so they must not spin.
 */
export async function serve(context, ready, command) {
  const spare = await Site.start();
  const { port } = spare;
  await spare.close();
  const [file, args, env] = command(port);
  const server = spawn(path.join(DIR, file), args, { env: { PATH: process.env.PATH, HOME: DIR, OMP_WAIT_POLICY: 'PASSIVE', ...env }, stdio: 'ignore' });
  const exited = once(server, 'exit');
  process.once('exit', () => server.kill());
  context.after(() => (server.kill(), exited));
  const url = `http://127.0.0.1:${port}`;
  await until(() => fetch(url + ready).then((response) => response.ok, () => false), `${file} to start`, 120_000);
  return url;
}

export const llama = (context) =>
  serve(context, '/health', (port) => [
    'llama/bin/llama-server',
    [
      ...`--host 127.0.0.1 --port ${port} -c 8192 -np 1 --poll 0 -fa on --offline --no-ui --temp 0 -n 48`.split(' '),
      ...['-m', WEIGHTS, '--chat-template-file', path.join(import.meta.dirname, 'tools.jinja')],
    ],
  ]);

export const ollama = (context) =>
  serve(context, '/api/tags', (port) => [
    'ollama/bin/ollama',
    ['serve'],
    { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_MODELS: path.join(DIR, 'ollama-models'), OLLAMA_NO_CLOUD: '1' },
  ]);
