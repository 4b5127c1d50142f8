// Runs the example Worker against a Headroom, trips its `ip` and `tenant-submit` limits, and prints each answer.
//
//     HEADROOM_URL=http://127.0.0.1:3000 HEADROOM_INGEST_TOKEN=… node reporter/tests/drive.js
//
// A new minute may empty the counters at any point, so each scene goes on until it has met its refusals.

import { fetch } from "miniflare";

import { eventually, newRay, startExample } from "./runtime.js";

/**
 * @import { Request } from "miniflare"
 * @typedef {{ tenant: string, ip: string, journey?: string | undefined, token?: string | undefined }} User
 * @typedef {{ requestId?: string, verificationId?: string, token?: string }} Body
 */

const SHARED_IP = "203.0.113.7";
/** More than two windows of the largest limit in play. */
const MAX_ROUNDS = 250;

const { HEADROOM_URL, HEADROOM_INGEST_TOKEN } = process.env;
if (!HEADROOM_URL || !HEADROOM_INGEST_TOKEN) {
  console.error("Set HEADROOM_URL and HEADROOM_INGEST_TOKEN.");
  process.exit(2);
}

/** @type {{ id: string, route: string, status: number, ip: string, tenant: string, journey: string | null }[]} */
const answers = [];
let delivered = 0;

/**
 * Reports pass through here only to be counted.
 *
 * @param {Request} report
 */
async function forward(report) {
  const response = await fetch(report);
  if (response.ok) delivered++;
  return response;
}

const { miniflare, logs } = await startExample(["acme", "globex", "initech"], {
  variables: { HEADROOM_INGEST_URL: new URL("/ingest/verify", HEADROOM_URL).href, HEADROOM_INGEST_TOKEN },
  dev: { outboundService: { type: "fetcher", handler: forward } },
});

/**
 * @param {User} user
 * @param {"init" | "upload" | "submit"} route
 * @returns {Promise<boolean>} Whether it was refused.
 */
async function call(user, route) {
  const { tenant, ip, journey = "", token = "" } = user;
  const { method, path, secret, body } = {
    init: { method: "POST", path: "init", secret: `sk_${tenant}`, body: "{}" },
    upload: { method: "PUT", path: `upload/${journey}/selfie`, secret: token, body: new Uint8Array(2_000) },
    submit: {
      method: "POST",
      path: "submit",
      secret: `sk_${tenant}`,
      body: JSON.stringify({ verificationId: journey }),
    },
  }[route];
  const ray = newRay();
  const headers = { authorization: `Bearer ${secret}`, "cf-connecting-ip": ip, "cf-ray": ray };
  const response = await miniflare.dispatchFetch(`http://api.example.com/v1/verify/${path}`, { method, headers, body });
  const { status } = response;
  if (!response.ok && status !== 429) throw new Error(`${route} answered ${status}: ${await response.text()}`);
  const answer = /** @type {Body} */ (status === 204 ? {} : await response.json());
  user.journey ??= answer.verificationId;
  user.token ??= answer.token;
  answers.push({ id: answer.requestId ?? `${ray}-GRU`, route, status, ip, tenant, journey: user.journey ?? null });
  return status === 429;
}

/** @param {(round: number) => Promise<boolean>} play */
async function untilRefused(play) {
  for (let round = 1; round <= MAX_ROUNDS; round++) if (await play(round)) return;
  throw new Error("no limit refused");
}

/** Two tenants' users behind one carrier's address upload frames until all are refused, and then so is a submit. */
async function shareAnAddress() {
  const users = ["acme", "globex", "acme", "globex"].map((tenant) => ({ tenant, ip: SHARED_IP }));
  for (const user of users) await call(user, "init");
  await untilRefused(async () => {
    let refused = 0;
    for (const user of users) if (await call(user, "upload")) refused++;
    if (refused < users.length) return false;
    for (const user of users) if (!(await call(user, "submit"))) return false;
    return true;
  });
}

/** A third tenant's users, each on an address of their own, finish faster than it may submit. */
async function outgrowATenant() {
  await untilRefused(async (round) => {
    const user = { tenant: "initech", ip: `198.51.100.${round}` };
    await call(user, "init");
    await call(user, "upload");
    return call(user, "submit");
  });
}

/**
 * Its answers are all alike, so the limit is taken from the Worker's own log.
 *
 * @param {string} id
 */
async function limitThatRefused(id) {
  const line = await eventually(`the log of ${id}`, () => logs.find((line) => line.includes(id)));
  return /"limit":"(.+?)"/.exec(line)?.[1];
}

try {
  await shareAnAddress();
  await outgrowATenant();
  await eventually("every report", () => {
    const complaint = logs.find((line) => line.startsWith("Headroom:"));
    if (complaint) throw new Error(complaint);
    return delivered >= answers.length;
  });
  const limits = await Promise.all(
    answers.map(async ({ id, status }) => (status === 429 ? limitThatRefused(id) : null)),
  );
  console.log(JSON.stringify(answers.map((answer, index) => ({ ...answer, limit: limits[index] }))));
} finally {
  await miniflare.dispose();
}
