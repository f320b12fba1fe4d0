"""Score a file with pandas and an ensemble's own boosters, with no checks and no explanations."""

import json
import sys
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from censored import parse, read

start = time.perf_counter()
model, table = json.loads(Path(sys.argv[1]).read_text()), read(sys.argv[2])
columns = []
for header, low, high in model["markers"]:
    value, censoring = parse(table[header])
    columns.append(
        np.select([censoring < 0, censoring > 0], [low, high], value.to_numpy(float, na_value=np.nan))
    )
matrix = np.column_stack(columns)
chances = [lightgbm.Booster(model_str=text).predict(matrix) for text in model["boosters"]]
chance = np.average(chances, axis=0, weights=model["weights"])
score = (np.log(chance / (1 - chance)) + model["shift"]) / model["spread"]
results = {"sample_id": table["sample_id"], "score": score, "is_positive": score > model["threshold"]}
pd.DataFrame(results).to_csv(sys.argv[3], index=False)
print(json.dumps({"seconds": time.perf_counter() - start}))
