"""The branch on a recorded drive: the same objects as in the nodes, in one loop."""

from collections.abc import Iterator

from hats.datasets.drive import Drive
from hats.explain.explainer import Explainer, listing
from hats.explain.explanation import Explanation
from hats.explain.settings import ExplainerSettings
from hats.qxg.builder import QxgBuilder
from hats.qxg.drives import tracks_of
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError
from hats.scene.tracks import EGO, NANOSECONDS

_MOST_IDS = 1000  # kept only for an error's text


def given_actions(drive: Drive, actor: str) -> dict[int, str]:
    """An actor's actions by stamp, from a tracks CSV's `action` column."""
    return drive.given_actions(actor) if hasattr(drive, "given_actions") else {}


def explain_drive(
    drive: Drive,
    settings: ExplainerSettings | None = None,
    qxg: QxgSettings | None = None,
    actor: str = EGO,
    why_not: str | None = None,
    chains: bool = True,
) -> Iterator[Explanation]:
    """One explanation for each frame that has the actor."""
    builder, explainer = QxgBuilder(qxg), Explainer(settings)
    explainer.graph.relation_names = builder.relation_names
    given = given_actions(drive, actor)
    seen: dict[str, None] = {}
    for tracks in tracks_of(drive):
        frame = builder.update(tracks)
        try:
            explainer.observe(frame, {actor: given[tracks.stamp]} if tracks.stamp in given else None)
        except InputError as error:
            raise InputError(f"{drive.name} at t = {(tracks.stamp - drive.origin) / NANOSECONDS:g}: {error}") from error
        if actor in tracks.ids:
            seen[actor] = None
            yield explainer.explain(actor, why_not, chains=chains)
        elif len(seen) < _MOST_IDS:
            seen |= dict.fromkeys(tracks.ids)
    if actor not in seen:
        raise InputError(f"{drive.name} has no road user {actor!r}; it has {listing(tuple(seen))}")
