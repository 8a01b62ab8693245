# From the archives to a table of dated, graded frames. Needs no model.
#
# In: each camera's image files, in batches that are named by their listing.
# Out: results/frames.csv and results/triage.csv.


rule ingest:
    output:
        records="work/ingest/{batch}.npz",
    log:
        "logs/ingest/{batch}.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: 8
    params:
        job=study.job("frames.ingest", archive=study.archive, batch=study.batch),
    message:
        "Reading and scoring the frames of batch {wildcards.batch}."
    shell:
        "run_job {log} {threads}"


RECORDS = study.each(rules.ingest.output.records, study.plan.batches)


rule tabulate_frames:
    input:
        records=RECORDS,
    output:
        frames="results/frames.csv",
        comparisons="results/triage.csv",
        table="work/frames.npz",
    log:
        "logs/tabulate_frames.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "frames.tabulate_frames",
            timezone=study.config.site.timezone,
            clocks=study.clocks,
            hours=study.config.hours,
            triage=study.config.triage,
        ),
    message:
        "Dating and grading every frame."
    shell:
        "run_job {log} {threads}"


FRAME_FILES = [RECORDS, *rules.tabulate_frames.output]
