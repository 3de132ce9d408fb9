"""Views of a run. They decide nothing."""
