"""The stored tables, their columns, and the types of those that are not text."""

NAMES = ["experiment", "dataset", "method", "task"]
VARIANTS = ["dataset_variant", "method_variant", "task_variant"]
RESULT_COLUMNS = [
    *NAMES,
    *["seed", "metric", "value", "validation", "status", "reason", "stale", "params"],
    *["fit_seconds", "peak_memory_mb", "peak_gpu_mb", "role", *VARIANTS],
    *["dataset_params", "task_params", "log", "warnings"],
    *["cell", "split", "fit", "run", "key", "recipe"],
    *["better", "log_file", "artefacts", "data", "protocol"],
    *["used", "checkpoint_of", "search_seconds"],
    *["search_cost", "width", "dataset_file", "nodes", "edges"],
]
SHOWN_COLUMNS = [*RESULT_COLUMNS, "terms"]
"""With what a leaderboard makes of a row."""
DETAILS = {
    "splits": [*NAMES, "seed", "index", "metric", "value", "validation", "cell", "split", "fit"],
    "trials": [
        *NAMES,
        *["seed", "params", "selected_on", "metric", "validation", "times_chosen"],
        *["status", "reason", "cell", "fit", "task_params"],
    ],
    "curves": [*NAMES, "seed", "step", "name", "value", "cell", "fit"],
    "pictures": [*NAMES, "seed", "x", "y", "class", "cell", "fit"],
}
TABLES = {"results": RESULT_COLUMNS, **DETAILS}

INTEGERS = ["seed", "index", "step", "times_chosen", "checkpoint_of", "width", "nodes", "edges"]
FLOATS = ["value", "validation", "fit_seconds", "search_seconds", "peak_memory_mb", "peak_gpu_mb"]
FLOATS += ["search_cost"]
INTEGER_LISTS = ["x", "y", "class"]
"""In a row's text, their items are separated by spaces."""
