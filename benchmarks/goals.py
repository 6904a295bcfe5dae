"""The default network under each goal for the caution, measured out of fold."""

from benchmarks.common import TELCO, benchmark_sets, print_with_mean
from credal_engine import Plan, Settings, cross_validate, prepare, read_table

FEWEST_ROWS = 30


def worst_class(measures):
    large = (each for each in measures["classes"].values() if each["rows"] >= FEWEST_ROWS)
    return min((each["coverage"] for each in large), default=None)


def by_class():
    rows, goal = {}, Settings(coverage=0.9, coverage_by="class")
    for name, dataset in benchmark_sets().items():
        measures = cross_validate(dataset, goal, Plan(folds=5, repeats=3)).measures()
        rows[name] = {"worst class": worst_class(measures), "decided": measures["determinacy"]}
    print_with_mean(rows)


def telco():
    if not TELCO.is_file():
        print(f"Skipped: {TELCO.name} belongs in a folder `wild` beside CREDAL_UCI.")
        return
    dataset = prepare(read_table(TELCO), ["Churn"])
    for goal in (
        {"coverage": 0.95},
        {"coverage": 0.95, "coverage_by": "class"},
        {"decided_accuracy": 0.95},
        {"review_share": 0.05},
        {"tune": "cost", "review_cost": 0.4, "loss": [[0, 5], [1, 0]]},
    ):
        run = cross_validate(dataset, Settings(**goal), Plan(folds=3))
        measures = {**run.measures()}
        measures["worst class"] = worst_class(measures)
        names = ("coverage", "worst class", "determinacy", "single_accuracy", "cost")
        figures = ", ".join(f"{name} {measures[name]:.3f}" for name in names)
        print(f"{goal}\n  {figures}\n  {run.predictor.choices[0].note}", flush=True)


def main():
    by_class()
    telco()
