"""Checks the reports that hopper.test has written."""

import json
from pathlib import Path


def launch(name):
    return json.loads(Path(f"{name}.json").read_text())["launches"][0]


for name in ("peers", "coroutine"):
    expected = {"bulk_copies": 4, "bulk_load_bytes": 2048, "bulk_store_bytes": 1024, "peer_requests": 8,
                "shared_requests": 8, "shared_wavefronts": 12, "global_load_requests": 0, "barriers": 8}
    counters, estimate = launch(name)["counters"], launch(name)["estimate"]
    assert expected.items() <= counters.items(), (name, counters)
    assert (estimate["l2_read_bytes"], estimate["dram_read_bytes"]) == (2048, 2048), estimate

SIZE = 256
tma, specialised, cluster = map(launch, ("2_tma", "4_specialised", "5_cluster"))
for step in (tma, specialised, cluster):
    assert step["counters"]["global_load_requests"] == 0
    assert step["estimate"]["l2_read_bytes"] == step["counters"]["bulk_load_bytes"]
    assert abs(step["estimate"]["dram_read_bytes"] / (2 * SIZE * SIZE * 2) - 1) < 0.05, step["estimate"]
for step in (specialised, cluster):
    assert step["counters"]["flops_tensor"] == 2 * SIZE**3
    assert step["estimated_microseconds"] < tma["estimated_microseconds"]
assert cluster["counters"]["bulk_load_bytes"] < specialised["counters"]["bulk_load_bytes"], "a multicast loads once"
