// Reports each request of a Cloudflare Worker to Headroom, after it is answered. Copy this one file. MIT licence.
//
// Each request posts its own event. A batch would have to wait in the isolate, which may be evicted at any time,
// and Headroom already gathers small posts into one commit.

/** What only the handler knows. A note wins over what the reporter would have found. */
export interface Notes {
  /** Note it once the key is verified. */
  tenant?: string | undefined;
  /** The id of the API key, not its secret. */
  key?: string | undefined;
  /** The limit that refused, as the policy names it. */
  limit?: string | undefined;
  journey?: string | undefined;
  error?: string | undefined;
  id?: string | undefined;
  /** For a path that holds a secret. */
  path?: string | undefined;
}

export interface Options {
  /** Where the journey is when the path lacks it: a top-level JSON field, and the paths whose bodies hold it. */
  journey?: { field: string; inRequestOf?: string[]; inResponseOf?: string[] };
}

interface Settings {
  HEADROOM_INGEST_URL?: string;
  HEADROOM_INGEST_TOKEN?: string;
}

interface Destination {
  url: string;
  token: string;
}

const MAX_BODY_BYTES = 64 * 1024;
const BODY_TIMEOUT_MS = 3_000;
/** Under load, Headroom takes up to five seconds to say so. */
const POST_TIMEOUT_MS = 6_000;
const RETRY_DELAYS_MS = [500, 2_000, 8_000];
/** `waitUntil` ends 30 seconds after the response, and reading bodies may have taken a part of that. */
const DELIVERY_TIMEOUT_MS = 25_000;

// Not by `ctx`, which requests share under older compatibility dates.
const notesByRequest = new WeakMap<object, Notes>();
const warned = new Set<string>();

/** Wraps `fetch`. Every handler still runs with the original object as `this`. */
export function withHeadroom<Handler extends Required<Pick<ExportedHandler<never>, "fetch">>>(
  handler: Handler,
  options: Options = {},
): Handler {
  const fetch: ExportedHandlerFetchHandler<Settings> = (request, env, ctx) => {
    const notes: Notes = {};
    notesByRequest.set(request, notes);
    let answer: Promise<Response> | undefined;
    const handle = () => (answer ??= (async () => handler.fetch(request, env as never, ctx))());
    const reported = report(request, env, options, notes, handle).catch((error: unknown) => {
      console.warn(`Headroom: a request went unreported: ${String(error)}`);
    });
    // Before the answer, so that a request whose client hangs up is reported too: it has spent budget.
    ctx.waitUntil(reported);
    return handle();
  };
  return { ...boundMembers(handler), fetch };
}

/** Adds to the event of `request`, which must be the object that `fetch` was given. */
export function note(request: Request<unknown, unknown>, notes: Notes): void {
  const known = notesByRequest.get(request);
  if (known) Object.assign(known, notes);
  else warnOnce("a note was ignored, because its request is not the one that `fetch` was given");
}

/** The ray id as the `cf-ray` response header shows it, `<16 hex>-<colo>`. Off Cloudflare, the digits are random. */
export function requestId(request: Request<unknown, unknown>): string {
  const notes = notesByRequest.get(request) ?? {};
  const ray = request.headers.get("cf-ray") ?? hex(crypto.getRandomValues(new Uint8Array(8)));
  const colo = word(field(request.cf, "colo"));
  return (notes.id ??= colo && !ray.includes("-") ? `${ray}-${colo}` : ray);
}

/** Calls `handle` itself, to copy the request's body before the handler, and the response's before the runtime. */
async function report(
  request: Request,
  env: Settings,
  options: Options,
  notes: Notes,
  handle: () => Promise<Response>,
) {
  const destination = destinationOf(env);
  if (!destination) return;
  const [ts, path, { headers }] = [Date.now(), new URL(request.url).pathname, request];
  const { field: journeyField = "", inRequestOf = [], inResponseOf = [] } = options.journey ?? {};
  const [journeyIsSent, journeyIsAnswered] = [inRequestOf.includes(path), inResponseOf.includes(path)];
  const needsHash = headers.has("idempotency-key") && hasType(request, /[/+]json$|urlencoded$|^text\/plain$/);
  const sending = journeyIsSent || needsHash ? peek(request) : undefined;

  let response: Response;
  try {
    response = await handle();
  } catch {
    response = Response.json({ error: "uncaught_exception" }, { status: 500 });
  }
  const duration = Date.now() - ts;
  const isTelling = response.status >= 400 || (response.ok && journeyIsAnswered);
  const answering = isTelling && hasType(response, /[/+]json$/) ? peek(response) : undefined;
  // The rest can wait until the response is on its way.
  await scheduler.wait(0);

  const [sent, answered] = [await sending, json(await answering)];
  const failure = response.ok ? {} : failureIn(answered);
  const withJourney = journeyIsSent ? json(sent) : journeyIsAnswered ? answered : undefined;
  // Fields are named one by one, so that nothing else on a noted object can leave.
  const event = {
    ts,
    id: notes.id ?? failure.id ?? requestId(request),
    ip: headers.get("cf-connecting-ip"),
    method: request.method,
    path: notes.path ?? path,
    status: response.status,
    tenant: notes.tenant,
    key: notes.key && isCredential(notes.key, headers) ? await fingerprint(notes.key, destination) : notes.key,
    limit: notes.limit,
    journey: notes.journey ?? word(field(withJourney, journeyField)),
    error: notes.error ?? failure.error,
    retry_after: amount(response.headers.get("retry-after")) ?? failure.retryAfter,
    idempotency_key: headers.get("idempotency-key"),
    body_hash: sent && (await fingerprint(sent, destination)),
    replayed: response.headers.get("idempotent-replayed") === "true" || undefined,
    content_type: headers.get("content-type"),
    duration_ms: duration,
    request_bytes: amount(headers.get("content-length")) ?? sent?.length,
    user_agent: headers.get("user-agent"),
    asn: amount(field(request.cf, "asn")),
    country: word(field(request.cf, "country")),
  };
  const line = JSON.stringify(event, (_, value: unknown) => value ?? undefined);
  await deliver(line, destination);
}

