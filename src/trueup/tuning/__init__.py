"""The loop of measuring and revising that `improve` and `skill` share."""
