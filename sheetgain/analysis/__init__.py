"""A `Dataset` and options in; frozen nodes out, with each split and the choice. Nothing here knows of cells."""
