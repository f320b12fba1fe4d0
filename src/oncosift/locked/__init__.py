"""Freeze a study's model in a file, score new samples with it, and test it on another cohort."""
