// Measures what the reporter adds to a request: `node reporter/tests/latency.js`.

import { setTimeout as sleep } from "node:timers/promises";

import { startRig } from "./rig.js";

const ROUNDS = 1_000;
const CASES = {
  "a 200": {},
  "a 429, with both bodies read": {
    headers: { "idempotency-key": "k", "content-type": "application/json" },
    body: JSON.stringify({ text: "x".repeat(1_000) }),
    query: { init: { status: 429 }, body: { error: "rate_limited" } },
  },
};

/** @type {(() => unknown)[]} */
const cleanUps = [];
const owner = { after: (/** @type {() => unknown} */ cleanUp) => cleanUps.push(cleanUp) };
const rigs = { bare: await startRig(owner, { entrypoint: "bare" }), wrapped: await startRig(owner) };

for (const [name, call] of Object.entries(CASES)) {
  const sides = Object.entries(rigs).map(([side, rig]) => ({ side, rig, times: /** @type {number[]} */ ([]) }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { rig, times } of sides) {
      const start = performance.now();
      await rig.send("/", call);
      times.push(performance.now() - start);
      // Lets the report end, so that it is not charged to the other side.
      await sleep(5);
    }
  }
  for (const { side, times } of sides) {
    times.sort((a, b) => a - b);
    const percentile = (/** @type {number} */ share) => times[ROUNDS * share]?.toFixed(2) ?? "";
    console.log(`${name}, ${side}: median ${percentile(0.5)} ms, p95 ${percentile(0.95)} ms`);
  }
}
for (const cleanUp of cleanUps) await cleanUp();
