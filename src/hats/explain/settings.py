"""The explainer's parameters."""

from dataclasses import dataclass

from hats.scene.settings import Settings, setting

DEFAULT_METHOD = "blame"
ONE_CLASS_METHODS = ("isolation_forest", "one_class_svm", "local_outlier_factor", "elliptic_envelope")
MULTI_CLASS_METHODS = ("random_forest", "neural_network", "logistic_regression", "gradient_boosting", "svm")
PAPER_METHODS = ONE_CLASS_METHODS + MULTI_CLASS_METHODS
BASELINES = ("nearest", "nearest_in_lane")
METHODS = (DEFAULT_METHOD, *PAPER_METHODS, *BASELINES)


@dataclass(frozen=True)
class ExplainerSettings(Settings):
    explainer_method: str = setting(DEFAULT_METHOD, "How causes are chosen", choices=METHODS)
    explainer_model: str = setting("", "A folder from `hats train explainer`; empty for the shipped models")
    window: float = setting(4.0, "How much of the graph is kept, for explaining any road user", "s", (2.0, 600.0))
    chain_step: float = setting(0.5, "The time between the five frames of a relation chain", "s", (0.01, 0.5))
    stop_speed: float = setting(0.4, "A slower actor has stopped", "m/s", (0.01, 5.0))
    action_acceleration: float = setting(0.4, "A faster gain of speed is accelerating", "m/s²", (0.01, 10.0))
    action_deceleration: float = setting(0.3, "A faster loss of speed is decelerating", "m/s²", (0.01, 10.0))
    steering_rate: float = setting(0.05, "A faster turn is not straight", "rad/s", (0.001, 2.0))
    cause_threshold: float = setting(0.5, "How surely a road user must be in the way to be named", "", (0.01, 0.99))
