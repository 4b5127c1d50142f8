//! What to put in a sender's configuration. Names are plain, so they need no quoting.

use axum::http::Uri;
use headroom_formats::source::Source;
use itertools::chain;

const HTTP_REQUESTS: Dataset = Dataset {
    name: "http_requests",
    owner: "zones/$ZONE_ID",
    filter: ("ClientRequestHost", "$API_HOST"),
    fields: r#""ClientIP", "ClientASN", "ClientCountry", "ClientRequestMethod", "ClientRequestHost", "ClientRequestURI",
      "ClientRequestUserAgent", "ClientRequestBytes", "ClientRequestSource", "EdgeStartTimestamp", "EdgeEndTimestamp",
      "EdgeTimeToFirstByteMs", "EdgeResponseStatus", "OriginResponseStatus", "SecurityAction", "SecuritySources",
      "RayID", "ParentRayID", "WorkerSubrequest", "RequestHeaders", "ResponseHeaders""#,
};
const TRACE_EVENTS: Dataset = Dataset {
    name: "workers_trace_events",
    owner: "accounts/$ACCOUNT_ID",
    filter: ("ScriptName", "$WORKER_NAME"),
    fields: r#""Entrypoint", "Event", "EventTimestampMs", "EventType", "Logs", "Outcome", "ScriptName", "WallTimeMs""#,
};

/// What a Logpush job asks Cloudflare for.
struct Dataset {
    name: &'static str,
    owner: &'static str,
    /// A field, and the value that it has in this API's records. A job otherwise covers a whole zone or account.
    filter: (&'static str, &'static str),
    fields: &'static str,
}

/// Each is the id of what to do, and the text that does it.
pub(super) fn steps(url: &str, api: &str, Source { name, format, .. }: &Source) -> Vec<(&'static str, String)> {
    let endpoint = format!("{url}/ingest/{api}");
    let token = format!("export TOKEN=$(headroom token create --role ingest --api {api} --source {name})");
    let sender = match format.as_str() {
        "cloudflare" => vec![("sender-logpush", logpush(&endpoint, &HTTP_REQUESTS))],
        "cloudflare-workers" => vec![
            ("sender-wrangler", "logpush = true".into()),
            ("sender-logpush-worker", logpush(&endpoint, &TRACE_EVENTS)),
        ],
        "otlp" => vec![("sender-otlp", otlp(&endpoint))],
        "kong" => vec![("sender-kong", kong(&endpoint))],
        "native" | "csv" => {
            vec![("sender-curl", format!("curl {endpoint} -H \"Authorization: Bearer $TOKEN\" --data-binary @FILE"))]
        }
        _ => {
            let fluent_bit = fluent_bit(&endpoint).map(|config| ("sender-fluent-bit", config));
            chain!([("sender-vector", vector(&endpoint))], fluent_bit).collect()
        }
    };
    chain!([("start-token", token)], sender).collect()
}

fn logpush(endpoint: &str, dataset: &Dataset) -> String {
    let Dataset { name, owner, filter: (field, value), fields } = dataset;
    format!(
        r#"curl https://api.cloudflare.com/client/v4/{owner}/logpush/jobs \
  -H "Authorization: Bearer $CLOUDFLARE_API_TOKEN" -H "Content-Type: application/json" -d @- <<END
{{
  "name": "headroom", "dataset": "{name}", "enabled": true, "max_upload_bytes": 5000000,
  "destination_conf": "{endpoint}?header_Authorization=Bearer%20$TOKEN",
  "filter": "{{\"where\":{{\"key\":\"{field}\",\"operator\":\"eq\",\"value\":\"{value}\"}}}}",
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

/// Kong otherwise drops a batch after a minute of failures.
fn kong(endpoint: &str) -> String {
    format!(
        r#"curl "$KONG_ADMIN_URL/plugins" -H "Content-Type: application/json" -d @- <<END
{{
  "name": "http-log",
  "config": {{
    "http_endpoint": "{endpoint}",
    "headers": {{"Authorization": "Bearer $TOKEN"}},
    "queue": {{"max_batch_size": 1000, "max_entries": 100000, "max_retry_time": 3600}}
  }}
}}
END"#
    )
}

/// With acknowledgements, Vector moves its place in the file on only once Headroom has stored the lines.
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
acknowledgements.enabled = true
auth = {{ strategy = "bearer", token = "$TOKEN" }}
END"#
    )
}

/// By default, Fluent Bit retries once, holds its backlog and its place only in memory, and stops at a line over 32 KB.
fn fluent_bit(endpoint: &str) -> Option<String> {
    let endpoint: Uri = endpoint.parse().ok()?;
    let (tls, default_port) = if endpoint.scheme_str() == Some("https") { ("on", 443) } else { ("off", 80) };
    let (host, path) = (endpoint.host()?.trim_matches(['[', ']']), endpoint.path());
    let port = endpoint.port_u16().unwrap_or(default_port);
    Some(format!(
        r#"cat > fluent-bit.yaml <<END
service:
  storage.path: /var/lib/fluent-bit
  scheduler.cap: 60
pipeline:
  inputs:
    - name: tail
      path: /var/log/access.log
      db: /var/lib/fluent-bit/access.db
      buffer_max_size: 512k
      skip_long_lines: on
      storage.type: filesystem
  outputs:
    - name: http
      match: "*"
      host: "{host}"
      port: {port}
      tls: {tls}
      uri: {path}
      header: Authorization Bearer $TOKEN
      format: json_lines
      compress: gzip
      retry_limit: no_limits
END"#
    ))
}
