// An Express app behind two chained limiters. It prints its port, and then its access log.
// The log does not say which limiter refused a request: only the answer's body does.

import express from "express";
import { rateLimit } from "express-rate-limit";

const app = express();
app.set("trust proxy", "loopback");

app.use((request, response, next) => {
  const arrival = new Date().toISOString();
  response.on("finish", () => {
    const caller = `${request.ip ?? "-"} ${request.get("x-tenant-id") ?? "-"}`;
    console.log(`${arrival} ${caller} "${request.method} ${request.originalUrl}" ${response.statusCode}`);
  });
  next();
});
app.use(rateLimit({ windowMs: 6000, limit: 60, message: "ip" }));
app.use(
  rateLimit({
    windowMs: 8000,
    limit: (request) => (request.get("x-tenant-id") === "acme" ? 120 : 50),
    keyGenerator: (request) => request.get("x-tenant-id") ?? "",
    message: "tenant",
  }),
);
app.get("/orders/:id", (_, response) => response.send("ok"));

const server = app.listen(0, "127.0.0.1", () => {
  const address = server.address();
  console.log(typeof address === "object" ? address?.port : address);
});
