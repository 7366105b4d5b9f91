"""What the commands show of several models."""

import sys
from pathlib import Path

from cogvsa.cli.terminal import print_ceilings, print_json
from cogvsa.lab import ModelComparison
from cogvsa.lab.reports.report import predictions
from cogvsa.lab.result import shown

_HEADINGS = {
    "measure": "Measure",
    "model": "Model",
    "free_parameters": "Free",
    "points": "n",
    "r": "r",
    "rmse": "RMSE",
    "predicted_rmse": "Predicted",
    "noise_rmse": "Noise",
    "baseline_rmse": "Baseline",
}


def show_comparison(comparison: ModelComparison, as_json: bool) -> None:
    """Print each model's agreement with people, and where the files are."""
    if as_json:
        print_json(comparison.to_dict())
    else:
        _print_table(comparison)
    print(
        f"Wrote {Path(comparison.folder or '', 'report.html')}, with a folder for each model.",
        file=sys.stderr if as_json else sys.stdout,
    )


def _print_table(comparison: ModelComparison) -> None:
    first, table = comparison.first, comparison.table
    print(f"{first.experiment.name}: {len(comparison.results)} models beside {first.people}")
    backends, subjects = (
        ", ".join(dict.fromkeys(str(getattr(each, name)) for each in comparison.results.values()))
        for name in ("backend", "subjects")
    )
    print(f"Backend: {backends}; subjects: {subjects}\n")
    for label, result in comparison.results.items():
        if (means := predictions(result)) is not None:
            print(f"{label}\n{means.to_string(index=False, float_format=shown, na_rep='')}\n")
    if predictions(first) is None:
        rows = table[list(_HEADINGS)].rename(columns=_HEADINGS)
        print(rows.to_string(index=False, float_format=shown, na_rep="n/a"))
        print("\nFree counts the free parameters. Predicted is the RMSE where no fit may look.")
    print_ceilings(first)
    for row in table[table["missing"] > 0].to_dict("records"):
        print(f"{row['model']} gave no value for {row['missing']} points of {row['measure']}.")
