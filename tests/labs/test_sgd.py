VARIANTS = [
    {"loss": "absolute", "race": "search", "batch_size": 5, "show": "slice"},
    {"rescale": False, "race": "search", "batch_size": 99, "show": "map"},
    {"model": "centre", "race": "schedule", "batch_size": 1, "step_size": 1},
    {"model": "centre", "loss": "absolute", "sampling": "replace", "averaging": "half"},
]
