// A model hub on loopback, with one file of weights. As the real one does, it sends a download on to another host.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { Site } from '../harness/index.js';

const COMMIT = 'c0ffee'.padEnd(40, '0');

export class Mirror {
  name = 'local/smol/SmolLM2-135M-Q8_0.gguf';
  /** How many more bytes it sends before it cuts each connection. */
  allowance = Infinity;

  static async start(weights) {
    const mirror = new Mirror();
    const site = (mirror.site = await Site.start());
    const hash = createHash('sha256');
    for await (const bytes of fs.createReadStream(weights)) hash.update(bytes);
    const [{ size }, oid, path] = [fs.statSync(weights), hash.digest('hex'), mirror.name.split('/')[2]];
    const json = (value) => (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    site.route('/api/models/local/smol', json({ sha: COMMIT, cardData: { license: 'apache-2.0' } }));
    site.route(`/api/models/local/smol/tree/${COMMIT}`, json([{ type: 'file', path, size, lfs: { oid, size } }]));
    const location = site.route('/stored', (request, response) => mirror.#send(weights, size, request, response), 'files.localhost');
    site.route(`/local/smol/resolve/${COMMIT}/${path}`, (_, response) => response.writeHead(302, { location }).end());
    return mirror;
  }

  /** The first byte that each request asked for. */
  get starts() {
    return this.site.received('/stored').map(({ headers }) => Number(headers.range?.match(/\d+/)[0] ?? 0));
  }

  async #send(weights, size, request, response) {
    const start = this.starts.at(-1);
    const range = request.headers.range && { 'content-range': `bytes ${start}-${size - 1}/${size}` };
    response.writeHead(range ? 206 : 200, { 'content-length': size - start, ...range });
    for await (const bytes of fs.createReadStream(weights, { start, highWaterMark: 1 << 20 })) {
      if ((this.allowance -= bytes.length) < 0 || response.destroyed) return response.destroy();
      await new Promise((resolve) => response.write(bytes, resolve));
    }
    response.end();
  }
}
