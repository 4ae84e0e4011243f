"""Puts a drive's data, the style and the script into one file."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template
from typing import Any

from hats.render.colours import COLOURS, WEIGHTS, WORDS
from hats.render.report.digest import Digest
from hats.render.report.table import table_of
from hats.render.report.views import reasons_of
from hats.render.wording import RANKED, name_of, relation_of

_HERE = Path(__file__).parent


def _data(digest: Digest) -> dict[str, Any]:
    views = digest.views.all if digest.views else []
    pictures = {picture: number for number, picture in enumerate(dict.fromkeys(view["picture"] for view in views))}
    return {
        "name": digest.drive.name,
        "notes": digest.drive.notes,
        "frames": digest.frames,
        "ranked": RANKED,
        "levels": {
            level or "irrelevant": {"word": WORDS[level], "colour": f"rgb{colour}", "weight": WEIGHTS[level]}
            for level, colour in COLOURS.items()
        },
        "lanes": {name: lane.runs for name, lane in digest.lanes.items()},
        "views": [view | {"picture": pictures[view["picture"]]} for view in views],
        "pictures": list(pictures),
        "episodes": [
            {
                "start": digest.seconds(episode.start),
                "end": digest.seconds(episode.end),
                "peak": digest.seconds(episode.explanation.stamp),
                "text": episode.text,
                "reasons": reasons_of(episode.explanation),
            }
            for episode in digest.episodes
        ],
        "encounters": [
            vars(each)
            | {"hazard": f"{name_of(each.hazard)}: {relation_of(each.hazard)}", "severity": each.hazard.severity}
            for each in digest.encounters.all
        ],
        "table": table_of(digest),
    }


def page_of(digest: Digest) -> str:
    """The drive's texts reach the page as JSON only, and the script sets them as text, never as markup."""
    template, style, script = ((_HERE / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    return Template(template).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(_data(digest), separators=(",", ":")).replace("<", "\\u003c"),
    )
