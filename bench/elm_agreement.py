"""Compares shapeprint's elm vectors with the peer's. usage: elm_agreement.py PEERS_FOLDER OURS.json"""
import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, sys.argv[1])
from published_descriptor import describe

ours = json.loads(Path(sys.argv[2]).read_text())
probes, weights = np.reshape(ours["probes"], (-1, 3)), np.reshape(ours["weights"], (5, -1)).T


def cosine(line):
    points = np.frombuffer(Path(line["file"]).read_bytes().split(b"DATA binary\n", 1)[1], "<f4").reshape(-1, 3)
    theirs = describe(points, probes, weights)
    return theirs @ line["vector"] / np.linalg.norm(theirs) / np.linalg.norm(line["vector"])


print(json.dumps({"lowestCosine": min(map(cosine, ours["described"]))}))
