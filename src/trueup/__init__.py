"""Measure an LLM judge and its rubric against ground truth."""

import lazy_loader

__version__ = "0.1.0"

# The stub beside this file lists the public names. Each is imported on first use, so that a command pays only for the
# libraries that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
