"""The QXG branch's messages. `types` is the module of message classes, `hats_bringup.msg`."""

from typing import Any

import numpy as np

from hats.explain.explanation import Explanation, Reason
from hats.messages.own_fields import flat, stamp_of, stamped
from hats.qxg.frame import QxgFrame
from hats.scene.classes import ACTIONS, STEERINGS
from hats.scene.tracks import Tracks

_REASONS = ("causes", "against", "steering_causes", "anomalies", "unheeded")


def qxg_message(frame: QxgFrame, types: Any) -> Any:
    message = stamped(types.Qxg(), frame.tracks.stamp)
    message.ids, message.calculi = list(frame.tracks.ids), list(frame.calculi)
    message.classes, message.relations = flat(frame.tracks.classes, np.uint8), flat(frame.relations, np.uint8)
    message.boxes, message.velocities = flat(frame.tracks.boxes), flat(frame.velocities)
    message.accelerations, message.yaw_rates = flat(frame.accelerations), flat(frame.yaw_rates)
    message.ages, message.noise = flat(frame.ages), float(frame.noise)
    return message


def qxg_from(message: Any) -> QxgFrame:
    rows = len(message.ids)
    boxes = np.asarray(message.boxes).reshape(rows, 7)
    return QxgFrame(
        Tracks(stamp_of(message), tuple(message.ids), np.asarray(message.classes), boxes),
        np.asarray(message.velocities).reshape(rows, 2),
        np.asarray(message.accelerations),
        np.asarray(message.yaw_rates),
        np.asarray(message.ages),
        tuple(message.calculi),
        np.asarray(message.relations).reshape(len(message.calculi), rows, rows),
        message.noise,
    )


def _reason_message(reason: Reason, types: Any) -> Any:
    return types.Reason(**vars(reason) | {"score": float(reason.score), "chain": list(reason.chain)})


def _reason_from(message: Any) -> Reason:
    return Reason(message.id, message.label, message.score, message.text, tuple(message.chain), message.other)


def explanation_message(explanation: Explanation, types: Any) -> Any:
    message = stamped(types.Explanation(actor=explanation.actor, text=explanation.text), explanation.stamp)
    message.action, message.steering = ACTIONS.index(explanation.action), STEERINGS.index(explanation.steering)
    for name in _REASONS:
        setattr(message, name, [_reason_message(reason, types) for reason in getattr(explanation, name)])
    return message


def explanation_from(message: Any) -> Explanation:
    reasons = {name: tuple(map(_reason_from, getattr(message, name))) for name in _REASONS}
    action, steering = ACTIONS[message.action], STEERINGS[message.steering]
    return Explanation(stamp_of(message), message.actor, action, steering, message.text, **reasons)
