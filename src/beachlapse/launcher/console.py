"""Snakemake with a logger plugin of ours: progress for its stream of events, and one message for a fault.

Run as `python -m beachlapse.launcher.console ENDING ARGUMENTS`. The process is Snakemake, so signals,
locks and the exit status are its own, and it still writes its whole log under .snakemake/log.
"""

import io
import json
import logging
import os
import re
import sys
import threading
import time
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from beachlapse.launcher.command import full_disk
from beachlapse.launcher.progress import Job, Progress, duration
from beachlapse.workflow.layout import STORED_PLAN
from beachlapse.workflow.news import JobNews, tell_fault

_STATUS_SECONDS = 20  # Between lines of status, where the output is not a terminal.


class Terminal(io.TextIOWrapper):
    """Standard error, with a last line of status that any other text replaces."""

    _has_status = False

    def write(self, text: str) -> int:
        if self._has_status:
            text, self._has_status = f"\r\033[K{text}", False
        return super().write(text)

    def show(self, status: str) -> None:
        self.write(status[: (os.get_terminal_size(self.fileno()).columns or 80) - 1])
        self._has_status = True
        self.flush()


class Console:
    """What the user is told of a run."""

    def __init__(self, study: Path, stream: Terminal) -> None:
        self.study, self.stream = study, stream
        self.began = self.last_status = time.monotonic()
        self.progress = Progress({}, 1)
        self.sizes: dict[str, int] = {}  # Frames, of each batch and bundle.
        self.announced: set[str] = set()
        self.faults: list[str] = []  # Of jobs.
        self.errors: list[str] = []  # Snakemake's own.
        self.stopped = False
        self.lock = threading.Lock()

    def take(self, event: dict[str, Any]) -> None:
        """One of Snakemake's log records."""
        kind, text = event.get("event"), str(event["msg"])
        if kind == LogEvent.RESOURCES_INFO:
            self.progress.cores = event.get("cores", self.progress.cores)
        elif kind == LogEvent.RUN_INFO:
            self.progress.planned = {rule: n for rule, n in event["stats"].items() if rule != "total"}
        elif kind == LogEvent.JOB_INFO:
            self._start(event)
        elif kind == LogEvent.JOB_FINISHED and event["job_id"] in self.progress.running:
            self.progress.finish(event["job_id"], time.monotonic())
        elif kind == LogEvent.JOB_ERROR and event["jobid"] in self.progress.running:
            self._fail(self.progress.running.pop(event["jobid"]))
        elif event["levelno"] >= logging.ERROR:
            if "CalledProcessError" not in text:  # That only repeats the shell command.
                self.errors.append(re.sub(r"^\w+:\n| \(if you use input functions.*\)", "", text.strip()))
        elif text.startswith(("Will exit", "Terminating")) and not (self.stopped or self.faults):
            self.stopped = True
            self.say("Stopping, once the running jobs have ended.")
        elif event["levelno"] == logging.WARNING:
            self.say(text)

    def keep_ticking(self) -> None:
        while True:
            time.sleep(1)
            with self.lock:
                now = time.monotonic()
                if not self.progress.running or self.faults or self.stopped:
                    continue
                self._hear_jobs()
                if self.stream.isatty():
                    self.stream.show(self.progress.line(now - self.began, now))
                elif now - self.last_status > _STATUS_SECONDS:
                    self.last_status = now
                    self.say(f"  {self.progress.line(now - self.began, now)}")

    def sum_up(self, is_whole: bool) -> None:
        """Only a run that was asked for everything leaves the report up to date."""
        done, took = self.progress.done.total(), duration(time.monotonic() - self.began)
        self.say(f"Finished {done} job{'s' if done > 1 else ''} in {took}." if done else "All is up to date.")
        summary, report = self.study / "results/summary.txt", self.study / "results/report.html"
        if is_whole and summary.is_file():
            self.say(f"\n{summary.read_text(encoding='utf-8').strip()}\n")
        if is_whole and report.is_file():
            self.say(f"Report: {report}")

    def explain(self) -> None:
        if self.stopped:
            self.say("Stopped. Run again to go on from here.")
        elif self.errors and not self.faults:
            tell_fault(full_disk(self.study) or self.errors[0])

    def say(self, text: str) -> None:
        print(text, file=self.stream, flush=True)

    def _start(self, event: dict[str, Any]) -> None:
        rule, wildcards, now = event["rule_name"], event["wildcards"], time.monotonic()
        part = wildcards.get("batch") or wildcards.get("bundle")
        if part and not self.sizes:
            self._read_sizes()
        log = Path(event["log"][0]) if event["log"] else None
        self.progress.running[event["jobid"]] = Job(rule, now, event["threads"], self.sizes.get(part, 0), log)
        count = self.progress.planned.get(rule, 1)
        message = re.sub(
            r" of (batch|bundle) \w+", f", in {count} parts" if count > 1 else "", event["rule_msg"] or ""
        )
        if message and message not in self.announced:
            self.announced.add(message)
            self.say(message)

    def _read_sizes(self) -> None:
        """From the plan, which is stored just before the first job."""
        plan = json.loads((self.study / STORED_PLAN).read_bytes())
        batches = {name: len(files) for name, (_, files) in plan["batches"].items()}
        bundles = {name: sum(batches[one] for one in names) for name, names in plan["bundles"].items()}
        self.sizes = batches | bundles
        for rule, sizes in (("ingest", batches), ("segment", bundles)):
            self.progress.mean_frames[rule] = sum(sizes.values()) / max(1, len(sizes))

    def _news(self, job: Job) -> JobNews:
        return JobNews.read(self.study, job.log) if job.log else JobNews()

    def _hear_jobs(self) -> None:
        for job in self.progress.running.values():
            if job.frames and (news := self._news(job)).total == job.frames:
                job.share_done = news.done / news.total

    def _fail(self, job: Job) -> None:
        news, log = self._news(job), f"Its log is {self.study / (job.log or '')}"
        if self.stopped or news.interrupted:
            return
        if news.mistake:
            fault = news.mistake
        elif is_full := full_disk(self.study):  # Libraries have their own words for this.
            fault = is_full
        elif news.crash:
            fault = f"`{job.rule}` crashed: {news.crash.splitlines()[0][:300]}\n{log}"
        else:
            cause = self.errors[-1] if self.errors else "Was it killed, or did memory run out?"
            fault = f"`{job.rule}` ended with no message. {cause}\n{log}"
        if fault not in self.faults:
            self.faults.append(fault)
            tell_fault(fault)


