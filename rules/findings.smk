# From the frames' area fractions to daily series and findings, of whole frames and of regions.
#
# In: results/frames.nc, and the maps of each batch.
# Out: under results/, daily.nc, daily.csv, events.csv, regions.nc, regions.csv and region_events.csv.


rule daily_series:
    input:
        frames=rules.frame_series.output.netcdf,
    output:
        netcdf="results/daily.nc",
        csv="results/daily.csv",
        events="results/events.csv",
        findings="work/findings.npz",
    log:
        "logs/daily_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "findings.daily_series", cameras=list(study.config.cameras), tide=study.config.conditions.tide
        ),
    message:
        "Averaging each day, and finding events and recovery."
    shell:
        "run_job {log} {threads}"


rule region_series:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
        views=rules.find_views.output.numbers,
        weights=WEIGHTS,
        calibration=rules.calibrate.output.calibration,
        daily=rules.daily_series.output.netcdf,
    output:
        netcdf="results/regions.nc",
        csv="results/regions.csv",
        events="results/region_events.csv",
    log:
        "logs/region_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "findings.region_series",
            maps=study.segmented,
            regions=study.of_cameras("regions"),
            ignore=study.of_cameras("ignore"),
            relevance=study.config.relevance,
            tide=study.config.conditions.tide,
        ),
    message:
        "Measuring the named regions, and finding their events."
    shell:
        "run_job {log} {threads}"


REGIONS = (
    rules.region_series.output if any(camera.regions for camera in study.config.cameras.values()) else []
)
FINDING_FILES = [*rules.daily_series.output, *REGIONS]
