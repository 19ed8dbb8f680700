"""Usage: interrupt.py PATTERN COMMAND...

Sends SIGINT to COMMAND when its output matches PATTERN, and exits with its exit code.
"""

import re
import signal
import subprocess
import sys
import time

pattern, *command = sys.argv[1:]
with subprocess.Popen(
    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
) as process:
    is_interrupted = False
    for line in process.stdout or []:
        print(line, end="")
        if not is_interrupted and re.search(pattern, line):
            # dbt records the previous node's result on another thread, after the next node has started.
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            is_interrupted = True
sys.exit(process.returncode if process.returncode >= 0 else 128 - process.returncode)
