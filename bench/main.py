"""Times nock against the other Arrow libraries. docs/performance.md describes the method."""

import argparse
import ctypes
import dataclasses
import importlib.metadata
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import report
from data import Store
from measure import BENCH, BUILD, CACHE, CORES, Job, accepts_damage, measure, profile
from workloads import BASELINE, WORKLOADS, proofs


def parse_options():
    parser = argparse.ArgumentParser("bench/run.sh", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PATTERN", help="run the workloads whose names match")
    add("--list", action="store_true", help="print the names and stop")
    add("--scale", type=float, default=1, help="multiply the rows of the large tables")
    add("--quick", action="store_true", help="tables of a fifth the size, and three rounds")
    add("--repeats", type=int, help="timed rounds (default: 3 to 25, as time allows)")
    add("--seed", type=int, default=1, help="of the data")
    add("--alone", action="store_true", help="leave out the peers and limits")
    add("--memory", action="store_true", help="also print peak memory and output sizes")
    add("--under", metavar="TOOL", help="run nock alone under a tool, such as 'perf record'")
    add("--baseline", type=Path, metavar="CHECKOUT", help="time nock beside another checkout's")
    add("--docs", action="store_true", help="rewrite bench/results.md and the figures in docs/")
    options = parser.parse_args()
    if options.quick:
        options.scale, options.repeats = 0.2, 3
    options.workloads = [
        workload.scaled(options.scale)
        for workload in WORKLOADS
        if any(re.search(name, workload.name, re.IGNORECASE) for name in options.names or [""])
    ]
    if not options.workloads:
        parser.error("no workload matches; --list prints the names")
    if options.under and len(options.workloads) > 1:
        names = "; ".join(workload.name for workload in options.workloads)
        parser.error(f"--under takes one workload, and these match: {names}")
    if options.docs and (options.names or options.alone or options.baseline):
        parser.error("--docs needs the whole benchmark")
    return options


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def describe_setup(options):
    def find(pattern, path):
        found = re.search(pattern, path.read_text())
        return found[1] if found else platform.machine()

    library = ctypes.CDLL(BUILD / "libnock.so")
    library.nock_version.restype = library.nock_simd_tier.restype = ctypes.c_char_p
    with tempfile.NamedTemporaryFile() as stripped:
        output_of("strip", "-o", stripped.name, BUILD / "libnock.so")
        size = os.path.getsize(stripped.name) // 1000
    processor = find(r"model name\s*: (.*)", Path("/proc/cpuinfo"))
    arrow_rs = find(r'arrow-buffer = "=(.*)"', BENCH / "drivers/arrow_rs/Cargo.toml")
    nanoarrow = find(r"NANOARROW_VERSION := (.*)", BENCH / "Makefile")
    lz4, zstd = output_of("pkg-config", "--modversion", "liblz4", "libzstd").split()
    version = importlib.metadata.version
    return (
        f"{processor}, {len(CORES)} cores, {platform.system()}, "
        f"{output_of('findmnt', '-no', 'FSTYPE', '-T', CACHE)}, "
        f"compiler {output_of('cc', '-dumpfullversion', '-dumpversion')}. "
        f"Seed {options.seed}, scale {options.scale:g}.\n"
        f"nock {library.nock_version().decode()} ({library.nock_simd_tier().decode()}, "
        f"liblz4 {lz4}, libzstd {zstd}), Arrow C++ and pyarrow {version('pyarrow')}, "
        f"arrow-rs {arrow_rs}, nanoarrow {nanoarrow}, polars {version('polars')}, "
        f"DuckDB {version('duckdb')}.\n"
        f"Stripped, libnock.so is {size} KB."
    )


def entrants_of(workload, options):
    if options.baseline:
        build = options.baseline.resolve() / "build"
        return [workload.nock, dataclasses.replace(workload.nock, label=BASELINE, build=build)]
    alone = options.alone or options.under
    return [workload.nock] + [e for e in workload.against if not alone or e.driver == "nock"]


def read_afresh(path):
    """Leaves a file in the page cache as reading it from the disk does, however it was written."""
    with path.open("rb", buffering=0) as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while file.read(1 << 20):
            pass


def prepare(options, store):
    drivers = {e.driver for w in options.workloads for e in entrants_of(w, options)}
    for folder in [BENCH, *([options.baseline / "bench"] if options.baseline else [])]:
        make = ["make", "-s", "-C", folder, f"-j{len(CORES)}", "library", *sorted(drivers)]
        if subprocess.run(make, check=False).returncode:
            sys.exit(f"The drivers in {folder} did not build.")
    for proof in proofs(drivers):
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            job = Job(proof, store, Path(scratch))
            for entrant in proof.against:
                if accepts_damage(job, entrant):
                    sys.exit(f"{entrant.label} is timed as validating, but reads invalid UTF-8.")
    for workload in options.workloads:
        for data in filter(None, [workload.data, workload.other]):
            store.path(data)
    # Files still on their way to the disk would slow the first workloads down.
    output_of("sync", *store.folder.iterdir())


def run_workload(workload, options, store):
    start = time.monotonic()
    for data in filter(None, [workload.data, workload.other]):
        read_afresh(store.path(data))
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        job = Job(workload, store, Path(scratch))
        if options.under:
            profile(job, shlex.split(options.under))
            sys.exit()
        row = report.Row(workload, measure(job, entrants_of(workload, options), options.repeats))
    ratio = f"{row.ratio():.2f}" if row.ratio() else ""
    print(f"{time.monotonic() - start:5.1f} s  {workload.name:36} {ratio}", file=sys.stderr)
    for result in row.results:
        if result.failure:
            print(f"{workload.name}: {result.entrant.label} {result.failure}", file=sys.stderr)
    return row


def main():
    options = parse_options()
    if options.list:
        print("\n".join(workload.name for workload in options.workloads))
        return 0
    store = Store(CACHE, options.seed)
    prepare(options, store)
    rows = [run_workload(workload, options, store) for workload in options.workloads]
    verdicts = [row.verdict() for row in rows]
    setup, times = describe_setup(options), report.time_table(rows)
    times += f"\n\n{verdicts.count('met')} of {len(rows)} workloads meet their targets."
    print(setup, report.baseline_table(rows) if options.baseline else times, sep="\n\n")
    if options.memory:
        print("\nPeak memory / output size, in MB", report.memory_table(rows), sep="\n\n")
    if "FAILED" in verdicts:
        return 1
    if options.docs:
        docs = BENCH.parent / "docs"
        sections = {"setup": setup, "times": times, "memory": report.memory_table(rows)}
        report.update_page(BENCH / "results.md", sections)
        report.update_page(docs / "performance.md", {"setup": setup, **report.summary(rows)})
        (docs / "performance.svg").write_text(report.chart(report.headlines(rows)))
    return 0


sys.exit(main())
