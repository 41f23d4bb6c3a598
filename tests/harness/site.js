import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';

/** Makes Chrome refuse WebAssembly in content scripts. A test page's own scripts carry `nonce="test"`. */
export const STRICT_CSP = "script-src 'self' 'nonce-test'; script-src-attr 'unsafe-inline'";

const SELF_SIGNED = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -';

/** A loopback web server that notes what it receives. Each name under `localhost` counts as a site of its own. */
export class Site {
  /** `{method, host, path, query, headers, body, bytes}` for every request. */
  requests = [];
  #routes = new Map();
  #server;

  /** A `secure` site signs its own certificate, so its browser needs `acceptInsecureCerts`. */
  static async start({ secure = false } = {}) {
    const site = new Site();
    const serve = (request, response) => site.#serve(request, response).catch(() => response.destroy());
    const pem = secure && execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
    site.#server = secure ? https.createServer({ key: pem, cert: pem }, serve) : http.createServer(serve);
    await once(site.#server.listen(0, '127.0.0.1'), 'listening');
    return site;
  }

  get port() {
    return this.#server.address().port;
  }

  url(path = '/', host = '127.0.0.1') {
    return `${this.#server instanceof https.Server ? 'https' : 'http'}://${host}:${this.port}${path}`;
  }

  /** Serves `handle(request, response)` at `path`, and returns its URL. `request` is the noted one. */
  route(path, handle, host) {
    this.#routes.set(path, handle);
    return this.url(path, host);
  }

  /** Serves a page, and returns its URL. `strict` selects the JavaScript form of the content module in Chrome. */
  page(html, { path = `/page-${this.#routes.size}`, host, strict = false, headers = {} } = {}) {
    const whole = /^\s*<!doctype/i.test(html) ? html : `<!doctype html><title>Test page</title>${html}`;
    const body = strict ? whole.replaceAll('<script>', '<script nonce="test">') : whole;
    const head = { 'content-type': 'text/html; charset=utf-8', ...(strict && { 'content-security-policy': STRICT_CSP }) };
    return this.route(path, (_, response) => response.writeHead(200, { ...head, ...headers }).end(body), host);
  }

  received(path) {
    return this.requests.filter((request) => request.path === path);
  }

  async close() {
    this.#server.closeAllConnections();
    await once(this.#server.close(), 'close');
  }

  async #serve(incoming, response) {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, `http://${headers.host}`);
    const bytes = await buffer(incoming);
    const request = { method, host: url.hostname, path: url.pathname, query: url.search, headers, body: String(bytes), bytes };
    this.requests.push(request);
    const handle = this.#routes.get(url.pathname);
    if (handle) await handle(request, response);
    else response.writeHead(404, { 'content-type': 'text/html' }).end('<title>Not found</title><h1>Not found</h1>');
  }
}
