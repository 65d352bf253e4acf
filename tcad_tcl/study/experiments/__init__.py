"""Every experiment, by the name of its result file."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from .. import data
from ..jobs import Job, Method
from . import adaptive, blend, comparison, cost, prediction, shifts, variants

PROFILES = ("paper", "quick")


@dataclass(frozen=True)
class Experiment:
    methods: Callable[[str], dict[str, Method]]
    paper: Collection[str]
    quick: Collection[str]
    n_seeds: int = 3
    timed: bool = False  # its jobs run one at a time

    def jobs(
        self,
        profile: str,
        datasets: Sequence[str] | None = None,
        seeds: Sequence[int] | None = None,
    ) -> list[Job]:
        default_seeds = range(self.n_seeds if profile == "paper" else 1)
        methods = self.methods(profile)
        return [
            Job(dataset, name, seed, method)
            for dataset in datasets or getattr(self, profile)
            for name, method in methods.items()
            for seed in (seeds or default_seeds)[: method.max_seeds]
        ]


_ANOMALY = (data.ANOMALY, data.BUNDLED_ANOMALY)
_DEVELOPMENT = (data.DEVELOPMENT, data.BUNDLED_ANOMALY)
_TABLES = (data.PREDICTION, data.BUNDLED_PREDICTION)
_CHECKED = ["cardio", "ionosphere", "letter", "satellite", "vowels", "wbc"]
_TRACKED = ["pendigits", "cardiotocography", "cardio", "breastw"]  # as in the paper's Table 2
_TUNED = ["adult", "higgs_sample", "california_housing", "year_sample"]

EXPERIMENTS = {
    "shift": Experiment(shifts.shift, *_ANOMALY),
    "scaling_choice": Experiment(comparison.scaling_choice, data.DEVELOPMENT, ["wine_rare"], 1),
    "tcad_development": Experiment(variants.tcad_development, *_DEVELOPMENT),
    "main_results": Experiment(comparison.main_results, *_ANOMALY),
    "baseline_checks": Experiment(comparison.baseline_checks, _CHECKED, data.BUNDLED_ANOMALY, 1),
    "temporal_shift": Experiment(comparison.temporal_shift, data.DRIFT, data.BUNDLED_DRIFT),
    "pseudo_label_noise": Experiment(variants.pseudo_label_noise, _TRACKED, data.BUNDLED_ANOMALY),
    "co_teaching": Experiment(variants.co_teaching, *_ANOMALY),
    "ablations": Experiment(variants.ablations, *_ANOMALY),
    "sensitivity": Experiment(variants.sensitivity, *_ANOMALY),
    "compute_cost": Experiment(cost.compute_cost, data.ANOMALY, ["wine_rare"], 1, timed=True),
    "beyond_detection": Experiment(
        adaptive.beyond_detection, data.DEVELOPMENT | data.ANOMALY, data.BUNDLED_ANOMALY
    ),
    "detector_parts": Experiment(adaptive.detector_parts, *_DEVELOPMENT, n_seeds=1),
    "detector_stress": Experiment(adaptive.detector_stress, *_DEVELOPMENT, n_seeds=1),
    "ood_split": Experiment(shifts.ood_split, *_TABLES),
    "prediction_tuning": Experiment(prediction.prediction_tuning, _TUNED, ["diabetes"], 1),
    "prediction_results": Experiment(prediction.prediction_results, *_TABLES),
    "beyond_prediction": Experiment(blend.beyond_prediction, *_TABLES, n_seeds=1),
    "tcl_controls": Experiment(prediction.tcl_controls, *_TABLES, n_seeds=1),
}
