"""The jobs that users ask for. They decide what to ask next."""
