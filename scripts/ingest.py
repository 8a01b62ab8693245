from beachlapse.frames.ingest import ingest_batch
from beachlapse.workflow.job import Output, run_job
from beachlapse.workflow.plan import stored_batch


def ingest(batch: str, threads: int, records: Output) -> None:
    """Read and score one batch of frames."""
    ingest_batch(*stored_batch(batch), threads, records)


if __name__ == "__main__":
    run_job(ingest)
