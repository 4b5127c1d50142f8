// Sends spans and log records through the OpenTelemetry SDK's own exporters, and prints the requests among them.
//
//     OTEL_EXPORTER_OTLP_ENDPOINT=… OTEL_EXPORTER_OTLP_HEADERS=… node tests/peers/otel.js protobuf|json

import { SeverityNumber, SpanKind } from "@opentelemetry/api";
import { ExportResultCode } from "@opentelemetry/core";
import { OTLPLogExporter as JsonLogExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPLogExporter as ProtobufLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter as JsonSpanExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufSpanExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { InMemoryLogRecordExporter, LoggerProvider, SimpleLogRecordProcessor } from "@opentelemetry/sdk-logs";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";

/**
 * @import { ExportResult } from "@opentelemetry/core"
 * @typedef {{ signal: string, ts: string, ip: string, method: string, path: string, status: number }} Served
 */

const EXPORTERS = new Map([
  ["protobuf", { Spans: ProtobufSpanExporter, Logs: ProtobufLogExporter }],
  ["json", { Spans: JsonSpanExporter, Logs: JsonLogExporter }],
]);
const DURATION_MS = 25;
const resource = resourceFromAttributes({ "service.name": "verify" });

/** @returns {Served[]} */
function recentRequests() {
  const start = Date.now() - 10_000;
  return [
    { signal: "span", ip: "203.0.113.7", method: "POST", path: "/v1/verify/init", status: 201 },
    { signal: "span", ip: "203.0.113.7", method: "PUT", path: "/v1/verify/upload/ver_1/selfie", status: 429 },
    { signal: "span", ip: "2001:db8::7", method: "GET", path: "/v1/verify/ver_1", status: 200 },
    { signal: "log", ip: "198.51.100.9", method: "POST", path: "/v1/verify/init", status: 201 },
    { signal: "log", ip: "198.51.100.9", method: "GET", path: "/v1/verify/challenge/ver_2/next", status: 429 },
    { signal: "log", ip: "2001:db8::9", method: "POST", path: "/v1/verify/submit", status: 202 },
  ].map((request, index) => ({ ...request, ts: new Date(start + index * 100).toISOString() }));
}

/** @param {Served} request */
function attributesOf({ ip, method, path, status }) {
  return {
    "client.address": ip,
    "http.request.method": method,
    "http.response.status_code": status,
    "server.address": "api.example.com",
    "url.path": path,
    "url.scheme": "https",
    "user_agent.original": "otel-peer/1.0",
  };
}

/** @param {Served[]} requests */
async function spansOf(requests) {
  const exporter = new InMemorySpanExporter();
  const provider = new TracerProvider({ resource, spanProcessors: [new SimpleSpanProcessor({ exporter })] });
  const tracer = provider.getTracer("peer");
  for (const request of requests) {
    const startTime = new Date(request.ts);
    tracer
      .startSpan(request.method, { kind: SpanKind.SERVER, startTime, attributes: attributesOf(request) })
      .end(new Date(startTime.getTime() + DURATION_MS));
  }
  // A call that the service made is not a request that it served, however like one it looks.
  const outbound = { signal: "span", ts: "", ip: "192.0.2.1", method: "POST", path: "/v1/verify/init", status: 429 };
  tracer.startSpan(outbound.method, { kind: SpanKind.CLIENT, attributes: attributesOf(outbound) }).end();
  await provider.forceFlush();
  return exporter.getFinishedSpans();
}

/** @param {Served[]} requests */
async function logsOf(requests) {
  const exporter = new InMemoryLogRecordExporter();
  const provider = new LoggerProvider({ resource, processors: [new SimpleLogRecordProcessor({ exporter })] });
  const logger = provider.getLogger("peer");
  for (const request of requests) {
    logger.emit({
      timestamp: new Date(request.ts),
      severityNumber: SeverityNumber.INFO,
      body: "request served",
      attributes: attributesOf(request),
    });
  }
  logger.emit({ severityNumber: SeverityNumber.WARN, body: "the cache is cold", attributes: { "cache.entries": 0 } });
  await provider.forceFlush();
  return exporter.getFinishedLogRecords();
}

/**
 * Calls the exporter itself, because the SDK's processors swallow its failures.
 *
 * @template Item
 * @param {{ export(items: Item[], done: (result: ExportResult) => void): void, shutdown(): Promise<void> }} exporter
 * @param {Item[]} items
 */
async function deliver(exporter, items) {
  /** @type {ExportResult} */
  const result = await new Promise((resolve) => {
    exporter.export(items, resolve);
  });
  await exporter.shutdown();
  if (result.code !== ExportResultCode.SUCCESS) throw new Error("the export failed", { cause: result.error });
}

const exporters = EXPORTERS.get(process.argv[2] ?? "");
if (!exporters || !process.env.OTEL_EXPORTER_OTLP_ENDPOINT) {
  console.error("Set OTEL_EXPORTER_OTLP_ENDPOINT, and pass `protobuf` or `json`.");
  process.exit(2);
}

const requests = recentRequests();
await deliver(new exporters.Spans(), await spansOf(requests.filter(({ signal }) => signal === "span")));
await deliver(new exporters.Logs(), await logsOf(requests.filter(({ signal }) => signal === "log")));
console.log(JSON.stringify(requests));
