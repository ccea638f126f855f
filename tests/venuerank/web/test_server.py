import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import requests

from venuerank.web.server import app_for
from venuerank.web.tokens import token_file


def test_the_command_serves_on_loopback_until_interrupted_and_prints_no_token(workspace):
    command = [sys.executable, "-m", "venuerank", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:")
            assert "Nothing is published yet" in requests.get(line.split()[2], timeout=60).text
        finally:
            server.send_signal(signal.SIGINT)
        said = line + "".join(server.communicate())
    assert server.returncode == 0
    assert "secrets/token" in said
    assert token_file(workspace, "token").read_text().strip() not in said


def test_only_a_loopback_address_reads_without_a_token(workspace):
    def reads_freely(address):
        return app_for(
            workspace, SimpleNamespace(getsockname=lambda: (address, 8000))
        ).state.gate.reads_freely

    assert all(map(reads_freely, ["127.0.0.1", "::1"]))
    assert not any(map(reads_freely, ["0.0.0.0", "::", "192.0.2.7"]))


def test_a_port_in_use_gets_one_clear_line(venuerank):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = venuerank("serve", "--port", taken.getsockname()[1], fails=True)
    assert refusal.err.endswith("Address already in use. Try another --port or --host.\n")
