# Pictures of the results.
#
# In: the series and the table of frames.
# Out: results/figures/.


rule draw_series:
    input:
        daily=rules.daily_series.output.netcdf,
        frames=rules.frame_series.output.netcdf,
    output:
        stacked=report("results/figures/daily.png", category="Series"),
        errors=report("results/figures/relative_error.png", category="Series"),
    log:
        "logs/draw_series.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        settings=study.settings("draw_series"),
    message:
        "Drawing the daily series and the errors."
    shell:
        "adapter draw_series {log} --settings {params.settings:q} --daily {input.daily}"
        " --frames {input.frames} --stacked {output.stacked} --errors {output.errors}"


rule draw_triage:
    input:
        table=rules.tabulate_frames.output.table,
    output:
        sheet=report("results/figures/triage.png", category="Frames"),
    log:
        "logs/draw_triage.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        settings=study.settings("draw_triage", triage=study.config.triage),
    message:
        "Drawing the frames on both sides of each triage threshold."
    shell:
        "adapter draw_triage {log} --settings {params.settings:q} --table {input.table}"
        " --sheet {output.sheet}"


FIGURES = [*rules.draw_series.output, *rules.draw_triage.output]
