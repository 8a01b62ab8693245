"""What the Snakefile and the adapters need: the plan of a run, its locks, and the job runner."""
