"""The hyperspectral branch against its targets: python benchmarks/hyperspectral.py DATA [PART...]

DATA holds hyperspectral/indian-pines and hyperspectral/hsitools-core. Every part but `validation` and
`reflectance` scores test labels, so choose settings by `validation` alone.
"""

import argparse
import json
import shutil
import time
from pathlib import Path

import numpy as np
from common import fresh, run, write_config
from PIL import Image
from rasterio.windows import Window
from scipy import ndimage
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from beachlapse.config.hyperspectral import Capture, Scene
from beachlapse.hyperspectral import paper
from beachlapse.hyperspectral.fitting import train_model
from beachlapse.hyperspectral.labelled import training_pixels
from beachlapse.hyperspectral.reflectance import Spectra
from beachlapse.mapping.classifiers import Svm
from beachlapse.mapping.legend import Legend
from beachlapse.mapping.sampling import Pixels
from beachlapse.synthetic.hyperspectral import DENSE, draw_scan, write_scan

SITE = {"timezone": "UTC"}
SPLITS = {"dase": 92, "spectralformer": 96}
DENSENET_EPOCHS = {"spectralformer": 30, "dase": 4}  # The CNN has all of the paper's 1,000, for over an hour.


def reflectance(data):
    folder = data / "hsitools-core" / "envi"
    found = Spectra(Capture(cube=folder / "raw.hdr", white=folder / "white.hdr", dark=folder / "dark.hdr"))
    expected = np.fromfile(folder / "expected_reflectance.bil", "<f4").reshape(68, 8, 335).transpose(0, 2, 1)
    print(f"hsitools-core: largest difference {np.abs(whole(found) - expected).max():.1e} (target 1e-6)")


def splits(data):
    study = fresh("hyperspectral-splits")
    write_config(study, site=SITE, hyperspectral={"scenes": {split: pines(data, split) for split in SPLITS}})
    run(study, *(f"results/hyperspectral/{split}/metrics.json" for split in SPLITS))
    for split, target in SPLITS.items():
        found = json.loads((study / f"results/hyperspectral/{split}/metrics.json").read_text())
        print(f"Indian Pines, {split}: {100 * found['accuracy']:.1f}% (target {target}), {found['context']}")


def ten(data):
    """The paper's SVM, and one on standardised bands, which is the stronger here."""
    spectra = Spectra(Capture(cube=data / "indian-pines/indian_pines.hdr"))
    truth, values, found = np.array(Image.open(data / "indian-pines/ground_truth.png")), whole(spectra), []
    for seed in range(5):
        train = draw(truth, 10, seed)
        test = (truth > 0) & (train == 0)
        plain = make_pipeline(StandardScaler(), SVC(C=100)).fit(values[train > 0], train[train > 0])
        maps = default_map(spectra, train)[0], paper.map_by_paper("svm", spectra, as_pixels(train), 16, 0, 0)
        found.append(
            [
                100 * np.mean(one == truth[test])
                for one in (maps[0][test], maps[1][test], plain.predict(values[test]))
            ]
        )
    ours, *others = np.mean(found, axis=0)
    print(f"10 pixels a class: {ours:.1f}% (draws {np.round(found, 1)[:, 0]})")
    print(f"  The paper's SVM {others[0]:.1f}%, and one on standardised bands {others[1]:.1f}%")
    print(f"  {ours - max(others):.1f} points above the better (target 15)")


def comparison(data):
    for split, epochs in DENSENET_EPOCHS.items():
        study = fresh(f"hyperspectral-{split}")
        section = {"scenes": {split: pines(data, split)}, "paper": {"densenet_epochs": epochs}}
        write_config(study, site=SITE, hyperspectral=section)
        cost = run(study, "hyperspectral_comparison")
        print(f"Indian Pines, {split}, in {cost.seconds:.0f} s and {cost.peak_gb:.1f} GB:")
        print((study / f"results/hyperspectral/{split}/comparison.csv").read_text(), flush=True)


def validation(data):
    """Within the training labels of the disjoint split, and on a synthetic scan that no other part uses."""
    spectra = Spectra(Capture(cube=data / "indian-pines/indian_pines.hdr"))
    labels = np.array(Image.open(data / "indian-pines/dase_train.png"))
    ends = np.zeros(labels.shape, bool)
    for number in range(1, 17):
        fields, count = ndimage.label(labels == number)
        for field in range(1, count + 1):
            at = np.nonzero(fields == field)
            along = max(at, key=np.ptp)
            ends[at] = along > np.median(along)
    cases = {"half of each field": [labels * ends, labels * ~ends]}
    cases |= {f"{n} pixels a class": [draw(labels, n, seed) for seed in range(3)] for n in (25, 10)}
    for name, trains in cases.items():
        right = [(default_map(spectra, one)[0] == labels)[(labels > 0) & (one == 0)].mean() for one in trains]
        print(f"Indian Pines training labels, {name}: {100 * np.mean(right):.1f}%")
    scan, folder = draw_scan(150, 200, 120, seed=11), fresh("hyperspectral-validation")
    write_scan(scan, folder)
    spectra, truth = Spectra(Capture(**capture(folder))), scan.truth
    left, inside = np.arange(200) < 80, ndimage.minimum_filter(truth, 5) == ndimage.maximum_filter(truth, 5)
    cases = {
        "a region": truth * left,
        "its patches' insides": truth * left * inside,
        "10 a class": draw(truth, 10, 0),
    }
    for name, train in cases.items():
        (mapped, unfamiliar), unseen = default_map(spectra, train), (truth > 0) & (train == 0)
        svm, tufts = (
            paper.map_by_paper("svm", spectra, as_pixels(train), 3, 0, 0),
            scan.small & (truth == DENSE),
        )
        ours, theirs = ((one == truth)[unseen].mean() for one in (mapped, svm))
        kept, pool = (mapped[tufts & unseen] > 1).mean(), unfamiliar[truth == 0].mean()
        print(f"Synthetic, {name}: {ours:.1%} (SVM {theirs:.1%}); tufts mapped as algae {kept:.0%}")
        print(f"  Unfamiliar: {pool:.0%} of the pool, and {unfamiliar[unseen].mean():.1%} of the rest")


