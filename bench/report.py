"""The tables and the chart."""

import html
import math
import re
import statistics
from dataclasses import dataclass

from workloads import BASELINE, BEST, HEADLINES, NO_CHECKSUMS, PEERS, PYARROW, Workload

LABELS = [peer.label for peer in PEERS]


@dataclass
class Row:
    workload: Workload
    results: list  # nock's comes first

    def timed(self):
        return [result for result in self.results[1:] if not result.failure]

    def rival(self, label=BEST):
        chosen = (
            result
            for result in self.timed()
            if (result.entrant.is_peer if label == BEST else result.entrant.label == label)
        )
        return min(chosen, key=lambda result: result.median, default=None)

    def ratio(self, label=BEST):
        nock, rival = self.results[0], self.rival(label)
        return rival.median / nock.median if rival and not nock.failure else None

    def limit(self):
        """The share of the speed of the machine's limit that nock reaches."""
        found = [result for result in self.timed() if result.entrant.is_limit]
        return self.ratio(found[0].entrant.label) if found else None

    def rule(self):
        """Twice the fastest peer, or within 10% of the limit and no slower at the same work."""
        least, ratio, limit = self.workload.targets.get(BEST, 2), self.ratio(), self.limit()
        if ratio >= least or not limit:
            yield f"{least}x", ratio >= least
            return
        yield f"{least}x or the limit ({limit:.2f})", limit >= 1 / 1.1
        if alike := self.rival(NO_CHECKSUMS.label):
            ratio = self.rival().median / alike.median
        yield f"1x without checksums ({ratio:.2f})" if alike else "1x", ratio >= 1

    def goals(self):
        """Each target as text, and whether it is met."""
        if self.ratio():
            yield from self.rule()
        for label, least in self.workload.targets.items():
            if label != BEST and (ratio := self.ratio(label)):
                yield f"{least}x {label} ({ratio:.2f})", ratio >= least
        if self.workload.op == "parquet" and self.ratio(PYARROW.label):
            size = self.results[0].size / self.rival(PYARROW.label).size
            yield f"1.05x the size of pyarrow's ({size:.2f})", size <= 1.05
        if self.workload.memory and not self.results[0].failure:
            memory = self.results[0].memory / 1e6
            yield f"{self.workload.memory} MB ({memory:.1f})", memory <= self.workload.memory

    def verdict(self):
        if any(result.failure for result in self.results):
            return "FAILED"
        return "met" if all(met for _, met in self.goals()) else "MISSED"


def by_ratio(rows):
    return sorted(rows, key=lambda row: row.ratio() or math.inf)


def duration(result, with_spread=True):
    if result.failure:
        return "failed"
    seconds = result.median
    unit, size = next(u for u in [("ms", 1e-3), ("µs", 1e-6), ("ns", 0)] if seconds >= u[1])
    value = seconds / (size or 1e-9)
    text = f"{value:.{(value < 100) + (value < 10)}f} {unit}"
    return f"{text} ±{result.spread:.0%}" if with_spread else text


def footprint(result):
    if result.failure:
        return "failed"
    size = "" if result.size is None else f" / {result.size / 1e6:.1f}"
    return f"{result.memory / 1e6:.1f}{size}"


def cells(row, show):
    """nock, the peers in their columns, and the rest in one."""
    named = {result.entrant.label: result for result in row.results[1:]}
    peers = [named.pop(label, None) for label in LABELS]
    return [
        show(row.results[0]),
        *("" if not r else show(r) if r.entrant.is_peer else f"({show(r)})" for r in peers),
        "; ".join(f"{label} {show(result)}" for label, result in named.items()),
    ]


