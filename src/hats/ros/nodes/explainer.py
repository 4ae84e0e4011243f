"""The graph's frames to an explanation of the ego's action, and of any road user's on request."""

from hats_bringup import msg, srv
from std_msgs.msg import String

from hats.explain.actions import parse_action
from hats.explain.explainer import Explainer
from hats.explain.settings import ExplainerSettings
from hats.messages.own_tracks import explanation_message, qxg_from
from hats.qxg.calculi import load_calculus, name_of
from hats.qxg.settings import QxgSettings
from hats.ros import topics
from hats.ros.feed import Feed
from hats.ros.node import HatsNode
from hats.ros.watchdog import Watchdog
from hats.scene.errors import InputError
from hats.scene.tracks import EGO


class ExplainerNode(HatsNode):
    def __init__(self) -> None:
        super().__init__("explainer")
        self._explainer = Explainer(self.settings(ExplainerSettings))
        calculi = self.settings(QxgSettings).calculi
        self._explainer.graph.relation_names = {name_of(each): tuple(load_calculus(each).RELATIONS) for each in calculi}
        self._action, self._action_watchdog = "", Watchdog(self.timeout)
        self._explanations = self.create_publisher(msg.Explanation, topics.EXPLANATIONS, 50)
        self._actions = Feed(self, "action", self._on_action, depth=1)
        self.listen(msg.Qxg, topics.QXG, self._on_qxg, 50, "qxg")
        self.create_service(srv.Explain, topics.EXPLAIN_SERVICE, self._explain)

    def tick(self) -> None:
        self._actions.follow(topics.ACTION, ["std_msgs/msg/String"])

    def _on_action(self, _feed: Feed, message: String) -> None:
        parse_action(message.data)  # so that a wrong word is refused here, and costs no frame its explanation
        self._action = message.data
        self._action_watchdog.feed()

    def _on_qxg(self, message: msg.Qxg) -> None:
        action = self._action if self._action_watchdog.state == "ok" else None
        self.health.facts["action_source"] = topics.ACTION if action else "motion"
        explanation = self._explainer.update(qxg_from(message), action)
        self.send(self._explanations, explanation_message(explanation, msg))

    def _explain(self, request: srv.Explain.Request, response: srv.Explain.Response) -> srv.Explain.Response:
        def answer() -> None:
            try:
                explanation = self._explainer.explain(request.actor or EGO, request.why_not or None)
            except InputError as error:  # the caller's mistake, and no fault of this node
                response.error = str(error)
            else:
                response.success, response.error = True, ""
                response.explanation = explanation_message(explanation, msg)

        response.error = "internal error; see the explainer's log"
        self.guarded(answer)()
        return response
