// Receives alerts on loopback, and checks them with the Standard Webhooks project's own library.
//
//     node tests/peers/receiver.js PORT
//
// PUT /NAME gives it that path's secret, and GET / lists what has been posted. `/flaky` fails the first attempt at each
// message, `/moved` redirects to `/hook`, and `/gone` answers 410.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

/** @type {Map<string, Webhook>} */
const verifiers = new Map();
/** @type {{ path: string, id: string, verified: boolean, body: unknown }[]} */
const received = [];

/**
 * @param {string} path
 * @param {string} body
 * @param {import("node:http").IncomingHttpHeaders} headers
 */
function isVerified(path, body, headers) {
  try {
    return verifiers.get(path)?.verify(body, /** @type {Record<string, string>} */ (headers)) !== undefined;
  } catch {
    return false;
  }
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function answer(request, response) {
  const [path, body] = [request.url ?? "", await text(request)];
  if (request.method === "PUT") verifiers.set(path, new Webhook(body));
  if (request.method !== "POST") return response.end(JSON.stringify(received));

  const id = String(request.headers["webhook-id"]);
  const isRepeat = received.some((earlier) => earlier.id === id);
  received.push({ path, id, verified: isVerified(path, body, request.headers), body: JSON.parse(body) });
  if (path === "/flaky" && !isRepeat) response.writeHead(503, { "retry-after": "1" });
  if (path === "/moved") response.writeHead(307, { location: "/hook" });
  if (path === "/gone") response.writeHead(410);
  return response.end();
}

createServer((request, response) => void answer(request, response)).listen(Number(process.argv[2]), "127.0.0.1", () => {
  console.log("listening");
});
