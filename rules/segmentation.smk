# From labels to a model, and from frames to counts of pixels by class.
#
# In: the training labels, or else another study's model or the starter model; each batch of frames.
# Out: results/model/, and the counts and small maps of each batch.

from beachlapse.learning import pretrained
from beachlapse.learning.devices import has_working_gpu
from beachlapse.segmentation.starter import STARTER
from beachlapse.workflow.layout import BACKBONE, WEIGHTS, network_files, segmenting_threads

MODEL = study.config.segmentation.model
BACKBONE_NAME = pretrained.backbone_of(MODEL)
GRAPHS = {"backbone": pretrained.DINOV2_SMALL, "teacher": pretrained.DINOV2_BASE}
TRAINING_THREADS = {"fast": 1, "paper": 8}[MODEL]
NETWORK = network_files(study.config)
GPU = int(study.config.cluster.gpu)
# profiles/default has one turn to give. Jobs of `fast` need little of a card, so they share it.
GPU_TURN = lambda wildcards: int(has_working_gpu())
MODEL_GPU = {"gpu": GPU, "gpu_turn": GPU_TURN if MODEL == "paper" else 0}
# For a cluster, in MB and minutes.
TRAINING_MEMORY = {"fast": 4000, "paper": 14500}[MODEL]
MINUTES = {
    "fast": {"train": 20, "calibrate": 30, "segment": 30},
    "paper": {"train": 1440, "calibrate": 2880, "segment": 480},
}[MODEL]


resource_scopes:
    gpu_turn="local",  # On a cluster each job has a card of its own.


rule fetch_backbone:
    output:
        backbone=BACKBONE,
    log:
        "logs/fetch_backbone.log",
    localrule: True
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "segmentation.fetch_backbone",
            name=BACKBONE_NAME,
            given=lambda w: study.given_weights(BACKBONE_NAME),
        ),
    message:
        "Fetching the pretrained backbone."
    shell:
        "run_job {log} {threads}"


rule prepare_graph:
    output:
        graph="work/network/{role}.onnx",
    log:
        "logs/prepare_graph/{role}.log",
    localrule: True
    conda:
        "../envs/beachlapse.yaml"
    params:
        job=study.job(
            "segmentation.prepare_graph",
            name=lambda w: GRAPHS[w.role],
            given=lambda w: study.given_weights(GRAPHS[w.role]),
        ),
    message:
        "Preparing the {wildcards.role} network for the CPU. Only your first study waits for this."
    shell:
        "run_job {log} {threads}"


if study.plan.train:

    rule train:
        input:
            network=NETWORK,
        output:
            weights=WEIGHTS,
        log:
            "logs/train.log",
        conda:
            "../envs/beachlapse.yaml"
        threads: TRAINING_THREADS
        resources:
            **MODEL_GPU,
            mem_mb=TRAINING_MEMORY,
            runtime=MINUTES["train"],
        params:
            job=study.job(
                "segmentation.train",
                frames=study.plan.train,
                classes=study.config.classes,
                training=study.training,
                starter=STARTER,
            ),
        message:
            "Training the model on all training labels."
        shell:
            "run_job {log} {threads}"

else:

    rule take_model:
        input:
            NETWORK,  # So that weights which were made for another network are never kept.
        output:
            weights=WEIGHTS,
        log:
            "logs/take_model.log",
        localrule: True
        conda:
            "../envs/beachlapse.yaml"
        params:
            job=study.job("segmentation.take_model", source=study.config.segmentation.weights or STARTER),
        message:
            "No training labels: taking a ready model."
        shell:
            "run_job {log} {threads}"


rule evaluate:
    input:
        weights=WEIGHTS,
        network=NETWORK,
    output:
        metrics="results/model/metrics.json",
    log:
        "logs/evaluate.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: 2
    resources:
        **MODEL_GPU,
    params:
        job=study.job("segmentation.evaluate", frames=study.plan.test, views=study.test_views),
    message:
        "Scoring the model on the test labels."
    shell:
        "run_job {log} {threads}"


rule segment:
    input:
        weights=WEIGHTS,
        network=NETWORK,
    output:
        folder=directory("work/segmented/{bundle}"),
    log:
        "logs/segment/{bundle}.log",
    conda:
        "../envs/beachlapse.yaml"
    threads: segmenting_threads(MODEL)
    resources:
        **MODEL_GPU,
        mem_mb=4000,
        runtime=MINUTES["segment"],
    params:
        job=study.job(
            "segmentation.segment", unwatched={"archives": study.config.archives, "batches": study.bundle}
        ),
    message:
        "Segmenting the frames of bundle {wildcards.bundle}."
    shell:
        "run_job {log} {threads}"


# A rule waits for these folders, and finds the files in them by `study.segmented`.
SEGMENTED = study.each(rules.segment.output.folder, study.plan.bundles)
MODEL_FILES = [WEIGHTS, *NETWORK, *rules.evaluate.output]
