# Examples. They expect a scrape job named `headroom`. Every replica reports the same figures for an API, hence `max`.
groups:
  - name: headroom
    rules:
      - alert: HeadroomDown
        # A scrape also fails while Postgres is away, since its token cannot be checked.
        expr: up{job="headroom"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} or its Postgres is not answering"

      - alert: HeadroomRefusingEvents
        expr: sum(rate(headroom_http_requests_total{route=~"/ingest/.*|/v1/.*", status=~"5.."}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Posts are failing, and senders that do not retry are losing events

      - alert: HeadroomAnalysisFailing
        expr: max by (api) (headroom_failing_minutes) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Some minutes of {{ $labels.api }} cannot be analysed; the log says why"

      - alert: HeadroomAnalysisBehind
        expr: max by (api) (headroom_pending_minutes) > 10
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} minutes of {{ $labels.api }} wait for analysis"

      - alert: HeadroomSourceSilent
        # One that has been silent for a day is taken to be retired.
        expr: time() - max by (api, source) (headroom_source_last_post_timestamp_seconds) > 15 * 60 < 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} has stopped posting to {{ $labels.api }}"

      - alert: HeadroomRejectingLines
        expr: max by (api, source) (delta(headroom_source_rejected_lines_today[15m])) > 100
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} sends {{ $labels.api }} lines that cannot be read"

      - alert: LimitRefusingTraffic
        expr: |
          max by (api, limit) (headroom_recent_hits{kind="rate_limited"} > 100)
            / on (api) group_left max by (api) (headroom_recent_events) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.limit }} refuses {{ $value | humanizePercentage }} of the requests to {{ $labels.api }}"
