"""The triage verdicts against the grades of the real frames."""

import pandas as pd
from common import fresh, run, write_config

from beachlapse.frames.triage import KEPT
from data import DATA

ARCHIVES = {
    **{camera: f"duck/frames/{camera}" for camera in ("c1", "c2", "c4")},
    "boomerang": "boomerang",
    "manly": "manly/frames",
    "masonboro-1080p": "masonboro/1080p",
    "masonboro-640": "masonboro/640",
}


def main() -> None:
    study = fresh("triage")
    cameras = {name: {"frames": DATA / folder} for name, folder in ARCHIVES.items()}
    for rule in ("paper", "relative"):
        write_config(study, site={"timezone": "America/New_York"}, cameras=cameras, triage={"rule": rule})
        run(study, "results/frames.csv")
        print(f"\nRule: {rule}")
        report(pd.read_csv(study / "results/frames.csv").rename(columns={"path": "file"}))


def report(frames: pd.DataFrame) -> None:
    duck = frames.merge(pd.read_csv(DATA / "duck/quality.csv"), on="file", suffixes=("", "_graded"))
    kept, normal, graded = duck.quality.isin(KEPT), duck.quality == "normal", duck.quality_graded
    for title, hits in {
        "blurry frames dropped": ~kept[graded == "blurry"],
        "clear frames kept": kept[graded == "normal"],
        "clear frames called normal": normal[graded == "normal"],
        "hazy frames kept": kept[graded == "hazy"],
        "hazy frames not called normal": ~normal[graded == "hazy"],
        "blurry frames not called normal": ~normal[graded == "blurry"],
    }.items():
        print(f"Duck, {title}: {hits.sum()} of {len(hits)} ({hits.mean():.0%})")
    for camera in ("boomerang", "manly"):
        print(camera, frames.quality[frames.camera == camera].value_counts().to_dict())
    for size in ("1080p", "640"):
        sorted_frames = frames.merge(pd.read_csv(DATA / "masonboro" / size / "categories.csv"), on="file")
        worst = sorted_frames.categories.str.extract(r"(Lens_Obstruction_\d)")[0]
        worst = worst.fillna(sorted_frames.categories.str.extract(r"(Fog\w*)")[0]).fillna("neither")
        print(f"Masonboro {size}", pd.crosstab(worst.rename(None), sorted_frames.quality), sep="\n")


if __name__ == "__main__":
    main()
