"""Calls the reference's entry point with each stdin line, a JSON argument list, in one interpreter."""

import contextlib
import io
import json
import sys
from importlib import import_module
from importlib.metadata import entry_points

(script,) = entry_points(group="console_scripts", name="digline")
main = import_module(script.module).main

for line in sys.stdin:
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8", "strict", write_through=True)
    stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True)
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            code = main(json.loads(line))
        except SystemExit as system_exit:
            code = system_exit.code
    result = {"code": code, "stdout": stdout.buffer.getvalue().decode(), "stderr": stderr.buffer.getvalue().decode()}
    print(json.dumps(result), flush=True)
