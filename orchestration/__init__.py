"""The functions that plan, run and finish a sweep, and replay rubrics over one."""
