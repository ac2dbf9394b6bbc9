# Prometheus's alert rules for `proofhouse serve`. docs/proofhouse/monitoring.md explains them.
groups:
  - name: proofhouse
    rules:
      # This is the only rule that depends on the name of the scrape job.
      - alert: ProofhouseDown
        expr: up{job="proofhouse"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Check the process, and the token."

      - alert: ProofhouseNeedsRestart
        expr: proofhouse_live == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} needs a restart. /livez says why."

      - alert: ProofhouseNotReady
        expr: proofhouse_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Jobs cannot succeed on {{ $labels.instance }}. /readyz says why."

      # A circuit's series start with its first job, so a failure may be in the first sample, where
      # increase() does not see it. The second half finds those.
      - alert: ProofhouseJobsFailing
        expr: >
          increase(proofhouse_circuit_job_failures_total{fault!="input"}[15m]) > 0
          or (proofhouse_circuit_job_failures_total{fault!="input"} > 0
              unless last_over_time(proofhouse_circuit_job_failures_total[1h] offset 15m))
        labels: {severity: warning}
        annotations:
          summary: "Jobs for {{ $labels.circuit }} have failed through the {{ $labels.fault }}'s fault."

      - alert: ProofhouseJobStuck
        expr: proofhouse_oldest_job_age_seconds > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A job on {{ $labels.instance }} is more than an hour old."

      - alert: ProofhouseQueueFull
        expr: rate(proofhouse_refusals_total{code="queue_full"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing jobs for lack of room."

      - alert: ProofhouseServerErrors
        expr: increase(proofhouse_refusals_total{code=~"bad_key|internal"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has answered 500 {{ $labels.code }}. Its log says why."

      - alert: ProofhouseGpuFailing
        expr: increase(proofhouse_device_fallbacks_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A GPU of {{ $labels.instance }} has failed during a proof. The log says why."

      - alert: ProofhouseWorkerSick
        expr: proofhouse_worker_state{state="sick"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Worker {{ $labels.worker }} is sick. The status page says why."

      # A worker that was restarted under the same name is listed twice for a while.
      - alert: ProofhouseWorkerSilent
        expr: >
          proofhouse_worker_state{state="silent"} > 0
          unless ignoring (state) proofhouse_worker_state{state=~"healthy|sick"} > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Worker {{ $labels.worker }} has crashed, or cannot reach the broker."