class LogHandler(LogHandlerBase):
    """The plugin, which Snakemake finds by this name and builds itself."""

    console: Console
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def emit(self, record: logging.LogRecord) -> None:
        with self.console.lock:
            self.console.take(vars(record))


def main(ending: str, *arguments: str) -> None:
    """`ending` is `summary`, or `no-summary` for a step of other work."""
    from snakemake.cli import args_to_api, parse_args

    logging.raiseExceptions = False  # Or each line that a full disk refuses would print a traceback.
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_beachlapse", sys.modules[__name__])
    try:
        with redirect_stderr(io.StringIO()) as said:  # It names our own profile, or prints pages of usage.
            parser, options = parse_args(["--logger", "beachlapse", *arguments])
    except SystemExit:
        tell_fault(said.getvalue().rpartition("error: ")[2].strip())
        raise
    # Jobs inherit descriptor 2, and copy to it what is in their logs anyway.
    terminal = Terminal(
        io.FileIO(os.dup(2), "w"), sys.stderr.encoding, "backslashreplace", write_through=True
    )
    sys.stderr = terminal
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    console = LogHandler.console = Console(Path(options.directory), terminal)
    threading.Thread(target=console.keep_ticking, daemon=True).start()
    succeeded = args_to_api(options, parser)
    console.lock.acquire()  # For good: nothing follows the last words.
    if not succeeded:
        console.explain()
    elif ending == "summary":
        console.sum_up(is_whole=not (options.targets or options.until or options.omit_from))
    sys.exit(0 if succeeded else 1)


if __name__ == "__main__":
    from snakemake.exceptions import CliException, WorkflowError

    try:
        main(*sys.argv[1:])
    except (CliException, WorkflowError) as error:  # In the arguments.
        tell_fault(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
