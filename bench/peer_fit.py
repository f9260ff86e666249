"""Fits one peer on raw float32 files, and prints its seconds as JSON. The fastest of the given variants counts.

usage: peer_fit.py TASK.json
The task names the library, its parameters and their variants, the files, the group sizes and the threads.
"""

import json
import sys
from time import perf_counter

import lightgbm
import numpy as np
import xgboost

task = json.load(open(sys.argv[1]))
labels = np.fromfile(task["labels"], np.float32)
features, unseen = (np.fromfile(task[name], np.float32).reshape(task["columns"], -1).T.copy() for name in ("features", "unseen"))
ranks = not task["parameters"]["objective"].startswith("reg")
if task["library"] == "LightGBM":
    make, groups = (lightgbm.LGBMRanker, dict(group=task["groups"])) if ranks else (lightgbm.LGBMRegressor, {})
else:
    query = np.repeat(np.arange(len(task["groups"])), task["groups"])
    make, groups = (xgboost.XGBRanker, dict(qid=query)) if ranks else (xgboost.XGBRegressor, {})

fits, predictions = [], []
for variant in task["variants"]:
    model = make(**task["parameters"], **variant, n_jobs=task["threads"])
    started = perf_counter()
    model.fit(features, labels, **groups)
    fits.append(perf_counter() - started)
    scores = model.predict(unseen)
    predictions.append(perf_counter() - started - fits[-1])
scores.astype(np.float32).tofile(task["scores"])
print(json.dumps({"fit": min(fits), "predict": min(predictions)}))
