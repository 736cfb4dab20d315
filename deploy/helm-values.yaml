# Values for Dagster's own chart, dagster/dagster, at the version of Dagster in the image.
# docs/deploying.md lists the ConfigMap and the Secrets that must exist first.

dagster-user-deployments:
  enabled: true
  deployments:
    - name: provisa-dagster
      image:
        repository: registry.example.com/provisa-dagster
        tag: "0.1.0"
        pullPolicy: IfNotPresent
      # Unlike dagsterApiGrpcArgs, this server can be reloaded when an org or a cron changes.
      codeServerArgs: ["--module-name", "provisa_dagster.definitions"]
      port: 4000
      # Each run's pod gets the environment and the volumes below.
      includeConfigInLaunchedRuns:
        enabled: true
      env:
        - {name: PROVISA_DAGSTER_ORGS, value: /models/orgs.yaml}
        - {name: PROVISA_DAGSTER_SECRETS_DIR, value: /secrets}
      envSecrets:
        - name: provisa-database
      volumes:
        - name: models
          configMap: {name: provisa-models}
        - name: secrets
          secret: {secretName: provisa-secrets}
      volumeMounts:
        - {name: models, mountPath: /models, readOnly: true}
        - {name: secrets, mountPath: /secrets, readOnly: true}

runLauncher:
  type: K8sRunLauncher
  config:
    k8sRunLauncher:
      runK8sConfig:
        jobSpecConfig:
          ttlSecondsAfterFinished: 3600

dagsterDaemon:
  runCoordinator:
    enabled: true
    type: QueuedRunCoordinator
    config:
      queuedRunCoordinator:
        maxConcurrentRuns: 16
        dequeueIntervalSeconds: 1
        dequeueUseThreads: true
        dequeueNumWorkers: 4
        tagConcurrencyLimits:
          - {key: provisa/trigger, value: reconcile, limit: 3}
          - {key: provisa/trigger, value: retry, limit: 3}
          - {key: provisa/trigger, value: quality, limit: 2}
          - {key: provisa/trigger, value: harvest, limit: 3}
          - {key: provisa/connection, value: {applyLimitPerUniqueValue: true}, limit: 1}
          - {key: dagster/backfill, limit: 3}
  runMonitoring:
    enabled: true
  # The sensor retries each target by itself. Dagster would repeat the whole run.
  runRetries:
    enabled: false
  # On threads, a tick that overruns the daemon's 5 s round waits for the round after.
  sensors:
    useThreads: false

retention:
  enabled: true
  sensor:
    purgeAfterDays: {skipped: 1, success: 7, failure: 7}
  schedule:
    purgeAfterDays: 7

postgresql:
  enabled: false
  postgresqlHost: postgres.example.com
  postgresqlUsername: provisa
  postgresqlDatabase: provisa
generatePostgresqlPasswordSecret: false

telemetry:
  enabled: false
