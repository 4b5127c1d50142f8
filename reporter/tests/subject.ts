// A Worker that behaves in each of the ways that a reporter could break.

import { note, requestId, withHeadroom } from "../headroom.ts";

interface Env {
  /** A server that holds `/hold` until the test lets it go, and says what `/mirror` was sent. */
  PEER_URL: string;
}

const JSON_TYPE = { "content-type": "application/json" };

class Subject implements ExportedHandler<Env> {
  #ticks = 0;

  scheduled(): void {
    this.#ticks++;
  }

  // Not async, so that it can throw before there is a promise.
  fetch(request: Request, env: Env): Response | Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const hold = () => fetch(`${env.PEER_URL}/hold`).then((response) => response.text());
    const notes = searchParams.get("notes");
    if (notes) note(searchParams.has("copy") ? request.clone() : request, JSON.parse(notes) as object);

    switch (pathname) {
      case "/ticks":
        return Response.json(this.#ticks);
      case "/id":
        return Response.json(requestId(request));
      case "/throw":
        throw new RangeError("the handler's own");
      case "/reject":
        return Promise.reject(new RangeError("the handler's own"));
      case "/held":
        return hold().then(() => new Response("late"));
      case "/proxy":
        return fetch(`${env.PEER_URL}/mirror`, request);
      case "/echo":
        return new Response(request.body, { status: 400, headers: JSON_TYPE });
      case "/drip":
        return new Response(drip(hold), { status: 400, headers: JSON_TYPE });
      case "/socket":
        return echoSocket();
      case "/unread":
        return scheduler.wait(50).then(() => new Response(null, { status: 429 }));
      case "/hasty":
        return new Response(null, { status: 429 });
      default:
        return request.arrayBuffer().then(() => {
          const init = JSON.parse(searchParams.get("init") ?? "{}") as ResponseInit;
          return new Response(searchParams.get("body"), { headers: JSON_TYPE, ...init });
        });
    }
  }
}

function drip(hold: () => Promise<unknown>): ReadableStream {
  const utf8 = new TextEncoder();
  return new ReadableStream({
    async start(controller) {
      controller.enqueue(utf8.encode('{"error":'));
      await hold();
      controller.enqueue(utf8.encode('"late"}'));
      controller.close();
    },
  });
}

function echoSocket(): Response {
  const { 0: client, 1: server } = new WebSocketPair();
  server.accept();
  server.addEventListener("message", ({ data }) => {
    server.send(data as string);
  });
  return new Response(null, { status: 101, webSocket: client });
}

export const bare = new Subject();

export default withHeadroom(new Subject(), {
  journey: { field: "id", inResponseOf: ["/start"], inRequestOf: ["/finish", "/unread", "/hasty"] },
});
