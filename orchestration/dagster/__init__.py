"""Dagster's assets, checks, schedules and sensors, over the steps that the command line takes."""
