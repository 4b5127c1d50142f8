// An identity verification API with the limits of the `verify` preset. It verifies nobody.

import { note, requestId, withHeadroom } from "../headroom.ts";
import type { Counter } from "./counter.ts";

export { Counter } from "./counter.ts";

interface Env {
  /** JSON: each `Account`, by its API key. */
  ACCOUNTS: string;
  COUNTERS: DurableObjectNamespace<Counter>;
  JOURNEYS: KVNamespace;
}

interface Account {
  tenant: string;
  keyId: string;
  /** A publishable key ships in the browser, and may not read results. */
  publishable?: boolean;
}

interface Journey {
  tenant: string;
  token: string;
}

interface Call {
  request: Request;
  env: Env;
  minute: number;
  /** From the path. */
  journey: string;
}

const WINDOW_SECS = 60;
const JOURNEY_SECS = 3_600;
const LIMITS = { ip: 100, "tenant-init": 60, "tenant-submit": 30, "tenant-status": 600 };
const ROUTES = [
  route("POST", "/v1/verify/init", init),
  route("PUT", "/v1/verify/upload/:journey/:role", upload),
  route("GET", "/v1/verify/challenge/:journey/next", challenge),
  route("POST", "/v1/verify/submit", submit),
  route("GET", "/v1/verify/:journey", status),
];

class ApiError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }

  toResponse(request: Request): Response {
    const body = { error: this.code, message: this.message, requestId: requestId(request) };
    if (this.status !== 429) return Response.json(body, { status: this.status });
    const headers = { "retry-after": String(WINDOW_SECS) };
    return Response.json({ ...body, detail: { retry_after: WINDOW_SECS } }, { status: this.status, headers });
  }
}

const worker = {
  async fetch(request, env) {
    try {
      return await dispatch(request, env);
    } catch (error) {
      if (error instanceof ApiError) return error.toResponse(request);
      throw error;
    }
  },
} satisfies ExportedHandler<Env>;

export default withHeadroom(worker, {
  journey: { field: "verificationId", inResponseOf: ["/v1/verify/init"], inRequestOf: ["/v1/verify/submit"] },
});

function route(method: string, pathname: string, answer: (call: Call) => Promise<Response>) {
  return { method, pattern: new URLPattern({ pathname }), answer };
}

async function dispatch(request: Request, env: Env): Promise<Response> {
  const minute = Math.floor(Date.now() / 1_000 / WINDOW_SECS);
  if (request.method === "OPTIONS") return new Response(null, { status: 204 });
  if (request.method === "GET" && new URL(request.url).pathname === "/health") return Response.json({ ok: true });

  for (const { method, pattern, answer } of ROUTES) {
    const match = method === request.method && pattern.exec(request.url);
    if (!match) continue;
    const call = { request, env, minute, journey: match.pathname.groups.journey ?? "" };
    await spend(call, "ip", request.headers.get("cf-connecting-ip") ?? "unknown");
    return answer(call);
  }
  throw new ApiError(404, "not_found", "There is no such route.");
}

/** Every request that reaches a limit spends it, and every limit gives the same answer. */
async function spend({ request, env, minute }: Call, limit: keyof typeof LIMITS, subject: string): Promise<void> {
  const count = await env.COUNTERS.getByName(`${limit} ${minute} ${subject}`).increment();
  if (count <= LIMITS[limit]) return;
  note(request, { limit });
  console.log(JSON.stringify({ refused: requestId(request), limit }));
  throw new ApiError(429, "rate_limited", "Too many requests.");
}

async function admit(call: Call, limit: keyof typeof LIMITS): Promise<Account> {
  const accounts = new Map(Object.entries(JSON.parse(call.env.ACCOUNTS) as Record<string, Account>));
  const account = accounts.get(bearer(call.request));
  if (!account) throw new ApiError(401, "invalid_key", "The API key is unknown.");
  note(call.request, { tenant: account.tenant, key: account.keyId });
  await spend(call, limit, account.tenant);
  return account;
}

function bearer(request: Request): string {
  return request.headers.get("authorization")?.replace(/^Bearer /, "") ?? "";
}

async function requireJourney(env: Env, id: string, isOwn: (journey: Journey) => boolean): Promise<void> {
  const journey = /^ver_[\w-]{36}$/.test(id) && (await env.JOURNEYS.get<Journey>(id, "json"));
  if (!journey || !isOwn(journey)) throw new ApiError(404, "verification_not_found", "There is no such verification.");
}

async function init(call: Call): Promise<Response> {
  const { tenant } = await admit(call, "tenant-init");
  const [verificationId, token] = [`ver_${crypto.randomUUID()}`, crypto.randomUUID()];
  await call.env.JOURNEYS.put(verificationId, JSON.stringify({ tenant, token }), { expirationTtl: JOURNEY_SECS });
  return Response.json({ verificationId, token }, { status: 201 });
}

async function upload({ request, env, journey }: Call): Promise<Response> {
  await requireJourney(env, journey, ({ token }) => token === bearer(request));
  await request.body?.pipeTo(new WritableStream());
  return new Response(null, { status: 204 });
}

async function challenge({ request, env, journey }: Call): Promise<Response> {
  await requireJourney(env, journey, ({ token }) => token === bearer(request));
  return Response.json({ gesture: "turn_left" });
}

async function submit(call: Call): Promise<Response> {
  const account = await admit(call, "tenant-submit");
  const body = await call.request.json<{ verificationId?: unknown } | null>().catch(() => null);
  if (typeof body?.verificationId !== "string") throw new ApiError(400, "invalid_body", "Send a verificationId.");
  await requireJourney(call.env, body.verificationId, ({ tenant }) => tenant === account.tenant);
  return Response.json({ status: "processing" }, { status: 202 });
}

async function status(call: Call): Promise<Response> {
  const account = await admit(call, "tenant-status");
  if (account.publishable) throw new ApiError(403, "secret_key_required", "Read results from your server.");
  await requireJourney(call.env, call.journey, ({ tenant }) => tenant === account.tenant);
  return Response.json({ status: "processing" });
}
