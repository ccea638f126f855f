"""Tries rules on the stored history, storing nothing."""

from datetime import date
from pathlib import Path

import polars as pl

from cep.replay import replay
from cep.rulebook import read_rule, rule_files
from venuedata.errors import UserError
from venuedata.times import UNDATED
from venuerank.steps.detect import own_rules, read_streams
from venuerank.store.replays import read_verdicts
from venuerank.store.snapshots import read_venues, until_end_of
from venuerank.workspace import Workspace


def chosen_files(workspace: Workspace, chosen: tuple[str, ...]) -> list[Path]:
    """Each choice is a file, or the name of a rule, be it on or off. With none, the rules that are on."""
    if not chosen:
        return rule_files(own_rules(workspace), workspace.settings.rules.off)
    named = {file.stem: file for file in rule_files(own_rules(workspace))}
    files = [named.get(choice, Path(choice)) for choice in chosen]
    if missing := next((file for file in files if not file.is_file()), None):
        raise UserError(f'"{missing}" is neither a file nor a rule; the rules are {", ".join(named)}.')
    return files


def try_rules(workspace: Workspace, chosen: tuple[str, ...], day: date | None) -> pl.DataFrame:
    """The signals that would stand at the end of the day, with `flagged` and the venue's `name`.

    The home's rules that discount run too, since they decide which events the others see.
    """
    options, zone = workspace.settings.rules, workspace.settings.zone
    tried = {file.stem: read_rule(file, options) for file in chosen_files(workspace, chosen)}
    others = [read_rule(file, options) for file in chosen_files(workspace, ()) if file.stem not in tried]
    rules = [*(rule for rule in others if rule.discounts), *tried.values()]
    if not tried:
        raise UserError("Every rule is off; name the ones to try.")
    until = until_end_of(day, zone)
    streams = read_streams(workspace, rules, until, keep=False)
    with workspace.store.reading() as connection:
        verdicts, venues = read_verdicts(connection), read_venues(connection, until, zone)
    revisions = [revision for revision in replay(rules, streams, verdicts, {}) if revision.rule.name in tried]
    flagged = pl.concat(revision.flags for revision in revisions).group_by("signal_id").len("flagged")
    found = pl.concat(revision.signals for revision in revisions).filter(pl.col("withdrawn").is_null())
    found = found.join(flagged, on="signal_id", how="left")
    found = found.join(venues.select("venue_id", "name"), on="venue_id", how="left")
    return found.with_columns(pl.col("time").replace(UNDATED, None)).sort("time", "signal_id")
