"""Starting `emulate`, whose servers were written by others and so do not share our stand-ins' mistakes."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def emulating(service, seed, folder):
    """Gives the process and its address. It may not be listening yet."""
    if not (program := shutil.which("emulate")):
        pytest.skip("emulate is not on PATH: install emulate@0.12.2 from npm, with Node 24")
    (path := folder / "seed.json").write_text(json.dumps(seed))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    options = ["--service", service, "--host", "127.0.0.1", "--port", port, "--seed", path]
    with subprocess.Popen([program, "start", *options], stdout=subprocess.DEVNULL) as process:
        try:
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.kill()
