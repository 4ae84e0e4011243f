"""A drive's episodes as CSV: one row for each action, each prominent hazard and each warning."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from hats.render.report.digest import Digest

FORMAT_VERSION = 1
COLUMNS = (
    "drive", "kind", "start", "end", "action", "steering", "severity", "mechanism", "side", "class", "track",
    "least_distance", "least_ttc", "text", "format_version",
)  # fmt: skip


def _rows(digest: Digest) -> Iterator[dict[str, Any]]:
    for episode in digest.episodes:
        start, end = digest.seconds(episode.start), digest.seconds(episode.end)
        row = {"kind": "action", "start": start, "end": end, "action": episode.action, "steering": episode.steering}
        for cause in episode.causes[:1]:
            row |= {"class": cause.label, "track": None if cause.id == cause.label else cause.id}
        yield row | {"text": episode.text}
    for encounter in digest.encounters.all:
        hazard = encounter.hazard
        yield {
            "kind": "hazard",
            "start": encounter.start,
            "end": encounter.end,
            "severity": hazard.severity,
            "mechanism": hazard.mechanism,
            "side": hazard.side,
            "class": hazard.label,
            "track": hazard.track,
            "least_distance": encounter.least_distance,
            "least_ttc": encounter.least_ttc,
            "text": hazard.evidence,
        }
    for start, end, warning in digest.lanes["warning"].runs:
        if warning:
            yield {"kind": "warning", "start": start, "end": end, "text": warning}


def _cell(value: Any) -> Any:
    """A spreadsheet would run a text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return f"{value:.2f}" if isinstance(value, float) else value


def table_of(digest: Digest) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for row in sorted(_rows(digest), key=lambda row: row["start"]):
        row |= {"drive": digest.drive.name, "format_version": FORMAT_VERSION}
        writer.writerow({column: _cell(value) for column, value in row.items()})
    return text.getvalue()
