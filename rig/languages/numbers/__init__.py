"""Numbers, amounts, times and dates in text, however they are spoken or written."""
