"""Whether a fit finds the parameters that made some data, on serial recall.

    python benchmarks/recovery.py

Forty simulated people do the fitted list lengths at known values. The fit gets only their trials,
and starts from elsewhere.
"""

import copy
import tempfile
from dataclasses import replace
from pathlib import Path

from cogvsa import lab

TRUTH = {
    "attention": 0.6,
    "displacement": 0.45,
    "retention": 0.72,
    "recency": 0.95,
    "threshold": 0.5,
}
START = {"attention": 0.5, "displacement": 0.6, "retention": 0.83, "recency": 0.7, "threshold": 0.6}

if __name__ == "__main__":
    study = copy.copy(lab.find_experiment("serial-recall"))
    study.full = replace(study.full, conditions=study.fitting.conditions)
    with tempfile.TemporaryDirectory() as folder:
        trials = Path(folder, "trials.csv")
        people = lab.run(study, full=True, parameters=TRUTH, backend="ideal", seed=1, workers=1)
        people.trials.to_csv(trials, index=False)
        # The closing run is not what is measured.
        study.full = replace(study.full, subjects=2)
        size = {"evaluations": 144, "subjects": 2, "workers": 1}
        found = lab.fit(study, human=trials, free=list(START), start=START, confirm=False, **size)
    print(found.estimates.assign(truth=found.estimates["parameter"].map(TRUTH)))
    print(found.account, *found.notes, sep="\n")
