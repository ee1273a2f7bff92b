"""The report of `calibrate`. Other features read it too, so it is defined below them."""

from trueup.domain.result import CalibrationReport as CalibrationReport