function destinationOf({ HEADROOM_INGEST_URL: url, HEADROOM_INGEST_TOKEN: token }: Settings): Destination | undefined {
  if (url && token && /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\/)/.test(url))
    return { url, token };
  warnOnce("nothing is reported until HEADROOM_INGEST_URL (https, or loopback) and HEADROOM_INGEST_TOKEN are set");
  return undefined;
}

/** Repeats are safe, because Headroom counts events with the same id and time once. */
async function deliver(body: string, { url, token }: Destination): Promise<void> {
  const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
  const headers = { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" };
  for (let attempt = 0; ; attempt++) {
    // A redirect would take the token elsewhere.
    const init = { method: "POST", headers, body, redirect: "manual", signal: AbortSignal.timeout(POST_TIMEOUT_MS) };
    const response = await fetch(url, init).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return;

    const problem = new Error(response ? `Headroom answered ${response.status}` : "Headroom did not answer");
    const isPassing = !response || response.status >= 500 || [408, 429].includes(response.status);
    const usualMs = RETRY_DELAYS_MS[attempt];
    if (!isPassing || usualMs === undefined) throw problem;
    const askedSecs = amount(response?.headers.get("retry-after"));
    const delayMs = (askedSecs === undefined ? usualMs : askedSecs * 1_000) * (1 + Math.random() / 4);
    if (Date.now() + delayMs + POST_TIMEOUT_MS > deadline) throw problem;
    await scheduler.wait(delayMs);
  }
}

/** A copy of the body, or nothing if it is large, slow or broken. */
async function peek(message: Request | Response): Promise<Uint8Array | undefined> {
  const declared = amount(message.headers.get("content-length"));
  if (!message.body || (declared ?? 0) > MAX_BODY_BYTES) return undefined;
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let timer: number | null = null;
  try {
    reader = (message.clone().body as ReadableStream<Uint8Array>).getReader();
    const late = new Promise<never>((_, reject) => (timer = setTimeout(reject, BODY_TIMEOUT_MS)));
    const chunks: Uint8Array[] = [];
    for (let size = 0; size <= MAX_BODY_BYTES;) {
      const { done, value } = await Promise.race([reader.read(), late]);
      if (value) chunks.push(value);
      size += value?.byteLength ?? 0;
      // A prompt refusal closes the request before its end can be read.
      if (done || size === declared) return await new Blob(chunks).bytes();
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
    // An abandoned copy would buffer all that the original goes on to read.
    reader?.cancel().catch(() => undefined);
  }
}

/** Reads `{"error":CODE,"requestId":…,"detail":{"retry_after":…}}` and `{"error":{"code":CODE,"detalhe":{…}}}`. */
function failureIn(body: unknown): {
  id?: string | undefined;
  error?: string | undefined;
  retryAfter?: number | undefined;
} {
  return {
    id: word(field(body, "requestId")),
    error: word(field(body, "error")) ?? word(field(body, "error", "code")),
    retryAfter: amount(field(body, "detail", "retry_after") ?? field(body, "error", "detalhe", "retryAfterSeconds")),
  };
}

function isCredential(key: string, headers: Headers): boolean {
  return ["authorization", "x-api-key"].some((name) => headers.get(name)?.split(" ").includes(key));
}

/** Keyed, since a plain hash of a short body can be reversed by guessing. Headroom does not store the token. */
async function fingerprint(content: string | Uint8Array, { token }: Destination): Promise<string> {
  const utf8 = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", utf8.encode(token), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const digest = await crypto.subtle.sign("HMAC", key, typeof content === "string" ? utf8.encode(content) : content);
  return hex(new Uint8Array(digest, 0, 16));
}

/** Inherited ones too, for a handler that is an instance of a class. */
function boundMembers<Handler extends object>(handler: Handler): Handler {
  const members: Record<string, unknown> = {};
  for (let owner: object | null = handler; owner && owner !== Object.prototype; owner = Reflect.getPrototypeOf(owner)) {
    for (const [name, { value }] of Object.entries<{ value?: unknown }>(Object.getOwnPropertyDescriptors(owner))) {
      if (name !== "constructor") members[name] ??= typeof value === "function" ? value.bind(handler) : value;
    }
  }
  return members as Handler;
}

function hasType({ headers }: Request | Response, type: RegExp): boolean {
  return type.test(headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "");
}

function json(bytes: Uint8Array | undefined): unknown {
  try {
    return bytes && JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, name) => (parent as Record<string, unknown> | null | undefined)?.[name], value);
}

/** Only what looks like a code or an id is taken from a body. A sentence could quote a secret. */
function word(value: unknown): string | undefined {
  return typeof value === "string" && /^[\w.:-]{1,128}$/.test(value) ? value : undefined;
}

function amount(value: unknown): number | undefined {
  const isNumeric = typeof value === "number" || typeof value === "string";
  return isNumeric && /^\d+(\.\d+)?$/.test(String(value)) ? Number(value) : undefined;
}

function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function warnOnce(message: string): void {
  if (!warned.has(message)) console.warn(`Headroom: ${message}`);
  warned.add(message);
}
