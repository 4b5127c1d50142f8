// Runs a Worker in workerd, Cloudflare's own runtime, with no use of the internet.

import { randomBytes } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Miniflare } from "miniflare";

/**
 * @import { DevConfig, MiniflareWorkerConfig } from "miniflare"
 *
 * @typedef {object} WorkerOptions
 * @property {Record<string, string>} [variables] The text in the Worker's `env`.
 * @property {Partial<MiniflareWorkerConfig>} [config] Miniflare's settings for the Worker itself.
 * @property {DevConfig} [dev] Miniflare's settings for its surroundings, such as where its requests go.
 */

const REPORTER_FOLDER = dirname(import.meta.dirname);
const WORKER_NAME = "worker";

/** Every TypeScript file of the reporter, its example and its tests, as modules that workerd can load. */
function readModules() {
  const modules = globSync("**/*.ts", { cwd: REPORTER_FOLDER }).map((path) => {
    const contents = stripTypeScriptTypes(readFileSync(join(REPORTER_FOLDER, path), "utf8"));
    return /** @type {const} */ ([path, { type: "esm", contents }]);
  });
  return Object.fromEntries(modules);
}

/**
 * @param {string} mainModule Relative to the reporter's folder.
 * @param {WorkerOptions} options
 */
export async function startWorker(mainModule, { variables = {}, config = {}, dev = {} }) {
  const env = { ...config.env };
  for (const [name, value] of Object.entries(variables)) env[name] = { type: "text", value };
  const manifest = { mainModule, modulesRoot: REPORTER_FOLDER, modules: readModules() };

  /** @type {string[]} */
  const logs = [];
  const miniflare = new Miniflare({
    workers: [{ config: { name: WORKER_NAME, compatibilityDate: "2026-04-01", ...config, env, manifest }, dev }],
    host: "127.0.0.1",
    // Without this, Miniflare asks Cloudflare for one.
    cf: { colo: "GRU", asn: 64500, country: "BR" },
    // The registry would show this Worker to every other Miniflare on the machine.
    enableDevRegistry: false,
    handleStructuredLogs: ({ message }) => {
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
 * @param {Omit<WorkerOptions, "config">} [options]
 */
export function startExample(tenants, { variables, dev } = {}) {
  const accounts = tenants.map((tenant) => [`sk_${tenant}`, { tenant, keyId: `key_${tenant}` }]);
  return startWorker("example/worker.ts", {
    variables: { ACCOUNTS: JSON.stringify(Object.fromEntries(accounts)), ...variables },
    config: {
      env: {
        COUNTERS: { type: "durable-object", worker: WORKER_NAME, exportName: "Counter" },
        JOURNEYS: { type: "kv" },
      },
      exports: { Counter: { type: "durable-object", storage: "sqlite" } },
    },
    dev,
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
