"""From per-frame counts to the NetCDF series."""
