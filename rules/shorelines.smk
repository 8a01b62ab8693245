# From each frame's lines to positions along transects, and to daily beach width.
#
# In: the table of frames with their registration, the lines of each batch, and the tide and wave tables.
# Out: under results/, shorelines.csv, shorelines.nc, shorelines.gpkg and shoreline_events.csv.

SHORE_SETTINGS = {
    **{key: study.of_cameras(key) for key in ("transects", "ignore", "ground")},
    "conditions": study.config.conditions.model_copy(update={"wind": None, "rain": None}),
    "site": dict(study.config.site),
}


rule measure_shorelines:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
        views=rules.find_views.output.numbers,
        weights=WEIGHTS,
    output:
        csv="results/shorelines.csv",
        netcdf="results/shorelines.nc",
        geopackage="results/shorelines.gpkg",
        events="results/shoreline_events.csv",
    log:
        "logs/measure_shorelines.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "shorelines.measure_shorelines",
            maps=study.segmented,
            level=study.config.shorelines.level,
            **SHORE_SETTINGS,
        ),
    message:
        "Reading the waterlines along the transects, and correcting beach width for the tide."
    shell:
        "run_job {log} {threads}"
