"""Speaks JSON lines, and plays the move whose text comes last."""

import json
import sys

print(json.dumps({"hello": {"protocol_version": 1, "batch_size": 8}}), flush=True)
catalogues = json.loads(sys.stdin.readline())["welcome"]["catalogues"]
texts = {catalogue["game"]: [move["text"] for move in catalogue["moves"]] for catalogue in catalogues}
for line in sys.stdin:
    for turn in json.loads(line)["turns"]:
        assert turn[turn["game"].replace("-", "_")]["seat"] == turn["seat"]
        move = max(turn["legal_moves"], key=texts[turn["game"]].__getitem__)
        print(json.dumps({"answers": [{"turn_id": turn["id"], "move": move}]}), flush=True)
