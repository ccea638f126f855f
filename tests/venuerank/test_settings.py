import re
import stat
import tomllib

import pytest

from venuerank.settings import Settings, read_settings
from venuerank.workspace import Workspace


def test_init_writes_the_defaults_privately_and_only_once(venuerank, home):
    venuerank("init")
    file = home / "venuerank.toml"
    assert read_settings(file) == Settings()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.write_text("hour = 5")
    assert "already there" in venuerank("init", fails=True).err
    assert file.read_text() == "hour = 5"


def test_every_line_that_init_offers_is_a_valid_setting(venuerank, home):
    venuerank("init")
    offered = re.sub(r"(?m)^#(?=\S)", "", (home / "venuerank.toml").read_text())
    settings = Settings.model_validate(tomllib.loads(offered))
    assert [source.name for source in settings.sources] == ["eats", "blog", "app"]
    assert settings.webhook is not None


def test_a_file_saved_on_windows_reads_the_same(home):
    (home / "venuerank.toml").write_bytes(b'\xef\xbb\xbfzone = "Asia/Tokyo"\r\nhour = 6\r\n')
    assert Workspace.open().settings == Settings(zone="Asia/Tokyo", hour=6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hour = 25", "hour: Input should be less than or equal to 23"),
        ("huor = 5", "huor is not a setting; did you mean hour?"),
        ("[crawl]\nhour = 5", "hour belongs under another heading"),
        ('zone = "Mars/Base"', '"Mars/Base" is not a time zone'),
        ("zone = Paris", "not valid TOML"),
        ('webhook = "hunter2"', "webhook: must start with http"),
        ('[[sources]]\nname = "a"', "sources[1]: a source needs urls"),
        (
            '[[sources]]\nname = "a"\nfolder = "x"\n[[sources]]\nname = "a"\nfolder = "y"',
            'two sources are named "a"',
        ),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(venuerank, home, text, cause):
    (home / "venuerank.toml").write_text(text)
    (line,) = venuerank("status", fails=True).err.splitlines()
    assert cause in line
    assert "hunter2" not in line
