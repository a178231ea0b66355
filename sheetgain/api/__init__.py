"""The public functions and classes. `sheetgain` exports them, and the command line calls nothing else."""
