// The example enforces the `verify` limits, so that what Headroom says of it means something.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startExample } from "./runtime.js";

/** @typedef {(route: string, key: string, ip: string) => Promise<number>} Call */

const currentMinute = () => Math.floor(Date.now() / 60_000);

/**
 * Plays again on a fresh Worker if a new minute emptied the counters.
 *
 * @template T
 * @param {(call: Call) => Promise<T>} play
 * @returns {Promise<T>}
 */
async function withinOneMinute(play) {
  const { miniflare } = await startExample(["acme", "globex"]);
  const minute = currentMinute();
  const result = await play(async (route, key, ip) => {
    const [method = "", path = ""] = route.split(" ");
    const headers = { authorization: `Bearer ${key}`, "cf-connecting-ip": ip };
    const response = await miniflare.dispatchFetch(`http://api.example.com${path}`, { method, headers });
    await response.arrayBuffer();
    return response.status;
  }).finally(() => miniflare.dispose());
  return minute === currentMinute() ? result : withinOneMinute(play);
}

for (const [route, max, status] of /** @type {const} */ ([
  ["POST /v1/verify/init", 60, 201],
  ["POST /v1/verify/submit", 30, 400],
  ["GET /v1/verify/ver_1", 600, 404],
])) {
  test(`a tenant has ${max} a minute of ${route}, failed ones included`, async () => {
    const statuses = await withinOneMinute(async (call) => {
      const statuses = [];
      for (let n = 0; n <= max; n++) statuses.push(await call(route, "sk_acme", `198.51.100.${n % 10}`));
      return [...statuses, await call(route, "sk_globex", "198.51.100.1")];
    });
    assert.deepEqual(statuses, [...Array.from({ length: max }, () => status), 429, status]);
  });
}

test("an address has 100 a minute over five routes, and its refusals spend no tenant's budget", async () => {
  const routes = ["POST init", "PUT upload/j/selfie", "GET challenge/j/next", "POST submit", "GET j"];
  const [ip, submit] = ["203.0.113.7", "POST /v1/verify/submit"];
  const [admitted, after] = await withinOneMinute(async (call) => {
    const free = async () => [await call("GET /health", "", ip), await call("OPTIONS /v1/verify/init", "", ip)];
    const admitted = new Set(await free());
    for (let n = 0; n < 20; n++) {
      for (const route of routes) admitted.add(await call(route.replace(" ", " /v1/verify/"), "wrong", ip));
    }
    const refused = new Set();
    for (let n = 0; n < 31; n++) refused.add(await call(submit, "sk_acme", ip));
    return [admitted, [refused, await free(), await call(submit, "sk_acme", "203.0.113.8")]];
  });
  assert.deepEqual(admitted, new Set([200, 204, 401, 404]));
  assert.deepEqual(after, [new Set([429]), [200, 204], 400]);
});
