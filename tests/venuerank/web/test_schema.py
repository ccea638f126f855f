import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from tests.browsing import served
from venuerank.web.tokens import token_file

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
SCHEMATHESIS = [
    Path(sys.executable).with_name("schemathesis"),
    f"--config-file={Path(__file__).with_name('schemathesis.toml')}",
]


def test_the_api_holds_up_under_schemathesis(town, tmp_path):
    token = token_file(town, "token").read_text().strip()
    options = [f"--checks={CHECKS}", f"--header=Authorization: Bearer {token}", "--report-har-path=log.har"]
    with served(town) as address:
        command = [*SCHEMATHESIS, "run", f"{address}/openapi.json", *options]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    calls = json.loads((tmp_path / "log.har").read_text())["log"]["entries"]
    answered = Counter(
        urlsplit(call["request"]["url"]).path for call in calls if call["response"]["status"] == 200
    )
    assert min(answered["/api/recommendations"], answered["/api/events"]) >= 10
