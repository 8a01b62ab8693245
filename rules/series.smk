# From counts of pixels to area fractions with their bounds, frame by frame.
#
# In: the table of frames, the counts of each batch, and the training labels.
# Out: under results/, views.csv, frames.nc and model/calibration.json.


rule calibrate:
    input:
        network=NETWORK if study.plan.train else [],
    output:
        calibration="results/model/calibration.json",
    log:
        "logs/calibrate.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: TRAINING_THREADS
    resources:
        **MODEL_GPU,
        mem_mb=TRAINING_MEMORY,
        runtime=MINUTES["calibrate"],
    params:
        job=study.job(
            "series.calibrate",
            frames=study.plan.train,
            classes=study.config.classes,
            training=study.training,
            starter=STARTER,
            folds=study.config.intervals.folds,
        ),
    message:
        "Calibrating the 90% intervals on held-out labels."
    shell:
        "run_job {log} {threads}"


rule find_views:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
    output:
        periods="results/views.csv",
        numbers="work/views.npz",
    log:
        "logs/find_views.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: 4
    params:
        job=study.job(
            "series.find_views",
            maps=study.segmented,
            archives=study.config.archives,
            settings=study.of_cameras("views"),
            classes=study.config.classes,
        ),
    message:
        "Looking for shifts and replacements of each camera."
    shell:
        "run_job {log} {threads}"


rule frame_series:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
        views=rules.find_views.output.numbers,
        weights=WEIGHTS,
        calibration=rules.calibrate.output.calibration,
    output:
        netcdf="results/frames.nc",
    log:
        "logs/frame_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "series.frame_series",
            maps=study.segmented,
            ignore=study.of_cameras("ignore"),
            ground=study.of_cameras("ground"),
            relevance=study.config.relevance,
            recorded=study.recorded_settings,
        ),
    message:
        "Computing area fractions and their bounds for each frame."
    shell:
        "run_job {log} {threads}"


SERIES_FILES = [SEGMENTED, *rules.calibrate.output, *rules.find_views.output, *rules.frame_series.output]
