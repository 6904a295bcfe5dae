"""Error on the decided labels against abstention, on the emotions set, by 10 folds."""

from scipy.optimize import brentq

from benchmarks.common import DATA
from credal_engine import Settings, cross_validate, prepare, read_table

MODELS = {
    "network": Settings(),
    "network, learned graph": Settings(target_graph="learned"),
    "one generative network": Settings(form="generative"),
    "forest": Settings(model="forest"),
}


def errors_by_abstention(run):
    """At 0, 10, ... 60% of the labels abstained on, reached by searching the cost."""

    def measures(log_cost):
        return run.with_settings(run.settings.replace(abstain_cost=10**log_cost)).measures()

    def log_cost_for(rate):
        return brentq(lambda x: measures(x)["abstention_rate"] - rate, -12, 0, xtol=1e-4)

    log_costs = [0, *(log_cost_for(tenths / 10) for tenths in range(1, 7))]
    return [measures(log_cost)["error_on_decided"] for log_cost in log_costs]


def main():
    path = DATA.parent / "multi" / "emotions.csv"
    if not path.exists():
        print(f"Skipped: {path} is absent.")
        return
    table = read_table(path)
    dataset = prepare(table, table.names[-6:])
    print(f"{'abstention':<24}", *(f"{tenths / 10:5.0%}" for tenths in range(7)))
    for name, settings in MODELS.items():
        errors = errors_by_abstention(cross_validate(dataset, settings))
        print(f"{name:<24}", *(f"{error:.3f}" for error in errors), flush=True)
