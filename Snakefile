# beachlapse: from a time-lapse archive to daily area fractions with error bounds.

from snakemake.utils import min_version

from beachlapse.workflow.study import Study, adapter_function, study_directory

min_version("9.27")


workdir: study_directory()


# Reads the study's config.yaml over the defaults, and checks it, the archives and the labels.
study = Study(config, workflow.is_main_process)
shell.prefix(adapter_function(workflow.deployment_settings.deployment_method))


include: "rules/frames.smk"
include: "rules/segmentation.smk"
include: "rules/series.smk"
include: "rules/report.smk"


onstart:
    study.start()


onsuccess:
    study.finish()


rule all:
    default_target: True
    input:
        rules.tabulate_frames.output.frames,
        rules.evaluate.output,
        rules.daily_series.output,
        rules.draw_series.output,
        rules.draw_triage.output,
