"""Recompute one cheap recorded cell of each experiment that has one."""

import sys

from riskbook import cli, datasets
from riskbook.experiments import recorded_meta
from riskbook.experiments.catalogue import NAMES

CHEAP_SECONDS = 30
NEED_DATA = {"figure12", "compression"}  # their cheapest cells read a public data set

without_data = NEED_DATA if datasets.fetch_all() else set()
failed = False
for name in NAMES:
    costs = [
        entry["cpu_seconds"] / len(entry["seeds"]) for entry in recorded_meta(name)["settings"]
    ]
    if min(costs) > CHEAP_SECONDS:
        print(f"{name}: skipped, as its cheapest cell takes {min(costs):.0f} s")
    elif name in without_data:
        print(f"{name}: skipped, as the data sets are not on this machine")
    else:
        limit = max(1.2 * min(costs), 0.2)
        failed |= bool(cli.main(["verify", name, "--seed", "0", "--max-seconds", str(limit)]))
sys.exit(failed)
