"""Runs the expert recipes on a panel, and measures our weights as that script measures its own.

usage: peer_experts.py RECIPES_FOLDER PANEL.parquet WEIGHTS.parquet FIRST_TEST_DATE
"""

import json
import sys

import pandas as pd

recipes, panel_file, weights_file, test_from = sys.argv[1:]
sys.path.insert(0, recipes)
import expert


def read(path):
    table = pd.read_parquet(path).rename(columns={"ticker": "asset"})
    table["date"] = pd.to_datetime(table["date"]).astype("datetime64[ns]")
    return table.sort_values(["date", "asset"]).reset_index(drop=True)


panel, weights = read(panel_file), read(weights_file).set_index(["date", "asset"])
features = sorted(set(panel) - {"date", "asset", "sector", "ret_next", "ret_next_late"})
ours = {name: expert.hedged_sharpe(weights[name], panel) for name in ("recommended", "oracle") if name in weights}
print(json.dumps(ours | expert.sharpes(panel, features, test_from)))