def markdown(header, lines):
    columns = [column for column in zip(header, *lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    table = [list(line) for line in zip(*columns, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in table)


def time_table(rows):
    def line(row):
        per = f", per {row.workload.per}" if row.workload.per else ""
        goals = ", ".join(text + ("" if met else " ✗") for text, met in row.goals())
        ratio = f"{row.ratio():.2f}" if row.ratio() else ""
        return [row.workload.name + per, ratio, row.verdict(), *cells(row, duration), goals]

    header = ["workload", "ratio", "verdict", "nock", *LABELS, "limits and variants", "targets"]
    return markdown(header, [line(row) for row in by_ratio(rows)])


def memory_table(rows):
    lines = [[row.workload.name, *cells(row, footprint)[:-1]] for row in rows]
    return markdown(["workload", "nock", *LABELS], lines)


def baseline_table(rows):
    """The ratio is the baseline's time divided by this checkout's."""
    lines = [
        [row.workload.name, f"{row.ratio(BASELINE) or 0:.2f}", *map(duration, row.results)]
        for row in sorted(rows, key=lambda row: row.ratio(BASELINE) or 0)
    ]
    return markdown(["workload", "ratio", "nock", BASELINE], lines)


def headlines(rows):
    named = {row.workload.name: row for row in rows}
    return [named[name] for name in HEADLINES]


def short_table(rows):
    def line(row):
        per = f", per {row.workload.per}" if row.workload.per else ""
        rival = f"{duration(row.rival(), False)}, {row.rival().entrant.label}"
        ours = duration(row.results[0], False)
        return [row.workload.name + per, ours, rival, f"{row.ratio():.2f}"]

    return markdown(["workload", "nock", "fastest peer", "ratio"], [line(row) for row in rows])


def summary(rows):
    """The sections of the manual's page."""
    rated = [row for row in by_ratio(rows) if row.ratio()]
    losses = [row for row in rated if round(row.ratio(), 2) < 1]
    ratios = [row.ratio() for row in rated]
    totals = (
        f"Of {len(rated)} workloads that have a peer, {sum(ratio >= 2 for ratio in ratios)} run at "
        f"twice its speed or more and {len(losses)} are slower.\n"
        f"The median ratio is {statistics.median(ratios):.2f}. "
        f"{sum(row.verdict() == 'met' for row in rows)} of all {len(rows)} meet their targets."
    )
    return {
        "headlines": f"{short_table(headlines(rows))}\n\n{totals}",
        "losses": short_table(losses) if losses else "There are none.",
    }


def chart(rows):
    """A bar for each ratio, on a logarithmic axis that starts at a tie."""
    rows = [row for row in reversed(by_ratio(rows)) if row.ratio()]
    logs = [math.log2(row.ratio()) for row in rows]
    low, high = math.floor(min([*logs, 0])), math.ceil(max([*logs, 1]))
    bottom = 50 + 24 * len(rows)

    def x(log):
        return round(190 + 540 * (log - low) / (high - low), 1)

    def text(left, top, anchor, words):
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{html.escape(words)}</text>'

    parts = [text(440, 18, "middle", "nock's speed relative to the fastest peer")]
    for log in range(low, high + 1):
        parts.append(f'<path d="M{x(log)} 46V{bottom}" stroke="{"#ddd" if log else "#444"}"/>')
        parts.append(text(x(log), 38, "middle", f"{2**log}x" if log >= 0 else f"1/{2**-log}"))
    for i, (row, log) in enumerate(zip(rows, logs, strict=True)):
        top, color = 66 + 24 * i, "#2f6fb0" if log >= 0 else "#d2691e"
        label = f"{row.ratio():.2f}x {row.rival().entrant.label}"
        parts.append(text(180, top, "end", row.workload.name))
        parts.append(f'<path d="M{x(0)} {top - 4}H{x(log)}" stroke="{color}" stroke-width="15"/>')
        parts.append(text(x(max(log, 0)) + 5, top, "start", label))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 {bottom + 10}" '
        'font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def update_page(page, sections):
    """Replaces what lies between `<!-- NAME -->` and `<!-- end -->`."""
    text = page.read_text()
    for name, body in sections.items():
        start, end = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", text, re.DOTALL).span(1)
        text = f"{text[:start]}\n{body}\n\n{text[end:]}"
    page.write_text(text)
