# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="headroom",instance="a"}', values: 1x30 0x30 }
      - { series: 'headroom_http_requests_total{route="/ingest/{api}",status="503"}', values: 0x30 1+9x30 }
      - { series: 'headroom_failing_minutes{api="verify"}', values: 0x30 1x30 }
      - { series: 'headroom_pending_minutes{api="verify"}', values: 4x30 40x30 }
      - { series: 'headroom_source_last_post_timestamp_seconds{api="verify",source="edge"}', values: 0+60x30 1800x30 }
      - { series: 'headroom_source_rejected_lines_today{api="verify",source="edge"}', values: 500x10 0x20 0+50x30 }
      - { series: 'headroom_recent_events{api="verify"}', values: 10000x60 }
      - { series: 'headroom_recent_hits{api="verify",kind="rate_limited",limit="ip"}', values: 200x30 900x30 }
    promql_expr_test:
      # All is well for half an hour, although the day's rejected lines start again from nothing.
      - { expr: "count(count_over_time(ALERTS[30m]))", eval_time: 30m, exp_samples: [] }
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 55m
        exp_samples: [{ value: 7 }]
