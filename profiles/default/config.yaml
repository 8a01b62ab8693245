# Snakemake applies this to every run of the workflow.
rerun-incomplete: true  # What a killed run left unfinished is simply made again.
scheduler: greedy  # Batches are alike, so solving for the best order would only take time.
resources:
  gpu_turn: 1
