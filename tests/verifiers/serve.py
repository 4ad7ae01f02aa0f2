"""Runs tools/verify for each line of arguments on stdin, so that thousands of runs start Python once."""

import io
import json
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout

main = runpy.run_path(sys.argv[1])["main"]
for line in sys.stdin:
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = main(json.loads(line))
    print(json.dumps({"status": status, "stdout": stdout.getvalue(), "stderr": stderr.getvalue()}), flush=True)
