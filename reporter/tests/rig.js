// The subject Worker, and a loopback server that stands for Headroom and for the Worker's origin.

import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";

import { eventually, newRay, startWorker } from "./runtime.js";

/**
 * @import { IncomingMessage, ServerResponse } from "node:http"
 * @import { AddressInfo } from "node:net"
 * @import { WorkerOptions } from "./runtime.js"
 * @typedef {{ url: string, authorization: string, lost: number, body: string }} Post
 * @typedef {(response: ServerResponse) => void} Reply
 * @typedef {{ method?: string, headers?: Record<string, string>, query?: Record<string, unknown> }} Call
 */

export const TOKEN = "ingest-token";

/**
 * @param {{ after(cleanUp: () => Promise<void>): unknown }} test
 * @param {WorkerOptions & { replies?: Reply[], entrypoint?: string }} [options]
 *   `replies` answer the first posts, and the rest get 200.
 */
export async function startRig(test, { replies = [], entrypoint = "default", variables, config, dev } = {}) {
  /** @type {Post[]} */
  const posts = [];
  /** @type {ServerResponse[]} */
  const held = [];
  const peer = createServer((request, response) => {
    void text(request).then((body) => {
      const { url = "", headers } = request;
      if (url === "/hold") held.push(response);
      else if (url === "/mirror") response.end(JSON.stringify({ length: headers["content-length"], body }));
      else {
        const lost = Number(headers["headroom-lost-events"] ?? 0);
        posts.push({ url, authorization: headers.authorization ?? "", lost, body });
        (replies[posts.length - 1] ?? reply(200))(response);
      }
    });
  });
  await once(peer.listen(0, "127.0.0.1"), "listening");
  const PEER_URL = `http://127.0.0.1:${/** @type {AddressInfo} */ (peer.address()).port}`;
  const { logs, miniflare } = await startWorker("tests/subject.ts", {
    variables: { PEER_URL, HEADROOM_INGEST_URL: `${PEER_URL}/ingest/api`, HEADROOM_INGEST_TOKEN: TOKEN, ...variables },
    config,
    // Miniflare's front Worker would compress and buffer, and so hide what the subject does.
    dev: { ...dev, unsafeDirectSockets: [{ host: "127.0.0.1", entrypoint }] },
  });
  const direct = await miniflare.unsafeGetDirectURL(undefined, entrypoint);
  test.after(async () => {
    await miniflare.dispose();
    peer.close().closeAllConnections();
  });

  /** @param {string} ray */
  async function eventOf(ray) {
    const lines = () => posts.flatMap(({ body }) => body.split("\n"));
    /** @type {unknown} */
    const event = JSON.parse(await eventually("the event", () => lines().find((line) => line.includes(ray))));
    return /** @type {Record<string, unknown>} */ (event);
  }

  /**
   * Starts a request, and leaves its body to the caller. Objects in `query` are sent as JSON.
   *
   * @param {string} path
   * @param {Call} [call]
   */
  function open(path, { method = "POST", headers = {}, query = {} } = {}) {
    const [ray, url] = [newRay(), new URL(path, direct)];
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, JSON.stringify(value));
    const request = httpRequest(url, { method, agent: false, headers: { "cf-ray": ray, ...headers } });
    /** @type {Promise<IncomingMessage>} */
    const response = new Promise((resolve, reject) => request.on("response", resolve).on("error", reject));
    return { request, response, event: () => eventOf(ray) };
  }

  return {
    posts,
    logs,
    miniflare,
    open,
    eventOf,
    /**
     * @param {string} path
     * @param {Call & { body?: string }} [call]
     */
    async send(path, call = {}) {
      const opened = open(path, call);
      opened.request.end(call.body);
      const response = await opened.response;
      return {
        status: response.statusCode,
        headers: response.headers,
        body: await text(response),
        event: opened.event,
      };
    },
    held: () => eventually("the Worker to call its origin", () => held.shift()),
    /** @param {string} part */
    logged: (part) => eventually(`"${part}" in the log`, () => logs.find((line) => line.includes(part))),
  };
}

/**
 * @param {number} status
 * @param {Record<string, string>} [headers]
 * @returns {Reply}
 */
export function reply(status, headers) {
  return (response) => response.writeHead(status, headers).end("{}");
}
