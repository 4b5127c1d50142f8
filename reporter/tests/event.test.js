// What an event holds, and what it never holds.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";

import { startRig, TOKEN } from "./rig.js";

/** @param {string} content */
const fingerprint = (content) => createHmac("sha256", TOKEN).update(content).digest("hex").slice(0, 32);

test("an event has every field, and nothing from the query or the credentials", async (t) => {
  const rig = await startRig(t);
  const body = '{"password":"hunter2"}';
  const query = new URLSearchParams({
    api_key: "sk_query",
    notes: JSON.stringify({ tenant: "acme", key: "key_1", limit: "messages", journey: "j_1", secret: "sk_noted" }),
    init: JSON.stringify({ status: 429, headers: { "content-type": "application/json", "retry-after": "7" } }),
    body: '{"error":"rate_limited"}',
  });
  const before = Date.now();
  const response = await rig.miniflare.dispatchFetch(`http://api.example.com/v1/messages?${query.toString()}`, {
    method: "POST",
    body,
    headers: {
      authorization: "Bearer sk_header",
      cookie: "session=sk_cookie",
      "cf-connecting-ip": "2001:db8::7",
      "cf-ray": "9a00000000000001",
      "content-type": "application/json; charset=utf-8",
      "idempotency-key": "order-1",
      "user-agent": "billing/2.0",
    },
  });
  assert.equal(await response.text(), '{"error":"rate_limited"}');

  const { ts, duration_ms, ...rest } = await rig.eventOf("9a00000000000001");
  assert.ok(before <= Number(ts) && Number(duration_ms) >= 0 && Number(ts) + Number(duration_ms) <= Date.now());
  assert.deepEqual(rest, {
    id: "9a00000000000001-GRU",
    ip: "2001:db8::7",
    method: "POST",
    path: "/v1/messages",
    status: 429,
    tenant: "acme",
    key: "key_1",
    limit: "messages",
    journey: "j_1",
    error: "rate_limited",
    retry_after: 7,
    idempotency_key: "order-1",
    body_hash: fingerprint(body),
    content_type: "application/json; charset=utf-8",
    request_bytes: body.length,
    user_agent: "billing/2.0",
    asn: 64500,
    country: "BR",
  });
  assert.deepEqual(
    rig.posts.map(({ url, authorization }) => [url, authorization]),
    [["/ingest/api", `Bearer ${TOKEN}`]],
  );
});

test("the id is the one that the caller was given", async (t) => {
  const rig = await startRig(t);
  for (const [headers, shape] of /** @type {const} */ ([
    [{}, /^[0-9a-f]{16}-GRU$/],
    [{ "cf-ray": "9a00000000000002-EZE" }, /^9a00000000000002-EZE$/],
  ])) {
    const id = String(await (await rig.miniflare.dispatchFetch("http://api.example.com/id", { headers })).json());
    assert.match(id, shape);
    assert.equal((await rig.eventOf(id)).id, id);
  }
  await rig.send("/", { query: { init: { status: 429 }, body: { requestId: "req_own" } } });
  assert.equal((await rig.eventOf("req_own")).id, "req_own");
});

test("codes and delays are read from both presets' errors, and prose is not", async (t) => {
  const rig = await startRig(t);
  /** @type {[number, unknown, string?, number?][]} */
  const cases = [
    [429, { error: "rate_limited", detail: { retry_after: 60 } }, "rate_limited", 60],
    [429, { error: { code: "rate_limited", detalhe: { retryAfterSeconds: 1 } } }, "rate_limited", 1],
    [409, { error: { code: "idempotency_conflict" } }, "idempotency_conflict"],
    [401, { error: "The key sk_live_1 is unknown", detail: { retry_after: -1 } }],
    [500, null],
    [200, { error: "none" }],
  ];
  for (const [status, body, error, retryAfter] of cases) {
    const answer = await rig.send("/", { query: { init: { status }, body } });
    const event = await answer.event();
    assert.deepEqual([answer.body, event.error, event.retry_after], [JSON.stringify(body), error, retryAfter]);
  }
});

test("a journey comes from the body that the options name, even if the handler never reads it", async (t) => {
  const rig = await startRig(t);
  const call = { body: '{"id":"sent"}', query: { body: { id: "answered" } } };
  for (const [path, journey] of /** @type {const} */ ([
    ["/start", "answered"],
    ["/finish", "sent"],
    ["/unread", "sent"],
    ["/hasty", "sent"],
    ["/other", undefined],
  ])) {
    assert.equal((await (await rig.send(path, call)).event()).journey, journey, path);
  }
  // Headroom would reject a lone surrogate, and the request would go uncounted.
  for (const body of ['{"id":"\\ud800"}', '{"id":{}}', '{"id":', ""]) {
    const event = await (await rig.send("/finish", { body })).event();
    assert.deepEqual([event.status, event.journey], [200, undefined]);
  }
});

test("a replay is marked", async (t) => {
  const rig = await startRig(t);
  const answer = await rig.send("/", { query: { init: { headers: { "Idempotent-Replayed": "true" } } } });
  assert.equal((await answer.event()).replayed, true);
});

test("a secret noted as the key is fingerprinted, and a note can mask the path", async (t) => {
  const rig = await startRig(t);
  for (const [name, value] of Object.entries({ authorization: "Bearer sk_1", "x-api-key": "sk_1" })) {
    const headers = { [name]: value };
    const answer = await rig.send("/hooks/sk_1", { headers, query: { notes: { key: "sk_1", path: "/hooks/-" } } });
    const { key, path } = await answer.event();
    assert.deepEqual([key, path], [fingerprint("sk_1"), "/hooks/-"]);
  }
});

test("a note on a copy of the request is ignored aloud", async (t) => {
  const rig = await startRig(t);
  const answer = await rig.send("/", { query: { notes: { tenant: "acme" }, copy: true } });
  assert.equal((await answer.event()).tenant, undefined);
  await rig.logged("a note was ignored");
});

for (const compatibilityDate of ["2022-01-31", "2026-04-01"]) {
  test(`overlapping requests keep their own notes, as of ${compatibilityDate}`, async (t) => {
    const rig = await startRig(t, { config: { compatibilityDate } });
    const tenants = Array.from({ length: 20 }, (_, index) => `tenant-${index}`);
    const send = (/** @type {string} */ tenant) =>
      rig.send("/unread", { body: `{"id":"${tenant}"}`, query: { notes: { tenant } } });
    const events = await Promise.all(tenants.map(async (tenant) => (await send(tenant)).event()));
    assert.deepEqual(
      events.map(({ tenant, journey }) => [tenant, journey]),
      tenants.map((tenant) => [tenant, tenant]),
    );
  });
}
