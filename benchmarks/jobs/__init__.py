"""One module of jobs for each area. run.py finds them all."""
