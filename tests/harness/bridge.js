// Runs the `tabwright` binary with a data folder and ports of its own.
import { spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CHROME_LOOPBACK_FLAGS } from './launch.js';
import { BINARY, until } from './util.js';

const CALL_TIMEOUT_MS = 180_000;

/** Firefox has no flag that keeps it to loopback, so this adds a preference to whichever profile it is given. */
const OFFLINE_FIREFOX = `#!/bin/sh
for argument; do
  [ "$previous" = --profile ] && printf '\\nuser_pref("network.dns.disabled", true);' >> "$argument/user.js"
  previous=$argument
done
exec "${process.env.FIREFOX_PATH ?? '$(command -v firefox-esr || command -v firefox)'}" "$@"
`;

function isFree(port) {
  const server = net.createServer();
  return new Promise((resolve) => server.on('error', () => resolve(false)).listen(port, '127.0.0.1', () => server.close(() => resolve(true))));
}

/** The first of `count` free ports, below those that the system hands out, so that they stay free. */
async function freePorts(count) {
  for (;;) {
    const first = randomInt(20_000, 30_000);
    const free = await Promise.all(Array.from({ length: count }, (_, index) => isFree(first + index)));
    if (free.every(Boolean)) return first;
  }
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in some containers, an ended process stays listed.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export class Home {
  #children = [];
  #clients = [];

  static async create({ ports = 1 } = {}) {
    const home = new Home();
    home.dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tw-')));
    home.token = randomBytes(32).toString('hex');
    home.port = await freePorts(ports);
    home.env = {
      PATH: process.env.PATH,
      HOME: home.dir,
      TMPDIR: home.dir,
      TABWRIGHT_HOME: home.dir,
      TABWRIGHT_TOKEN: home.token,
      TABWRIGHT_PORT: ports === 1 ? `${home.port}` : `${home.port}-${home.port + ports - 1}`,
    };
    return home;
  }

  file(name, content) {
    const file = path.join(this.dir, name);
    if (content === undefined) return file;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** `{port, pid}` of the shared bridge, if one has announced itself. */
  get bridge() {
    try {
      return JSON.parse(fs.readFileSync(this.file('bridge.json')));
    } catch {
      return undefined;
    }
  }

  /** The flags that launch a headless browser which keeps to loopback. */
  launch(name, ...approve) {
    const flags = ['--launch', name, '--headless', ...approve.flatMap((rule) => ['--approve', rule])];
    if (name === 'firefox') {
      const script = this.file('firefox.sh', OFFLINE_FIREFOX);
      fs.chmodSync(script, 0o755);
      return [...flags, '--browser-path', script];
    }
    if (process.env.CHROME_PATH) flags.push('--browser-path', process.env.CHROME_PATH);
    return [...flags, ...['--disable-gpu', ...CHROME_LOOPBACK_FLAGS].map((flag) => `--browser-arg=${flag}`)];
  }

  /** Starts a command. What it writes gathers in `out` and `err`, and `ended` resolves to its exit status. */
  spawn(args, { env = {}, prefix = [], binary = BINARY } = {}) {
    const [command, ...rest] = [...prefix, binary, ...args];
    const child = Object.assign(spawn(command, rest, { env: { ...this.env, ...env } }), { out: '', err: '' });
    child.stdout.setEncoding('utf8').on('data', (text) => (child.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (child.err += text));
    child.ended = once(child, 'close').then(([status]) => status);
    this.#children.push(child);
    return child;
  }

  async run(args, { input = '', ...options } = {}) {
    const child = this.spawn(args, options);
    child.stdin.on('error', () => {}).end(input);
    return { status: await child.ended, out: child.out, err: child.err };
  }

  /** Starts `tabwright serve`, and waits until it listens. */
  async serve(args = [], options = {}) {
    const child = this.spawn(['serve', ...args], options);
    await until(() => child.err.includes('listening') || child.exitCode !== null, 'the bridge to listen', CALL_TIMEOUT_MS);
    if (child.exitCode !== null) throw new Error(`the bridge ended: ${child.err}`);
    return child;
  }

  /** Calls the HTTP API: a POST if there is a body, unless `method` is given. `headers` replace the token. */
  request(route, body, { method = body === undefined ? 'GET' : 'POST', headers = { authorization: `Bearer ${this.token}` } } = {}) {
    return fetch(`http://127.0.0.1:${this.bridge.port}/api${route}`, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  }

  async api(...request) {
    const response = await this.request(...request);
    return { status: response.status, body: await response.json() };
  }

  /** The official MCP client on `tabwright mcp`. `result` returns all of a call; `call` its text, or throws that. */
  async mcp(args = [], name = 'test client') {
    const client = new Client({ name, version: '1' });
    await client.connect(new StdioClientTransport({ command: BINARY, args: ['mcp', ...args], env: this.env }));
    client.result = (tool, values = {}, options = {}) =>
      client.callTool({ name: tool, arguments: values }, undefined, { timeout: CALL_TIMEOUT_MS, ...options });
    client.call = async (...call) => {
      const { content, isError } = await client.result(...call);
      if (isError) throw new Error(content[0].text);
      return content[0].text;
    };
    this.#clients.push(client);
    return client;
  }

  /** Pairs a browser of the harness, as the user does in the panel. */
  async pair(ext, name = '') {
    return ext.send('bridge.pair', { code: (await this.run(['pair'])).out, name });
  }

  async close() {
    await Promise.all(this.#clients.map((client) => client.close()));
    this.#children.forEach((child) => child.kill());
    await Promise.all(this.#children.map((child) => child.ended));
    const sessions = fs.existsSync(this.file('sessions')) ? fs.readdirSync(this.file('sessions')) : [];
    for (const name of sessions.filter((name) => fs.existsSync(this.file(`sessions/${name}/launch.json`)))) await this.run(['close', '--session', name]);
    const pid = this.bridge?.pid;
    if (pid && this.#children.every((child) => child.pid !== pid) && isRunning(pid)) {
      process.kill(pid);
      await until(() => !isRunning(pid));
    }
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A `Home` that is closed when the test ends. */
export async function homeFor(test, options) {
  const home = await Home.create(options);
  test.after(() => home.close());
  return home;
}
