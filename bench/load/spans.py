"""Native events as an OpenTelemetry exporter would post them."""

import hashlib
import json
from datetime import datetime

from opentelemetry.proto.trace.v1.trace_pb2 import Span, TracesData

ATTRIBUTES = {
    "method": "http.request.method",
    "path": "url.path",
    "ip": "client.address",
    "tenant": "tenant.id",
    "user_agent": "user_agent.original",
}


def protobuf_export(native_batch: bytes) -> bytes:
    export = TracesData()
    spans = export.resource_spans.add().scope_spans.add().spans
    for event in map(json.loads, native_batch.splitlines()):
        ids = hashlib.sha256(event["id"].encode()).digest()
        start = round(datetime.fromisoformat(event["ts"]).timestamp() * 1e3) * 1_000_000
        span = spans.add(trace_id=ids[:16], span_id=ids[24:], name=event["method"], kind=Span.SPAN_KIND_SERVER)
        span.start_time_unix_nano, span.end_time_unix_nano = start, start + event["duration_ms"] * 1_000_000
        span.attributes.add(key="http.response.status_code").value.int_value = event["status"]
        for field, attribute in ATTRIBUTES.items():
            if field in event:
                span.attributes.add(key=attribute).value.string_value = event[field]
    return export.SerializeToString()
