# Dagster's instance on Postgres. The URL must start with postgresql+psycopg2://
storage:
  postgres:
    postgres_url:
      env: PROVISA_DAGSTER_INSTANCE_URL

telemetry:
  enabled: false
nux:
  enabled: false

run_queue:
  dequeue_interval_seconds: 1
  dequeue_use_threads: true
  dequeue_num_workers: 4

# Background runs and backfills cannot fill the queue, so a change always finds room.
concurrency:
  runs:
    max_concurrent_runs: 16
    tag_concurrency_limits:
      - {key: provisa/trigger, value: reconcile, limit: 3}
      - {key: provisa/trigger, value: retry, limit: 3}
      - {key: provisa/trigger, value: quality, limit: 2}
      - {key: provisa/trigger, value: harvest, limit: 3}
      - {key: provisa/connection, value: {applyLimitPerUniqueValue: true}, limit: 1}
      - {key: dagster/backfill, limit: 3}

run_monitoring:
  enabled: true
  poll_interval_seconds: 30

retention:
  sensor:
    purge_after_days: {skipped: 1, success: 7, failure: 7}
  schedule:
    purge_after_days: 7

# A run says all it has to say in its events. Captured output would be two more files for each.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
