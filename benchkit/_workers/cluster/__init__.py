"""Workers under Dask distributed."""
