"""Run a command and write its cost to a file: `meter.py REPORT COMMAND...`.

A child's peak memory starts from its parent's, so the parent has to be this small.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
os.write(os.open(report, os.O_WRONLY), f"{seconds} {usage.ru_utime + usage.ru_stime} {mebibytes}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
