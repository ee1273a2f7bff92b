"""The functions that we take from `scipy.special`."""

import numpy as np

# scipy reads every name in numpy, which would import these: a third of its start-up, for nothing that it uses.
_UNUSED = {"f2py", "polynomial", "testing"} - vars(np).keys()

vars(np).update(dict.fromkeys(_UNUSED))
try:
    from scipy.special import betaincinv, chdtri, expit, ndtri, stdtrit
finally:
    for _name in _UNUSED:
        delattr(np, _name)

__all__ = ["betaincinv", "chdtri", "expit", "ndtri", "stdtrit"]
