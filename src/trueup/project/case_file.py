"""The cases of a measurement, with their labels and known issues."""

from os import PathLike
from pathlib import Path

from trueup.project.project import Project
from trueup.read.cases import CaseFile, read_cases
from trueup.read.labels import labelled
from trueup.read.table import TableSource
from trueup.read.text import file_type


def read_with_issues(
    project: Project, cases: TableSource, catalogue: str | PathLike[str] | None, with_work: bool
) -> CaseFile:
    if isinstance(cases, str | PathLike) and file_type(Path(cases)) in (".md", ".markdown"):
        from trueup.read.known_issues import catalogue_cases

        read = CaseFile(catalogue_cases(Path(cases), project.options, with_work), None)
    else:
        read = read_cases(cases, project.options)
    read = labelled(read, project.options)
    if catalogue is None:
        return read
    from trueup.read.known_issues import with_catalogue

    table, notes = with_catalogue(read.cases, Path(catalogue))
    return CaseFile(table, read.verdicts, [*read.notes, *notes])
