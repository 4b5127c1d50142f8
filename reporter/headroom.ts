// Reports each request of a Cloudflare Worker to Headroom, after it is answered. Copy this one file. MIT licence.
//
// Each request posts its own event. A batch would have to wait in the isolate, which may be evicted at any time,
// and Headroom already gathers small posts into one commit. Only events that could not be posted wait there.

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

/** A request as it arrived, and the handler's work on it. */
interface Exchange {
  request: Request;
  arrivedAt: number;
  notes: Notes;
  /** A copy of the request's body, if the event needs something from it. */
  requestBody: Promise<Uint8Array | undefined> | undefined;
  answer: Promise<Response>;
}

/** Why a post was not accepted. */
interface PostFailure {
  reason: string;
  /** Whether the same post may succeed later. */
  isTemporary: boolean;
  retryAfterMs: number;
}

const MAX_BODY_BYTES = 64 * 1024;
const BODY_TIMEOUT_MS = 3_000;
/** Under load, Headroom takes up to five seconds to say so. */
const POST_TIMEOUT_MS = 6_000;
/** A post is not begun with less time than this left. */
const SHORTEST_POST_MS = 1_000;
const FIRST_RETRY_DELAY_MS = 500;
const LONGEST_RETRY_DELAY_MS = 4_000;
/** Cloudflare ends `waitUntil` 30 seconds after the response. */
const DELIVERY_TIMEOUT_MS = 29_000;
/** About 5,000 events. The isolate's 128 MB belong to the Worker. */
const MAX_BACKLOG_CHARACTERS = 2_000_000;

// Not by `ctx`, which requests share under older compatibility dates.
const notesByRequest = new WeakMap<object, Notes>();
const warned = new Set<string>();

/** Events whose requests ran out of time to post them, as lines of JSON. They last as long as the isolate does. */
let backlog = "";
/** How many events were dropped since Headroom was last told. */
let lostEvents = 0;

