// Headroom's trouble never becomes the Worker's.

import assert from "node:assert/strict";
import { suite, test } from "node:test";

import { Response } from "miniflare";

import { reply, startRig, TOKEN } from "./rig.js";
import { eventually } from "./runtime.js";

/** @import { Reply } from "./rig.js" */

const busy = reply(503, { "retry-after": "0" });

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

  /** @type {[string, Reply[], number][]} */
  const lasting = [
    ["four tries", [busy, busy, busy, busy], 503],
    ["a Retry-After that outlasts waitUntil", [reply(503, { "retry-after": "60" })], 503],
    ["a wrong token", [reply(401)], 401],
    ["a redirect", [reply(307, { location: "/elsewhere" })], 307],
  ];
  for (const [trouble, replies, status] of lasting) {
    test(`it gives up aloud after ${trouble}`, async (t) => {
      const rig = await startRig(t, { replies });
      assert.equal((await rig.send("/")).status, 200);
      assert.doesNotMatch(await rig.logged(`Headroom answered ${status}`), new RegExp(TOKEN));
      assert.equal(rig.posts.length, replies.length);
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
