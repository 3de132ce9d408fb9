"""What many calls show: percentiles, pass rates and comparisons."""
