"""Data about the brick: firmware timings and the NQC API."""
