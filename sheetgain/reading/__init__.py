"""A file, a DataFrame or a table of counts in; a `Dataset` out. Nothing here knows of entropy."""
