# beachlapse run STUDY --profile slurm
# Memory is about twice the measured peak, and time several times the measured one: see docs/cluster.md.
# The rules that run a network ask for one GPU each when the study's config has `cluster: {gpu: true}`.
executor: slurm
jobs: 100
cores: 800  # In all, over the jobs that run at once.
latency-wait: 60

default-resources:
  mem_mb: 2000
  runtime: 15
  # slurm_partition: short
  # slurm_account: coastal

set-threads:
  ingest: 2
  segment: 4

set-resources:
  export_encoder: {mem_mb: 3000}
  export_trained: {mem_mb: 3000}
  tabulate_frames: {mem_mb: 3000}
  ingest: {mem_mb: 2000, runtime: 30}
  evaluate: {mem_mb: 4000, runtime: 60}
  # `fast` runs on 1 thread and `paper` on 8, which sets these apart.
  train: {mem_mb: 2500 + 1500 * threads, runtime: 20 if threads == 1 else 1440}
  calibrate: {mem_mb: 2500 + 1500 * threads, runtime: 30 if threads == 1 else 2880}
  segment: {mem_mb: 4000, runtime: 30 if len(input) > 2 else 480}
