# SPDX-License-Identifier: LGPL-2.1-or-later
"""A pytest plugin that prints a line of TAP for each case, so that meson counts them."""

import sys


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="print TAP, and the usual report to stderr")


def pytest_configure(config):
    if config.getoption("tap"):
        config.pluginmanager.register(TapReport(sys.stdout))
        # pytest's own reporter is made after this, and keeps the stream that it finds.
        sys.stdout = sys.stderr


class TapReport:
    def __init__(self, stream):
        self.stream = stream
        self.count = 0
        self.phases = []

    def print_case(self, name, reports):
        self.count += 1
        failed = any(report.failed for report in reports)
        skips = [report.longrepr for report in reports if report.skipped and not failed]
        # In TAP, a # starts a directive.
        line = f"{'not ok' if failed else 'ok'} {self.count} - {name.replace('#', '')}"
        if skips:
            reason = skips[0][2] if isinstance(skips[0], tuple) else "expected to fail"
            line += f" # SKIP {reason.removeprefix('Skipped: ')}"
        print(" ".join(line.split()), file=self.stream, flush=True)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.print_case(report.nodeid, [report])

    def pytest_runtest_logreport(self, report):
        self.phases.append(report)
        if report.when == "teardown":
            self.print_case(report.nodeid, self.phases)
            self.phases = []

    def pytest_sessionfinish(self):
        print(f"1..{self.count}", file=self.stream, flush=True)
