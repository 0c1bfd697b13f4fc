"""Runs the entrants of one workload in turn, checks their results and collects their times."""

import contextlib
import fcntl
import os
import select
import shutil
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from expected import COUNTING, WRITING, WrongResult, expect, verify, verify_summary
from workloads import Entrant

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"
OWN = Path("bench", "own")  # within a build folder
CACHE = Path(os.environ["NOCK_BENCH_CACHE"])
TRUE = shutil.which("true")
CORES = sorted(os.sched_getaffinity(0))
LEAST_ROUNDS, MOST_ROUNDS, SECONDS_A_WORKLOAD = 3, 25, 0.5


@dataclass
class Result:
    entrant: Entrant
    times: list = field(default_factory=list)  # in seconds
    memory: int = 0  # the peak of anonymous memory that a first run added, in bytes
    size: int | None = None  # of the output
    failure: str | None = None

    @property
    def median(self):
        return statistics.median(self.times)

    @property
    def spread(self):
        """The median distance from the median, as a share of it."""
        return statistics.median(abs(t - self.median) for t in self.times) / self.median


def anonymous_memory(process):
    with contextlib.suppress(OSError):
        _, resident, shared, *_ = Path(f"/proc/{process.pid}/statm").read_text().split()
        return (int(resident) - int(shared)) * os.sysconf("SC_PAGE_SIZE")
    return 0


def peak_memory(process, signal):
    """Samples the process until the descriptor `signal` can be read."""
    peak = 0
    while not select.select([signal], [], [], 0.0002)[0]:
        peak = max(peak, anonymous_memory(process))
    return max(peak, anonymous_memory(process))


