"""The seeds of the random tests. A long campaign sets a range: ORACLE_SEEDS=1000:5000 pytest"""

import os


def seeds(campaign, quick):
    return range(*map(int, os.environ.get(f"{campaign}_SEEDS", f"0:{quick}").split(":")))
