# From orthomosaics and a few labels to maps of coastal waste.
#
# In: each survey's image and labels.
# Out: results/uav/<survey>/, and its comparison/ for the target uav_comparison.
#      results/uav_change/<site>/, where a site has several surveys.

from beachlapse.workflow.mapping import SurveyJobs

UAV = study.config.uav
SURVEYS = SurveyJobs(UAV, study.plan.survey_pixels)
UAV_TRAINING = {
    "surveys": SURVEYS.trainers,
    "bands": SURVEYS.bands,
    "names": UAV.classes,
    "texture": UAV.texture,
    "seed": UAV.seed,
}


rule uav_train:
    output:
        weights="work/uav/models/{model}/default.safetensors",
    log:
        "logs/uav_train/{model}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("uav.train", **UAV_TRAINING),
    message:
        "Training a model on the labels of the UAV surveys."
    shell:
        "run_job {log} {threads}"


rule uav_adapt:
    input:
        trained=lambda w: SURVEYS.weights(w, "default"),
    output:
        weights="work/uav/adapted/{survey}.safetensors",
    log:
        "logs/uav_adapt/{survey}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "uav.adapt",
            mosaic=SURVEYS.mosaic,
            surveys=SURVEYS.trainers_of_survey,
            names=UAV.classes,
            waste=UAV.waste,
            seed=UAV.seed,
        ),
    message:
        "Carrying labels to each unlabelled survey of the same ground."
    shell:
        "run_job {log} {threads}"


rule uav_map:
    input:
        trained=SURVEYS.final_weights,
    output:
        classes="results/uav/{survey}/classes.tif",
        confidence="results/uav/{survey}/confidence.tif",
        style="results/uav/{survey}/classes.qml",
        model="results/uav/{survey}/model.safetensors",
    log:
        "logs/uav_map/{survey}.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: SURVEYS.threads
    params:
        job=study.job(
            "uav.map_survey",
            mosaic=SURVEYS.mosaic,
            unwatched={"window": UAV.window},
            given=lambda w: SURVEYS.survey(w).model,
        ),
    message:
        "Mapping each UAV survey."
    shell:
        "run_job {log} {threads}"


rule uav_locate:
    input:
        classes=rules.uav_map.output.classes,
        confidence=rules.uav_map.output.confidence,
        model=rules.uav_map.output.model,
    output:
        patches="results/uav/{survey}/waste.gpkg",
        density="results/uav/{survey}/density.tif",
        hotspots="results/uav/{survey}/hotspots.csv",
    log:
        "logs/uav_locate/{survey}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("uav.locate", waste=UAV.waste, cell=UAV.density_cell),
    message:
        "Outlining the waste, and summing it by cell."
    shell:
        "run_job {log} {threads}"


rule uav_summarise:
    input:
        classes=rules.uav_map.output.classes,
        model=rules.uav_map.output.model,
        located=([rules.uav_locate.output.density, rules.uav_locate.output.hotspots] if UAV.waste else []),
    output:
        metrics="results/uav/{survey}/metrics.json",
        areas="results/uav/{survey}/areas.csv",
        figures=directory("results/uav/{survey}/figures"),
        section="work/uav/sections/{survey}.json",
    log:
        "logs/uav_summarise/{survey}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "uav.summarise",
            name=SURVEYS.name,
            mosaic=SURVEYS.mosaic,
            references=SURVEYS.references,
            lent=SURVEYS.lent,
            is_given=lambda w: w.survey not in SURVEYS.model_of,
            test_is_random=lambda w: SURVEYS.survey(w).test_is_random,
            waste=UAV.waste,
        ),
    message:
        "Measuring, scoring and drawing each UAV map."
    shell:
        "run_job {log} {threads}"


rule uav_change:
    input:
        classes=lambda w: SURVEYS.of_site(w, rules.uav_map.output.classes),
        models=lambda w: SURVEYS.of_site(w, rules.uav_map.output.model),
    output:
        areas="results/uav_change/{site}/areas.csv",
        transitions="results/uav_change/{site}/transitions.csv",
        maps="results/uav_change/{site}/maps.tif",
        change="results/uav_change/{site}/change.tif",
        style="results/uav_change/{site}/change.qml",
        footprint="results/uav_change/{site}/footprint.gpkg",
        figures=directory("results/uav_change/{site}/figures"),
        section="work/uav/change/{site}.json",
    log:
        "logs/uav_change/{site}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("uav.compare_surveys", dates=SURVEYS.dates, labelled=SURVEYS.labelled, waste=UAV.waste),
    message:
        "Comparing the UAV surveys of each site."
    shell:
        "run_job {log} {threads}"


rule uav_search:
    output:
        weights="work/uav/models/{model}/paper.safetensors",
    log:
        "logs/uav_search/{model}.log",
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job("uav.search", comparison=UAV.comparison, **UAV_TRAINING),
    message:
        "Training the UAV paper's methods, with its noise-removing search."
    shell:
        "run_job {log} {threads}"


rule uav_compare:
    input:
        weights=lambda w: SURVEYS.weights(w, "paper"),
        classes=rules.uav_map.output.classes,
        metrics=rules.uav_summarise.output.metrics,
    output:
        folder=directory("results/uav/{survey}/comparison"),
    log:
        "logs/uav_compare/{survey}.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: SURVEYS.threads
    params:
        job=study.job(
            "uav.compare",
            mosaic=SURVEYS.mosaic,
            references=SURVEYS.references,
            unwatched={"window": UAV.window},
        ),
    message:
        "Comparing the UAV paper's methods with the default."
    shell:
        "run_job {log} {threads}"


rule uav_comparison:
    input:
        expand(rules.uav_compare.output, survey=SURVEYS.model_of),
    localrule: True


UAV_SECTIONS = [
    *expand(rules.uav_change.output.section, site=SURVEYS.sites),
    *expand(rules.uav_summarise.output.section, survey=SURVEYS.names),
]
UAV_FILES = [
    *expand(rules.uav_train.output, model=SURVEYS.models),
    *expand(rules.uav_adapt.output, survey=SURVEYS.adapted),
    *expand(rules.uav_change.output, site=SURVEYS.sites),
    *expand([*rules.uav_map.output, *rules.uav_summarise.output], survey=SURVEYS.names),
    *expand(rules.uav_locate.output, survey=SURVEYS.names if UAV.waste else []),
]
