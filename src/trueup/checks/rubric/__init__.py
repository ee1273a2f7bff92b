"""The checks that grade a rubric."""
