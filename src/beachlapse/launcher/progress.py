"""How far a run has come and how long it has left, from the starts and ends of its jobs."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

# Core-seconds a frame, or a job, until this run has timed the rule itself.
_A_FRAME = {"ingest": 0.08, "segment": 0.3}
_A_JOB = {
    "train": 35.0,
    "calibrate": 30.0,
    "prepare_graph": 10.0,
    "argus_rectify": 40.0,
    "argus_encode": 15.0,
    "uav_train": 25.0,
    "uav_map": 30.0,
    "uav_search": 200.0,
    "all": 0.0,
}
_OTHER_JOB = 4.0


@dataclass
class Job:
    rule: str
    started: float  # Seconds.
    threads: int = 1
    frames: int = 0  # Of its batch or bundle, if it has one.
    log: Path | None = None
    share_done: float = 0.0  # Of those frames.


@dataclass
class Progress:
    planned: Mapping[str, int]  # Jobs, by rule.
    cores: int
    mean_frames: dict[str, float] = field(default_factory=dict)  # Of a job, by rule.
    running: dict[int, Job] = field(default_factory=dict)
    done: Counter[str] = field(default_factory=Counter)
    _timed: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))

    def finish(self, number: int, now: float) -> None:
        job = self.running.pop(number)
        self.done[job.rule] += 1
        self._timed[job.rule].append(((now - job.started) * job.threads, job.frames or 1))

    def seconds_left(self, now: float) -> float:
        """Rules are taken to follow each other, and the jobs of one rule to share the cores."""
        return sum(self._left_of(rule, now) for rule in self.planned)

    def _left_of(self, rule: str, now: float) -> float:
        running = [(job, job.share_done) for job in self.running.values() if job.rule == rule]
        waiting = self.planned[rule] - self.done[rule] - len(running)
        timed = self._timed[rule] + [
            ((now - job.started) * job.threads, job.frames * share) for job, share in running if share
        ]
        batched = rule in _A_FRAME or any(job.frames for job, _ in running)
        rate = _A_FRAME.get(rule) or _A_JOB.get(rule, _OTHER_JOB)
        if timed:
            rate = sum(seconds for seconds, _ in timed) / sum(amount for _, amount in timed)
        left = waiting * rate * (self.mean_frames.get(rule, 0) if batched else 1)
        for job, share in running:
            whole, used = rate * (job.frames or 1), (now - job.started) * job.threads
            left += whole * (1 - share) if share else max(whole - used, used / 4)  # It may overrun.
        threads = sum(job.threads for job, _ in running) + waiting * (self.cores if batched else 1)
        return left / max(1, min(self.cores, threads))

    def line(self, elapsed: float, now: float) -> str:
        left = self.seconds_left(now)
        rounded = round(left / 60) * 60 if left > 90 else max(10, round(left / 10) * 10)
        total = sum(self.planned.values())
        return f"{self.done.total()} of {total} jobs in {duration(elapsed)}, about {duration(rounded)} left"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    parts = [(minutes // 60, "h"), (minutes % 60, "min"), (rest if minutes < 60 else 0, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"
