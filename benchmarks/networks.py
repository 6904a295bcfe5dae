"""Quality of the network classifiers, by 10-fold cross-validation."""

from benchmarks.common import benchmark_sets, print_with_mean, uci
from credal_engine import Plan, Settings, cross_validate

OTHERS = {
    "u65 counts": Settings(estimator="likelihood"),
    "u65 equal": Settings(feature_weights="equal"),
    "u65 precise": Settings(estimator="dirichlet", feature_weights="equal"),
    "u65 naive": Settings(structure="naive", estimator="likelihood"),
    "u65 idm": Settings(estimator="idm", feature_weights="equal"),
    "u65 ncc": Settings(estimator="ncc"),
    "u65 aode": Settings(model="aode", estimator="dirichlet"),
    "u65 aode idm": Settings(model="aode", estimator="idm"),
}
# Determinacy and single accuracy in the JNCC2 manual (IDSIA-09-07), from 10 × 10 folds.
PUBLISHED = {"vote": (99.1, 90.5), "nursery": (99.7, 90.4), "letter": (95.2, 76.7)}


def main():
    rows = {}
    for name, dataset in benchmark_sets().items():
        measures = cross_validate(dataset, Settings()).measures()
        rows[name] = {key: measures[key] for key in ("determinacy", "single_accuracy", "u65")}
        for label, settings in OTHERS.items():
            rows[name][label] = cross_validate(dataset, settings).measures()["u65"]
    print_with_mean(rows)
    for name, (determinacy, accuracy) in PUBLISHED.items() if rows else ():
        settings = Settings(estimator="ncc", missing="category")
        ours = cross_validate(uci(name), settings, Plan(repeats=10)).measures()
        print(
            f"ncc on {name}: determinacy {ours['determinacy']:.1%} (JNCC2 {determinacy}%), "
            f"single accuracy {ours['single_accuracy']:.1%} (JNCC2 {accuracy}%)"
        )
