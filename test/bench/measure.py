"""Times the commands given as JSON on stdin, in interleaved rounds. Node cannot read a child's peak memory."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time

SLOW_THRESHOLD_MS, SLOW_BUDGET_MS = 1500, 5000
MIN_ROUNDS, MAX_ROUNDS, FAST_BUDGET_MS = 7, 61, 15000


def measure_command(command):
    """Runs `command` once. Returns its wall time in ms and its peak resident size in MB."""
    if "restore" in command:
        shutil.copyfile(*command["restore"])
    start_time = time.perf_counter()
    child = subprocess.Popen(
        command["argv"], cwd=command["cwd"], env=command["env"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    elapsed_seconds = time.perf_counter() - start_time
    exit_code = os.waitstatus_to_exitcode(status)
    if exit_code != command["exitCode"]:
        sys.exit(f"{command['argv']} in {command['cwd']} exited {exit_code}; expected {command['exitCode']}")
    return elapsed_seconds * 1000, usage.ru_maxrss / 1024


def sum_elapsed_ms(name):
    return sum(ms for ms, _ in samples[name])


plan = json.load(sys.stdin)
commands = plan["commands"]
# The warm-up round fills Node's compile cache and the file system's cache, and is excluded from the medians.
warm_up = {name: measure_command(command) for name, command in commands.items()}
slow_names = {name for name, (ms, _) in warm_up.items() if ms > SLOW_THRESHOLD_MS}
samples = {name: [warm_up[name]] if plan["isSmokeTest"] else [] for name in commands}
# Machine speed drifts, so all fast commands run in the same rounds. Slow commands have low variance and run in fewer.
for round_index in range(0 if plan["isSmokeTest"] else MAX_ROUNDS):
    if round_index >= MIN_ROUNDS and sum(map(sum_elapsed_ms, commands.keys() - slow_names)) > FAST_BUDGET_MS:
        break
    for name, command in commands.items():
        if name not in slow_names or sum_elapsed_ms(name) < SLOW_BUDGET_MS:
            samples[name].append(measure_command(command))
medians = {name: [statistics.median(column) for column in zip(*rows)] for name, rows in samples.items()}
json.dump({name: {"ms": ms, "mb": mb} for name, (ms, mb) in medians.items()}, sys.stdout)