class Job:
    """A workload with its files and its expected result."""

    def __init__(self, workload, store, scratch):
        self.workload, self.scratch = workload, scratch
        self.input = store.path(workload.data)
        self.rows, self.table = expect(workload, store)
        self.is_inferred = workload.data.form in ("csv", "jsonl")
        self.settings = {"op": workload.op, "input": self.input, "rows": self.rows, "validate": 1}
        self.settings |= {"threads": workload.threads, "loops": workload.loops}
        if workload.other:
            self.settings["other"] = store.path(workload.other)
        self.settings |= workload.settings
        if "pipe" in self.settings:
            self.feed = self.input.read_bytes()
            self.settings["input"] = scratch / "pipe.arrows"
            os.mkfifo(self.settings["input"])
        batches = -(-workload.data.rows // workload.data.batch)
        self.units = workload.loops * {None: 1, "row": self.rows, "batch": batches}[workload.per]

    def stage(self, output):
        """Does what must precede a run, before the clock starts."""
        if self.workload.op == "append":
            shutil.copyfile(self.input, output)
            with output.open("rb") as file:
                os.fsync(file.fileno())
        if "pipe" in self.settings:
            threading.Thread(target=self.fill_pipe, daemon=True).start()

    def fill_pipe(self):
        """A wide pipe makes every reader wait less often."""
        with self.settings["input"].open("wb") as pipe:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
            pipe.write(self.feed)


class Runner:
    """An entrant whose driver stays alive from run to run."""

    def __init__(self, job, entrant, wrapper=(), stderr=None):
        self.job, self.result = job, Result(entrant)
        self.wrapper, self.stderr = list(wrapper), stderr
        self.build = entrant.build or BUILD
        self.is_limit = entrant.is_limit
        self.settings = job.settings | entrant.settings
        if self.is_limit and job.workload.data.codec:
            self.settings["codec"] = job.workload.data.codec
        self.settings.setdefault("batch_rows", 8_192)
        self.output = job.scratch / ("output" + self.suffix())
        self.process = None

    def suffix(self):
        workload = self.job.workload
        if workload.op in ("csv", "jsonl", "parquet"):
            return "." + workload.op
        return ".arrow" if workload.op in WRITING and not workload.data.stream else ".arrows"

    def arguments(self):
        driver = self.result.entrant.driver
        python = [sys.executable, BENCH / "drivers" / "modules.py"]
        folder = self.build / OWN if driver in ("nock", "limits", "pages") else CACHE / "bin"
        program = python if driver in ("python", "module", "bare") else [folder / driver]
        return program + [f"{name}={value}" for name, value in self.settings.items()]

    def spawn(self, stdout=subprocess.PIPE):
        """The process inherits as many cores as it may use threads, so no library takes more."""
        environment = os.environ | {"PYTHONPATH": str(self.build / OWN / "module")}
        environment["BARE_LIBRARY"] = str(self.build / OWN / "bare.so")
        if self.job.workload.tier:
            environment["NOCK_SIMD"] = self.job.workload.tier
        os.sched_setaffinity(0, CORES[-self.settings["threads"] :])
        self.process = subprocess.Popen(
            self.wrapper + self.arguments(),
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=self.stderr,
            env=environment,
            text=True,
        )
        os.sched_setaffinity(0, CORES)

    def start(self):
        self.spawn()

    def await_start(self):
        self.answer()

    def stop(self):
        if self.process:
            self.process.communicate()
            self.process = None

    def answer(self):
        line = self.process.stdout.readline()
        if not line:
            raise WrongResult(f"ended with status {self.process.wait()}")
        return line.split()

    def ask(self, verb, watch, baseline):
        print(verb, self.output, file=self.process.stdin, flush=True)
        if watch:
            self.result.memory = max(0, peak_memory(self.process, self.process.stdout) - baseline)
        nanoseconds, rows = map(int, self.answer())
        if rows != self.job.rows and not self.is_limit:
            raise WrongResult(f"gave {rows} rows, not {self.job.rows}")
        return nanoseconds / 1e9

    def execute(self, verb, watch):
        return self.ask(verb, watch, anonymous_memory(self.process))

    def run(self, verb="time", watch=False):
        self.output.unlink(missing_ok=True)
        self.job.stage(self.output)
        return self.execute(verb, watch)

    def check(self):
        op = self.job.workload.op
        if op in COUNTING or self.is_limit:
            return
        if op not in WRITING:
            self.run("check")
        if op == "summarize":
            verify_summary(self.output, self.job.table, self.result.entrant.is_peer)
        else:
            verify(self.output, self.job.table, op in WRITING, self.job.is_inferred)

    def warm_up(self):
        self.run(watch=True)
        if self.job.workload.op in WRITING:
            self.result.size = self.output.stat().st_size
        self.check()

    def sample(self):
        self.result.times.append(self.run() / self.job.units)
        if self.result.size not in (None, self.output.exists() and self.output.stat().st_size):
            raise WrongResult("wrote another size than before")


class ColdRunner(Runner):
    """An entrant that is timed from the start of its process to its answer."""

    def start(self):
        pass

    def await_start(self):
        pass

    def execute(self, verb, watch):
        start = time.perf_counter()
        self.spawn()
        self.answer()
        self.ask(verb, watch, 0)
        seconds = time.perf_counter() - start
        self.stop()
        return seconds


class CommandRunner(ColdRunner):
    """The nock command, timed from the start of its process to the end."""

    def suffix(self):
        return ".jsonl" if self.job.workload.op in ("head", "tail") else super().suffix()

    def arguments(self):
        words = self.settings["line"].split()
        return [self.build / "nock"] + [
            w.format(output=self.output, **self.settings) for w in words
        ]

    def execute(self, verb, watch):
        prints = "{output}" not in self.settings.get("line", "")
        with open(self.output if prints else os.devnull, "wb") as stdout:
            start = time.perf_counter()
            self.spawn(stdout)
            if watch:
                ended = os.pidfd_open(self.process.pid)
                self.result.memory = peak_memory(self.process, ended)
                os.close(ended)
            status = self.process.wait()
            seconds = time.perf_counter() - start
        self.stop()
        if status:
            raise WrongResult(f"ended with status {status}")
        return seconds

    def check(self):
        op = self.job.workload.op
        if op == "summarize":
            verify_summary(self.output, self.job.table, False)
        if op in ("count", "where") and self.output.read_text().strip() != str(self.job.rows):
            raise WrongResult("printed a wrong count")
        if op in (*WRITING, "head", "tail"):
            verify(self.output, self.job.table, True, self.job.is_inferred)


class IdleRunner(CommandRunner):
    """A program that starts and ends, and does nothing between."""

    def arguments(self):
        return [TRUE]

    def check(self):
        pass


def runner_for(job, entrant, wrapper=()):
    is_cold = job.workload.cold and not entrant.is_limit
    kinds = {"command": CommandRunner, "idle": IdleRunner}
    return kinds.get(entrant.driver, ColdRunner if is_cold else Runner)(job, entrant, wrapper)


def each(runners, step):
    """An entrant that fails is reported and drops out; the others go on."""
    for runner in runners:
        if not runner.result.failure:
            try:
                step(runner)
            except (WrongResult, OSError, ValueError) as problem:
                runner.result.failure = str(problem)


def measure(job, entrants, repeats):
    """One result for each entrant. Rounds go on until the time is up, unless `repeats` is given."""
    runners = [runner_for(job, entrant) for entrant in entrants]
    each(runners, lambda runner: runner.start())
    each(runners, lambda runner: runner.await_start())
    each(runners, lambda runner: runner.warm_up())
    deadline = time.monotonic() + SECONDS_A_WORKLOAD
    for done in range(repeats or MOST_ROUNDS):
        if not repeats and done >= LEAST_ROUNDS and time.monotonic() > deadline:
            break
        first = done % len(runners)
        each(runners[first:] + runners[:first], lambda runner: runner.sample())
    for runner in runners:
        runner.stop()
    return [runner.result for runner in runners]


def accepts_damage(job, entrant):
    """Whether an entrant that is meant to validate gets through the job's damaged input."""
    runner = Runner(job, entrant, stderr=subprocess.DEVNULL)
    for step in (Runner.start, Runner.await_start, Runner.run):
        each([runner], step)
    runner.stop()
    return not runner.result.failure


def profile(job, wrapper, seconds=2):
    """Runs nock alone under a tool such as perf: for a while, or once if it is a command."""
    runner = runner_for(job, job.workload.nock, wrapper)
    runner.start()
    runner.await_start()
    deadline = time.monotonic() + seconds
    runner.run()
    while not job.workload.cold and time.monotonic() < deadline:
        runner.run()
    runner.stop()
