"""Figures of the files that ecga's commands write: `python -m ecga.plot DIR`."""
