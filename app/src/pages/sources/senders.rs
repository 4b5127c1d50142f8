//! What to put in a sender's configuration. Names are plain, so they need no quoting.

use headroom_formats::Source;

const HTTP_REQUESTS: &str = r#""ClientIP", "ClientASN", "ClientCountry", "ClientRequestMethod", "ClientRequestURI",
      "ClientRequestUserAgent", "ClientRequestSource", "EdgeStartTimestamp", "EdgeEndTimestamp", "EdgeResponseStatus",
      "RayID", "ParentRayID", "WorkerSubrequest", "RequestHeaders", "ResponseHeaders""#;
const TRACE_EVENTS: &str = r#""Event", "EventTimestampMs", "EventType", "Logs", "Outcome", "ScriptName""#;

/// Each is the id of what to do, and the text that does it.
pub(super) fn steps(url: &str, api: &str, Source { name, format, .. }: &Source) -> Vec<(&'static str, String)> {
    let endpoint = format!("{url}/ingest/{api}");
    let sender = match format.as_str() {
        "cloudflare" => ("sender-logpush", logpush(&endpoint, "zones/$ZONE_ID", "http_requests", HTTP_REQUESTS)),
        "cloudflare-workers" => {
            ("sender-logpush", logpush(&endpoint, "accounts/$ACCOUNT_ID", "workers_trace_events", TRACE_EVENTS))
        }
        "otlp" => ("sender-otlp", otlp(&endpoint)),
        "kong" => ("sender-kong", kong(&endpoint)),
        "native" | "csv" => {
            ("sender-curl", format!("curl {endpoint} -H \"Authorization: Bearer $TOKEN\" --data-binary @FILE"))
        }
        _ => ("sender-vector", vector(&endpoint)),
    };
    vec![
        ("start-token", format!("export TOKEN=$(headroom token create --role ingest --api {api} --source {name})")),
        sender,
    ]
}

fn logpush(endpoint: &str, owner: &str, dataset: &str, fields: &str) -> String {
    format!(
        r#"curl https://api.cloudflare.com/client/v4/{owner}/logpush/jobs \
  -H "Authorization: Bearer $CLOUDFLARE_API_TOKEN" -H "Content-Type: application/json" -d @- <<END
{{
  "name": "headroom", "dataset": "{dataset}", "enabled": true, "max_upload_bytes": 5000000,
  "destination_conf": "{endpoint}?header_Authorization=Bearer%20$TOKEN",
  "output_options": {{
    "timestamp_format": "unixnano",
    "field_names": [
      {fields}
    ]
  }}
}}
END"#
    )
}

fn otlp(endpoint: &str) -> String {
    format!(
        r#"export OTEL_EXPORTER_OTLP_ENDPOINT={endpoint}
export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf
export OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20$TOKEN""#
    )
}

fn kong(endpoint: &str) -> String {
    format!(
        r#"curl "$KONG_ADMIN_URL/plugins" -H "Content-Type: application/json" -d @- <<END
{{
  "name": "http-log",
  "config": {{
    "http_endpoint": "{endpoint}",
    "headers": {{"Authorization": "Bearer $TOKEN"}},
    "queue": {{"max_batch_size": 1000}}
  }}
}}
END"#
    )
}

fn vector(endpoint: &str) -> String {
    format!(
        r#"cat > vector.toml <<END
[sources.log]
type = "file"
include = ["/var/log/access.log"]

[sinks.headroom]
type = "http"
inputs = ["log"]
uri = "{endpoint}"
compression = "gzip"
encoding.codec = "json"
auth = {{ strategy = "bearer", token = "$TOKEN" }}
END"#
    )
}
