// The Worker behaves as it would without the reporter, and is reported whatever it does.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startRig } from "./rig.js";
import { newRay } from "./runtime.js";

const IDEMPOTENT_JSON = { "idempotency-key": "k", "content-type": "application/json" };

test("other handlers and `this` are kept", async (t) => {
  const rig = await startRig(t);
  const worker = /** @type {{ scheduled(): Promise<{ outcome: string }> }} */ (
    /** @type {unknown} */ (await rig.miniflare.getWorker())
  );
  assert.equal((await worker.scheduled()).outcome, "ok");
  assert.equal((await rig.send("/ticks")).body, "1");
});

test("an exception is reported as a 500, and still thrown", async (t) => {
  const rig = await startRig(t);
  for (const path of ["/throw", "/reject"]) {
    const answer = await rig.send(path, { query: { notes: { tenant: "acme" } } });
    const { status, error, tenant } = await answer.event();
    assert.deepEqual([answer.status, status, error, tenant], [500, 500, "uncaught_exception", "acme"]);
    const caught = await rig.miniflare.dispatchFetch(`http://api.example.com${path}`);
    assert.match(await caught.text(), /RangeError: the handler's own/);
  }
});

test("a WebSocket opens", async (t) => {
  const rig = await startRig(t);
  const headers = { upgrade: "websocket", "cf-ray": newRay() };
  const { webSocket } = await rig.miniflare.dispatchFetch("http://api.example.com/socket", { headers });
  assert.ok(webSocket);
  const echo = new Promise((resolve) => {
    webSocket.addEventListener("message", ({ data }) => {
      resolve(data);
    });
  });
  webSocket.accept();
  webSocket.send("ping");
  assert.equal(await echo, "ping");
  assert.equal((await rig.eventOf(headers["cf-ray"])).status, 101);
  webSocket.close();
});

test("bodies that were copied keep their content and declared length", async (t) => {
  const rig = await startRig(t);
  const proxied = await rig.send("/proxy", { headers: IDEMPOTENT_JSON, body: "[1]" });
  assert.deepEqual(JSON.parse(proxied.body), { length: "3", body: "[1]" });
  assert.ok((await proxied.event()).body_hash);
  const failed = await rig.send("/", { query: { init: { status: 400 }, body: { error: "x" } } });
  assert.deepEqual([failed.headers["content-length"], (await failed.event()).error], ["13", "x"]);
});

test("only small text is hashed, and all else arrives whole", async (t) => {
  const rig = await startRig(t);
  const chunked = { ...IDEMPOTENT_JSON, "transfer-encoding": "chunked" };
  for (const [headers, size, isHashed] of /** @type {const} */ ([
    [IDEMPOTENT_JSON, 65_536, true],
    [IDEMPOTENT_JSON, 65_537, false],
    [chunked, 65_536, true],
    [chunked, 65_537, false],
    [chunked, 8_000_000, false],
    [{ ...IDEMPOTENT_JSON, "content-type": "image/jpeg" }, 10, false],
    [{ ...IDEMPOTENT_JSON, "content-type": "multipart/form-data; boundary=a+json" }, 10, false],
  ])) {
    const body = "x".repeat(size);
    const answer = await rig.send("/echo", { headers, body });
    assert.ok(answer.body === body, `${size} bytes`);
    assert.equal("body_hash" in (await answer.event()), isHashed, `${size} bytes`);
  }
});

test("an unfinished upload streams through, and is reported", async (t) => {
  const rig = await startRig(t);
  const { request, response, event } = rig.open("/echo", { headers: IDEMPOTENT_JSON });
  request.write("first");
  const echoed = await response;
  await once(echoed, "readable");
  assert.equal((await event()).body_hash, undefined);
  request.end(" second");
  assert.equal(await text(echoed), "first second");
});

test("an unfinished response streams through, and is reported", async (t) => {
  const rig = await startRig(t);
  const { request, response, event } = rig.open("/drip");
  request.end();
  const dripping = await response;
  await once(dripping, "readable");
  assert.equal((await event()).status, 400);
  (await rig.held()).end();
  assert.equal(await text(dripping), '{"error":"late"}');
});

test("a refusal is sent even if the request's body never comes", async (t) => {
  const rig = await startRig(t);
  const { request, response, event } = rig.open("/hasty", { headers: { "content-length": "100" } });
  request.flushHeaders();
  assert.equal((await response).statusCode, 429);
  assert.equal((await event()).status, 429);
  assert.deepEqual(rig.logs, []);
  request.destroy();
});

test("a refusal that is ready before the request's body still gets its journey", async (t) => {
  const rig = await startRig(t);
  const body = '{"id":"late"}';
  const { request, response, event } = rig.open("/hasty", { headers: { "content-length": String(body.length) } });
  request.flushHeaders();
  await sleep(100);
  request.end(body);
  assert.deepEqual([(await response).statusCode, (await event()).journey], [429, "late"]);
});

test("a request whose client hangs up is reported", async (t) => {
  const rig = await startRig(t);
  const { request, response, event } = rig.open("/held");
  request.end();
  const origin = await rig.held();
  request.destroy();
  await assert.rejects(response);
  // A round trip, so that the runtime has seen the connection close.
  await rig.send("/");
  origin.end();
  assert.equal((await event()).status, 200);
});
