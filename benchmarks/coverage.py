"""The default network at 90% coverage, beside split-conformal MAPIE on a random forest."""

from importlib.util import find_spec

from benchmarks.baselines import mapie_measures
from benchmarks.common import benchmark_sets, print_with_mean
from credal_engine import Plan, Settings, cross_validate


def main():
    rows = {}
    for name, dataset in benchmark_sets().items():
        results = {
            "ours": cross_validate(dataset, Settings(coverage=0.9)).measures(),
            "our forest": cross_validate(
                dataset, Settings(model="forest", coverage=0.9)
            ).measures(),
        }
        if find_spec("mapie"):
            results["MAPIE"] = mapie_measures(dataset, Plan(), 0.9, fill_empty=False)
            results["MAPIE filled"] = mapie_measures(dataset, Plan(), 0.9)
        rows[name] = {f"{k} {who}": results[who][k] for k in ("coverage", "u65") for who in results}
    print_with_mean(rows)
