rule_files: [alerts.yml]

scrape_configs:
  - job_name: headroom
    scrape_interval: 30s
    authorization:
      # From `headroom token create --role metrics`.
      credentials_file: headroom.token
    static_configs:
      - targets: ["127.0.0.1:3000"]
