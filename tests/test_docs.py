import re
import shlex
from pathlib import Path

import click
import pytest

from venuerank.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("command", cli.commands)
def test_each_command_is_in_the_docs(command):
    assert f"venuerank {command}" in MANUAL


def test_each_example_names_a_real_command_and_its_options():
    examples = re.findall(
        r"(?m)^(?:\$ )?(?:\w+=\S+ )*venuerank ((?:.*\\\n)*.*)",
        "\n".join(re.findall(r"(?s)```(?:sh|console)\n(.*?)```", MANUAL)),
    )
    assert len(examples) > 20
    for example in examples:
        words, command = shlex.split(example.replace("\\\n", " "), comments=True), cli
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        known = {
            name for parameter in command.params for name in [*parameter.opts, *parameter.secondary_opts]
        }
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert command.name == "airflow" or used <= known | {"--help"}, example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
