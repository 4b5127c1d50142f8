// Headroom's trouble never becomes the Worker's.

import assert from "node:assert/strict";
import { suite, test } from "node:test";

import { Response } from "miniflare";

import { reply, startRig, TOKEN } from "./rig.js";
import { eventually } from "./runtime.js";

/** @import { Reply } from "./rig.js" */

/** It asks for a longer wait than `waitUntil` allows, so the request's own tries end at once. */
const awayForLong = reply(503, { "retry-after": "60" });

suite("delivery", { concurrency: 3 }, () => {
  /** @type {[string, Reply][]} */
  const passing = [
    ["silence", () => undefined],
    ["a dropped connection", (response) => response.destroy()],
    ["a 503", reply(503, { "retry-after": "1" })],
    ["a proxy's 502", reply(502)],
    ["a 429", reply(429)],
  ];
  for (const [trouble, first] of passing) {
    test(`the same event is sent again after ${trouble}`, async (t) => {
      const rig = await startRig(t, { replies: [first] });
      assert.equal((await rig.send("/")).status, 200);
      const second = await eventually("the second post", () => rig.posts[1]);
      assert.equal(second.body, rig.posts[0]?.body);
    });
  }

  test("the answer does not wait for the post", async (t) => {
    const rig = await startRig(t, { replies: [() => undefined] });
    const answer = await rig.send("/");
    await answer.event();
    assert.deepEqual([answer.status, rig.posts.length, rig.logs], [200, 1, []]);
  });

  test("an event outlasts 15 seconds without Headroom", async (t) => {
    let backAt = Infinity;
    let isDelivered = false;
    /** @type {Reply} */
    const awayAtFirst = (response) => {
      backAt = Math.min(backAt, Date.now() + 15_000);
      isDelivered = Date.now() >= backAt;
      if (isDelivered) reply(200)(response);
      else response.destroy();
    };
    const rig = await startRig(t, { replies: Array.from({ length: 20 }, () => awayAtFirst) });
    await rig.send("/");
    await eventually("the delivery", () => isDelivered);
    assert.equal(new Set(rig.posts.map(({ body }) => body)).size, 1);
    assert.deepEqual(rig.logs, []);
  });

  test("events that outlast their requests go with a later one, however often that fails", async (t) => {
    const rig = await startRig(t, { replies: [awayForLong, awayForLong, reply(200), awayForLong] });
    await rig.send("/first");
    await eventually("the first to be kept", () => rig.logs.length === 1);
    await rig.send("/second");
    await eventually("the second to be kept", () => rig.logs.length === 2);
    const kept = rig.posts.map(({ body }) => body).join("");

    await rig.send("/third");
    await rig.logged("Events kept in memory for a later request to send: 2");
    await rig.send("/fourth");
    const backlog = await eventually("the backlog", () => rig.posts[5]);
    assert.deepEqual([rig.posts[3]?.body, backlog.body], [kept, kept]);
    assert.ok(rig.posts.every(({ lost }) => lost === 0));
  });

  test("every event of a long outage is either delivered or counted as lost", async (t) => {
    const requests = 50;
    const rig = await startRig(t, { replies: Array.from({ length: requests }, () => awayForLong) });
    const headers = { "user-agent": "x".repeat(50_000) };
    for (let sent = 1; sent <= requests; sent++) {
      await rig.send("/", { headers });
      await eventually("the post to fail", () => rig.logs.length === sent);
    }

    await rig.send("/");
    const backlog = await eventually("the backlog", () => rig.posts[requests + 1]);
    const delivered = backlog.body.trim().split("\n").length;
    assert.deepEqual([delivered, rig.posts[requests]?.lost, backlog.lost], [39, requests - 39, 0]);
  });

  /** @type {[string, Reply, number][]} */
  const lasting = [
    ["a wrong token", reply(401), 401],
    ["a redirect", reply(307, { location: "/elsewhere" }), 307],
  ];
  for (const [trouble, refusal, status] of lasting) {
    test(`it gives up aloud after ${trouble}, and counts the loss`, async (t) => {
      const rig = await startRig(t, { replies: [refusal] });
      assert.equal((await rig.send("/")).status, 200);
      assert.doesNotMatch(await rig.logged(`Headroom answered ${status}. Events lost: 1`), new RegExp(TOKEN));
      assert.equal(rig.posts.length, 1);

      await (await rig.send("/")).event();
      assert.equal(rig.posts[1]?.lost, 1);
    });
  }

  /** @type {Record<string, string>[]} */
  const unusable = [
    { HEADROOM_INGEST_TOKEN: "" },
    { HEADROOM_INGEST_URL: "" },
    { HEADROOM_INGEST_URL: "http://headroom.invalid/ingest/api" },
  ];
  for (const variables of unusable) {
    test(`with ${JSON.stringify(variables)} the Worker answers, and warns once`, async (t) => {
      const handler = t.mock.fn(() => new Response());
      const rig = await startRig(t, { variables, dev: { outboundService: { type: "fetcher", handler } } });
      assert.equal((await rig.send("/", { query: { notes: { tenant: "acme" } } })).status, 200);
      // Its warning marks the end of the log.
      await rig.send("/", { query: { notes: {}, copy: true } });
      await rig.logged("a note was ignored");
      assert.match(rig.logs[0] ?? "", /nothing is reported until/);
      assert.deepEqual([rig.logs.length, handler.mock.callCount()], [2, 0]);
    });
  }
});
