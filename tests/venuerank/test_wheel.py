import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("cep", "crawler", "recommender", "venuedata", "venuerank")


def test_the_wheel_carries_every_file_of_the_packages_the_dags_and_the_plugin(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")

    def files(*folders):
        found = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
        return {
            file.relative_to(ROOT).as_posix()
            for file in found
            if file.suffix != ".pyc" and file.name[0] != "."
        }

    expected = files(*PACKAGES) | {f"venuerank/airflow/{name}" for name in files("dags", "plugins")}
    with zipfile.ZipFile(wheel) as zipped:
        assert {name for name in zipped.namelist() if ".dist-info" not in name} == expected