/** Wraps `fetch`. Every handler still runs with the original object as `this`. */
export function withHeadroom<Handler extends Required<Pick<ExportedHandler<never>, "fetch">>>(
  handler: Handler,
  options: Options = {},
): Handler {
  const fetch: ExportedHandlerFetchHandler<Settings> = (request, env, ctx) => {
    const notes: Notes = {};
    notesByRequest.set(request, notes);
    const handle = async () => handler.fetch(request, env as never, ctx);
    const destination = destinationOf(env);
    if (!destination) return handle();

    const arrivedAt = Date.now();
    // The body is copied before the handler can use it up.
    const requestBody = needsBody(request, options) ? peek(request) : undefined;
    const answer = handle();
    const exchange = { request, arrivedAt, notes, requestBody, answer };
    const reported = report(exchange, options, destination).catch((error: unknown) => {
      console.warn(`Headroom: a request went unreported: ${String(error)}`);
    });
    // Before the answer, so that a request whose client hangs up is reported too: it has spent budget.
    ctx.waitUntil(reported);

    // A body cannot be read once the response is sent, and a refusal is often ready before the body has arrived.
    // So the response waits for the copy. A body of unknown length may be a long stream, and is not waited for.
    const mustWait = requestBody && request.headers.has("content-length");
    return mustWait ? requestBody.then(() => answer) : answer;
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

/** Whether the request's body holds its journey, or must be hashed to tell a repeat from a conflict. */
function needsBody(request: Request, options: Options): boolean {
  const holdsJourney = options.journey?.inRequestOf?.includes(new URL(request.url).pathname) ?? false;
  const isText = hasType(request, /[/+]json$|urlencoded$|^text\/plain$/);
  return holdsJourney || (isText && request.headers.has("idempotency-key"));
}

/** Waits for the answer before the runtime does, so that it can copy the response's body. */
async function report(exchange: Exchange, options: Options, destination: Destination): Promise<void> {
  const { request, arrivedAt, notes } = exchange;
  const { headers } = request;
  const path = new URL(request.url).pathname;
  const { field: journeyField = "", inRequestOf = [], inResponseOf = [] } = options.journey ?? {};
  const [journeyIsSent, journeyIsAnswered] = [inRequestOf.includes(path), inResponseOf.includes(path)];

  let response: Response;
  try {
    response = await exchange.answer;
  } catch {
    response = Response.json({ error: "uncaught_exception" }, { status: 500 });
  }
  const answeredAt = Date.now();
  const isTelling = response.status >= 400 || (response.ok && journeyIsAnswered);
  const answering = isTelling && hasType(response, /[/+]json$/) ? peek(response) : undefined;
  // The rest can wait until the response is on its way.
  await scheduler.wait(0);

  const [sent, answered] = [await exchange.requestBody, json(await answering)];
  const failure = response.ok ? {} : failureIn(answered);
  const withJourney = journeyIsSent ? json(sent) : journeyIsAnswered ? answered : undefined;
  // Fields are named one by one, so that nothing else on a noted object can leave.
  const event = {
    ts: arrivedAt,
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
    duration_ms: answeredAt - arrivedAt,
    request_bytes: amount(headers.get("content-length")) ?? sent?.length,
    user_agent: headers.get("user-agent"),
    asn: amount(field(request.cf, "asn")),
    country: word(field(request.cf, "country")),
  };
  const line = JSON.stringify(event, (_, value: unknown) => value ?? undefined);
  await deliver(`${line}\n`, destination, answeredAt + DELIVERY_TIMEOUT_MS);
}

function destinationOf({ HEADROOM_INGEST_URL: url, HEADROOM_INGEST_TOKEN: token }: Settings): Destination | undefined {
  if (url && token && /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\/)/.test(url))
    return { url, token };
  warnOnce("nothing is reported until HEADROOM_INGEST_URL (https, or loopback) and HEADROOM_INGEST_TOKEN are set");
  return undefined;
}

/** Posts one event. If Headroom takes it, it is there to take the backlog too. */
async function deliver(line: string, destination: Destination, deadline: number): Promise<void> {
  const failure = await postWithRetries(line, destination, deadline);
  if (failure) keepOrDrop(line, failure);
  else await sendBacklog(destination, deadline);
}

/** Repeats are safe, because Headroom counts events with the same id and time once. */
async function postWithRetries(
  lines: string,
  destination: Destination,
  deadline: number,
): Promise<PostFailure | undefined> {
  for (let attempt = 0; ; attempt++) {
    const failure = await post(lines, destination, deadline);
    if (!failure?.isTemporary) return failure;

    const backOffMs = Math.min(FIRST_RETRY_DELAY_MS * 2 ** attempt, LONGEST_RETRY_DELAY_MS);
    const jitter = 1 + Math.random() / 4;
    const delayMs = Math.max(backOffMs, failure.retryAfterMs) * jitter;
    if (Date.now() + delayMs + SHORTEST_POST_MS > deadline) return failure;
    await scheduler.wait(delayMs);
  }
}

async function sendBacklog(destination: Destination, deadline: number): Promise<void> {
  if (!backlog || Date.now() + POST_TIMEOUT_MS > deadline) return;
  // It is taken out first, so that the requests which overlap this one do not send it too.
  const lines = backlog;
  backlog = "";
  const failure = await post(lines, destination, deadline);
  if (failure) keepOrDrop(lines, failure);
}

function keepOrDrop(lines: string, failure: PostFailure): void {
  const events = lines.split("\n").length - 1;
  const hasRoom = backlog.length + lines.length <= MAX_BACKLOG_CHARACTERS;
  if (failure.isTemporary && hasRoom) {
    backlog += lines;
    console.warn(`Headroom: ${failure.reason}. Events kept in memory for a later request to send: ${events}`);
  } else {
    lostEvents += events;
    console.warn(`Headroom: ${failure.reason}. Events lost: ${events}`);
  }
}

/** Makes one attempt, which also tells Headroom how many events were lost. */
async function post(lines: string, { url, token }: Destination, deadline: number): Promise<PostFailure | undefined> {
  const lost = lostEvents;
  lostEvents = 0;
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token.trim()}`,
      "content-type": "application/x-ndjson",
      ...(lost > 0 && { "headroom-lost-events": String(lost) }),
    },
    body: lines,
    // A redirect would take the token elsewhere.
    redirect: "manual",
    signal: AbortSignal.timeout(Math.min(POST_TIMEOUT_MS, deadline - Date.now())),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (response?.ok) return undefined;

  lostEvents += lost;
  if (!response) return { reason: "Headroom did not answer", isTemporary: true, retryAfterMs: 0 };
  return {
    reason: `Headroom answered ${response.status}`,
    isTemporary: response.status >= 500 || [408, 429].includes(response.status),
    retryAfterMs: (amount(response.headers.get("retry-after")) ?? 0) * 1_000,
  };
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
      // The last byte is enough: the end of the stream may come later.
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
