# Maps of where each view changed. The same job draws the shorelines, which saves starting another.
#
# In: the maps and lines of each batch, the findings, and results/shorelines.nc.
# Out: results/maps/, and two sections of the report.


rule map_changes:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
        views=rules.find_views.output.numbers,
        weights=WEIGHTS,
        widths=rules.measure_shorelines.output.netcdf,
        losses=rules.measure_shorelines.output.events,
        findings=rules.daily_series.output.findings,
    output:
        folder=directory("results/maps"),
        shorelines_part="work/shorelines.json",
        maps_part="work/maps.json",
    log:
        "logs/map_changes.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "shorelines.map_changes", maps=study.segmented, archives=study.config.archives, **SHORE_SETTINGS
        ),
    message:
        "Mapping where the beach changed, and drawing the shorelines."
    shell:
        "run_job {log} {threads}"


SHORE_FILES = [*rules.measure_shorelines.output, *rules.map_changes.output]
SHORE_SECTIONS = rules.map_changes.output[1:] if study.has_series else []
