# The figures, the report and the videos.
#
# In: the series, the table of frames, and each branch's section.
# Out: results/figures/ and results/report.html; on request, results/videos/.

from beachlapse.workflow.layout import TEMPLATES

SECTIONS = [*SHORE_SECTIONS, *ARGUS_SECTIONS, *UAV_SECTIONS, *HYPERSPECTRAL_SECTIONS]


rule draw_series:
    input:
        table=rules.tabulate_frames.output.table,
        frames=rules.frame_series.output.netcdf,
        daily=rules.daily_series.output.netcdf,
        regions=REGIONS[:1],
        findings=rules.daily_series.output.findings,
    output:
        stacked=report("results/figures/daily.png", category="Series"),
        stacked_pdf="results/figures/daily.pdf",
        errors=report("results/figures/relative_error.png", category="Series"),
        errors_pdf="results/figures/relative_error.pdf",
        cameras=directory("results/figures/cameras"),
    log:
        "logs/draw_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "report.draw_series",
            archives=study.config.archives,
            outlines=study.of_cameras("regions"),
            conditions=study.config.conditions,
            timezone=study.config.site.timezone,
        ),
    message:
        "Drawing the series, the findings and the errors."
    shell:
        "run_job {log} {threads}"


rule draw_triage:
    input:
        table=rules.tabulate_frames.output.table,
    output:
        sheet=report("results/figures/triage.png", category="Frames"),
        pdf="results/figures/triage.pdf",
    log:
        "logs/draw_triage.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("report.draw_triage", archives=study.config.archives, triage=study.config.triage),
    message:
        "Drawing the frames on both sides of each triage threshold."
    shell:
        "run_job {log} {threads}"


rule describe_series:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
        frames=rules.frame_series.output.netcdf,
        daily=rules.daily_series.output.netcdf,
        findings=rules.daily_series.output.findings,
        region_events=REGIONS[2:],
        metrics=rules.evaluate.output.metrics,
        calibration=rules.calibrate.output.calibration,
    output:
        part="work/time_lapse.json",
        plotted="work/plotted.json",
    log:
        "logs/describe_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "report.describe_series",
            maps=study.segmented,
            archives=study.config.archives,
            ignore=study.of_cameras("ignore"),
            ground=study.of_cameras("ground"),
            views=study.of_cameras("views"),
            hours=study.config.hours,
            passed_over=study.plan.passed_over,
            triage=study.config.triage,
            conditions=study.config.conditions,
        ),
    message:
        "Picking a picture of each day for the report."
    shell:
        "run_job {log} {threads}"


ILLUSTRATIONS = [
    rules.draw_series.output.stacked,
    rules.draw_series.output.errors,
    rules.draw_series.output.cameras,
    rules.draw_triage.output.sheet,
]
PDFS = [
    rules.draw_series.output.stacked_pdf,
    rules.draw_series.output.errors_pdf,
    rules.draw_triage.output.pdf,
]


rule write_report:
    input:
        series=rules.describe_series.output if study.has_series else [],
        figures=ILLUSTRATIONS if study.has_series else [],
        pdfs=PDFS if study.has_series else [],
        sections=SECTIONS,
    output:
        html="results/report.html",
        summary="results/summary.txt",
    log:
        "logs/write_report.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("report.write_report", site=study.config.site.name, templates=TEMPLATES),
    message:
        "Writing the report."
    shell:
        "run_job {log} {threads}"


rule make_video:
    input:
        SEGMENTED,
        table=rules.tabulate_frames.output.table,
    output:
        videos=directory("results/videos"),
    log:
        "logs/make_video.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "report.make_video",
            maps=study.segmented,
            archives=study.config.archives,
            classes=study.config.classes,
        ),
    message:
        "Making a time-lapse video of each camera."
    shell:
        "run_job {log} {threads}"


rule video:
    input:
        rules.make_video.output,


FIGURES = [*rules.draw_series.output, *rules.draw_triage.output, *rules.describe_series.output]
