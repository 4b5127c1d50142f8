// Runs a Worker in workerd, Cloudflare's own runtime, with no use of the internet.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";
import { Miniflare } from "miniflare";

/** @typedef {{ bindings?: Record<string, string>, [option: string]: unknown }} WorkerOptions Miniflare's. */

/**
 * @param {string} entry Relative to this folder.
 * @param {WorkerOptions} options
 */
export async function startWorker(entry, options) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    format: "esm",
    external: ["cloudflare:*"],
    write: false,
  });
  /** @type {string[]} */
  const logs = [];
  const miniflare = new Miniflare({
    compatibilityDate: "2026-04-01",
    ...options,
    modules: true,
    script: outputFiles.map(({ text }) => text).join(""),
    host: "127.0.0.1",
    // Without this, Miniflare asks Cloudflare for one.
    cf: { colo: "GRU", asn: 64500, country: "BR" },
    handleStructuredLogs: (/** @type {{ message: string }} */ { message }) => {
      logs.push(message);
    },
  });
  await miniflare.ready;
  return { logs, miniflare };
}

/**
 * Each tenant's API key is `sk_` and its name.
 *
 * @param {string[]} tenants
 * @param {WorkerOptions} [options]
 */
export function startExample(tenants, options = {}) {
  const accounts = tenants.map((tenant) => [`sk_${tenant}`, { tenant, keyId: `key_${tenant}` }]);
  return startWorker("../example/worker.ts", {
    ...options,
    bindings: { ACCOUNTS: JSON.stringify(Object.fromEntries(accounts)), ...options.bindings },
    durableObjects: { COUNTERS: { className: "Counter", useSQLite: true } },
    kvNamespaces: ["JOURNEYS"],
  });
}

export function newRay() {
  return randomBytes(8).toString("hex");
}

/**
 * Waits for something that happens in the background. The deadline is generous: it times nothing.
 *
 * @template T
 * @param {string} what
 * @param {() => T | undefined | false} attempt
 * @returns {Promise<T>}
 */
export async function eventually(what, attempt) {
  for (let tries = 0; tries < 6_000; tries++) {
    const value = attempt();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`gave up waiting for ${what}`);
}