def speed(_):
    """The paper's SVM is scikit-learn's, which uses one core. It is spared the start of a workflow."""
    study, truth = large_study(500)
    to_map = run(study, "results/hyperspectral/scan/classes.tif")
    rest, cpu = run(study), to_map.cpu_seconds
    scores = json.loads((study / "results/hyperspectral/scan/metrics.json").read_text())
    print(f"640x500x240, raw file to map: {to_map.seconds:.1f} s (target 60), {cpu:.1f} CPU s")
    print(f"  {scores['accuracy']:.1%} right; the other outputs take {rest.seconds:.1f} s more", flush=True)
    scene = Scene(**capture(study), train=study / "train.png")
    start, start_cpu = time.perf_counter(), time.process_time()
    with threadpool_limits(1):
        spectra = Spectra(scene)
        pixels, table, index = paper.gather(spectra, training_pixels(scene, spectra.grid, 0)[1])
        svm = paper.fit_svm(table[index[:, paper.CENTRE]], pixels, 0)
        fitting = time.perf_counter() - start
        mapped = paper.map_with(spectra, lambda values, index: svm.predict(values[index[:, paper.CENTRE]]))
        seconds, svm_cpu = time.perf_counter() - start, time.process_time() - start_cpu
        paper.map_with(
            spectra, lambda values, index: Svm.of(svm, 3).scores(values[index[:, paper.CENTRE]])[:, 0]
        )
    by_matrices = time.perf_counter() - start - seconds + fitting
    truth[pixels.rows, pixels.columns] = 0
    print(f"The paper's SVM: {seconds:.1f} s ({fitting:.1f} to search and fit), {svm_cpu:.1f} CPU s;")
    print(
        f"  {100 * (mapped == truth)[truth > 0].mean():.1f}% right, with {len(svm.support_)} support vectors"
    )
    print(f"Ratio {seconds / to_map.seconds:.1f} (target 10), and {svm_cpu / cpu:.1f} in CPU time")
    print(f"The same SVM applied by matrix products, as in our comparison: {by_matrices:.1f} s")


def scale(_):
    for context in ("auto", "wide"):
        seconds = []
        for rows in (500, 5000):
            study = large_study(rows, context)[0]
            cost = run(study)
            seconds.append(cost.seconds)
            print(f"640x{rows}x240, context {context}, the whole run: {cost.seconds:.1f} s")
            print(f"  {cost.cpu_seconds:.1f} CPU s, {cost.peak_gb:.2f} GB (target 2)", flush=True)
            shutil.rmtree(study)
        print(f"  Ten times the size takes {seconds[1] / seconds[0]:.1f} times as long (target 10 at most)")


def large_study(rows, context="auto"):
    """A synthetic scan of the paper's size, or several end to end, with 17,515 labelled pixels."""
    study, scan = fresh("hyperspectral-speed"), draw_scan(500, 640, 240, seed=1)
    write_scan(scan, study)
    once, header = study / "once.bil", study / "scan.bil.hdr"
    (study / "scan.bil").rename(once)
    with (study / "scan.bil").open("wb") as file:
        for _ in range(rows // 500):
            with once.open("rb") as part:
                shutil.copyfileobj(part, file)
    header.write_text(header.read_text().replace("lines = 500", f"lines = {rows}"))
    truth = np.tile(scan.truth, (rows // 500, 1))
    train = np.zeros_like(truth)
    train[150:263, 200:355] = truth[150:263, 200:355]
    assert np.count_nonzero(train) == 17_515
    Image.fromarray(train).save(study / "train.png")
    Image.fromarray(truth * (train == 0)).save(study / "test.png")
    scene = capture(study) | {
        "train": "train.png",
        "test": "test.png",
        "algae": {2: 0.4, 3: 1},
        "context": context,
    }
    write_config(study, site=SITE, hyperspectral={"scenes": {"scan": scene}})
    return study, truth


def capture(folder):
    return {"cube": folder / "scan.bil", "white": folder / "white.bil", "dark": folder / "dark.bil"}


def pines(data, split):
    folder = data / "indian-pines"
    return {
        "cube": folder / "indian_pines.hdr",
        **{part: folder / f"{split}_{part}.png" for part in ("train", "test")},
    }


def whole(spectra):
    return spectra.read(Window(0, 0, *spectra.grid.shape[::-1]))[0]


def draw(labels, count, seed):
    """`count` pixels of each class, and no more than half of a small one."""
    random, drawn = np.random.default_rng(seed), np.zeros_like(labels)
    for number in np.unique(labels[labels > 0]):
        own = np.flatnonzero(labels == number)
        drawn.flat[random.choice(own, min(count, len(own) // 2), replace=False)] = number
    return drawn


def as_pixels(labels):
    rows, columns = np.nonzero(labels)
    return Pixels(rows, columns, labels[rows, columns].astype(int), np.zeros_like(rows))


def default_map(spectra, labels):
    """Classes and unfamiliar pixels, for a cube of one tile."""
    legend = Legend().including((number + 1, None) for number in range(labels.max()))
    model = train_model(spectra, as_pixels(labels), legend)
    (tile,) = model.tiles(labels.shape)
    layers = model.classify(spectra, tile)
    return layers.numbers, layers.unfamiliar


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reflectance, validation, splits, ten, speed, scale, comparison)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data.resolve() / "hyperspectral")
