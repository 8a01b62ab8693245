# From counts of pixels to area fractions with their bounds, by frame and by day.
#
# In: the table of frames, the counts of each batch, and the training labels.
# Out: results/frames.nc, results/daily.nc, results/daily.csv and results/model/calibration.json.


rule calibrate:
    input:
        encoder=ENCODER,
    output:
        calibration="results/model/calibration.json",
    log:
        "logs/calibrate.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: study.training_threads
    resources:
        gpu=GPU,
        gpu_turn=GPU_TURN,
    params:
        settings=study.settings(
            "calibrate",
            labels=study.plan.train.digest,
            classes=study.config.classes,
            segmentation=study.config.segmentation,
            folds=study.config.intervals.folds,
            starter=study.starter,
        ),
    message:
        "Calibrating the 90% intervals on held-out training labels."
    shell:
        "adapter calibrate {log} --settings {params.settings:q} --encoder {input.encoder}"
        " --calibration {output.calibration} --threads {threads}"


rule frame_series:
    input:
        table=rules.tabulate_frames.output.table,
        counts=study.each_batch("work/segment/{batch}.npz"),
        weights=WEIGHTS,
        calibration=rules.calibrate.output.calibration,
    output:
        netcdf="results/frames.nc",
    log:
        "logs/frame_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        settings=study.settings("frame_series", config=study.portable_config, version=study.version),
    message:
        "Computing area fractions and their bounds for each frame."
    shell:
        "adapter frame_series {log} --settings {params.settings:q} --table {input.table}"
        " --counts {input.counts} --weights {input.weights} --calibration {input.calibration}"
        " --netcdf {output.netcdf}"


rule daily_series:
    input:
        frames=rules.frame_series.output.netcdf,
    output:
        netcdf="results/daily.nc",
        csv="results/daily.csv",
    log:
        "logs/daily_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        settings=study.settings("daily_series", cameras=list(study.config.cameras)),
    message:
        "Averaging the kept frames of each camera and day."
    shell:
        "adapter daily_series {log} --settings {params.settings:q} --frames {input.frames}"
        " --netcdf {output.netcdf} --csv {output.csv}"


SERIES_FILES = [
    study.each_batch("work/segment/{batch}.npz"),
    *rules.calibrate.output,
    *rules.frame_series.output,
    *rules.daily_series.output,
]
