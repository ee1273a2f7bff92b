"""Whether a judgment flags a known issue in the way that the issue asks."""

import re

from trueup.checks.deciding import TOLERANCE
from trueup.checks.rubric.scored_cases import GradedCase, Scored
from trueup.domain.criterion import TOP
from trueup.domain.digest import digest
from trueup.domain.judgment import Finding
from trueup.domain.known_issue import OVERALL, KnownIssue
from trueup.domain.names import slug
from trueup.domain.quotes import locate
from trueup.domain.result import IssueMatch
from trueup.domain.role import PLANTED
from trueup.domain.scale import FAIL, PASS


def match(issue: KnownIssue, artifact: GradedCase) -> IssueMatch:
    """On the first trial. `detected` stays None where the judgment does not tell, or only reading it can."""

    def outcome(detected: bool | None, by: str, evidence: str) -> IssueMatch:
        return IssueMatch(case=artifact.case.id, issue=issue.title, detected=detected, by=by, evidence=evidence)

    if (scored := artifact.trials[0]) is None:
        return outcome(None, "verdict", "no verdict")
    if artifact.role == PLANTED and scored.tier == FAIL:
        return outcome(True, "verdict", "the work failed")
    bare = not (scored.criteria or scored.findings or scored.reason)
    if bare and scored.tier != PASS and slug(issue.criterion or "") != OVERALL:
        return outcome(None, "verdict", "held back, with no grounds recorded")
    criterion = issue.criterion if scored.criteria or slug(issue.criterion or "") == OVERALL else None
    if criterion and (lack := _too_lenient(issue, criterion, scored)):
        return outcome(False, "criterion", lack)
    for name, cap in issue.other_caps.items():
        if lack := _too_lenient(KnownIssue(criterion=name, cap=cap), name, scored):
            return outcome(False, "criterion", lack)
    findings = [finding for finding in _findings(scored) if _as_asked(finding, issue, criterion, scored)]
    lacking = f"no {issue.severity + ' ' if issue.severity else ''}finding"
    if issue.located:
        output = artifact.case.text("output") or ""
        by = "pattern" if issue.pattern else "span"
        if hit := next((finding for finding in findings if _points_at(finding, issue, output)), None):
            return outcome(True, by, _told(hit))
        # A finding that quotes nothing may still be about the quoted words.
        findings = [] if issue.pattern else [f for f in findings if f.quote is None and f.end is None]
        if not (findings and (criterion or issue.description)):
            return outcome(False, by, f"{lacking} points at it")
    if criterion:
        if not findings and (issue.severity or (issue.entries and any(f.entry for f in scored.findings))):
            return outcome(False, "criterion", f"{lacking}{' in those entries' if issue.entries else ''}")
        return outcome(True, "criterion", f"{criterion} scored {scored.score_of(criterion) or 0:.1f}")
    if not findings:
        return outcome(False, "verdict", lacking)
    candidates = list(dict.fromkeys(map(_told, findings)))
    key = digest(issue.title, candidates)[:8]
    return IssueMatch(case=artifact.case.id, issue=issue.title, by="matcher", candidates=candidates, key=key)


def _findings(scored: Scored) -> list[Finding]:
    """A judge that lists none gives its grounds for holding work back in its reason."""
    if scored.findings or scored.tier == PASS or not scored.reason:
        return list(scored.findings)
    return [Finding(scored.reason)]


def _too_lenient(issue: KnownIssue, criterion: str, scored: Scored) -> str | None:
    if (score := scored.score_of(criterion)) is None:
        return f"no score for {criterion}"
    if issue.most_score is not None and score > issue.most_score + TOLERANCE:
        return f"{criterion} scored {score:.1f}, above {issue.most_score:g}"
    return None


def _as_asked(finding: Finding, issue: KnownIssue, criterion: str | None, scored: Scored) -> bool:
    if issue.severity and slug(finding.severity) != issue.severity:
        return False
    if issue.entries and finding.entry and finding.entry not in issue.entries:
        return False
    if criterion:
        return finding.criterion is None or slug(criterion) in (slug(finding.criterion), OVERALL)
    # With no criterion named, the points must come off the finding's own, or else off the overall.
    if finding.criterion and scored.score_of(finding.criterion) is not None:
        return not _too_lenient(issue, finding.criterion, scored)
    return issue.most_score in (None, TOP - 1) or not _too_lenient(issue, OVERALL, scored)


def _points_at(finding: Finding, issue: KnownIssue, output: str) -> bool:
    if issue.pattern:
        return bool(re.search(issue.pattern, _told(finding), re.IGNORECASE))
    known = _span(issue, output)
    found = None if finding.entry else _span(finding, output)
    if known and found and max(known[0], found[0]) < min(known[1], found[1]):
        return True
    if not issue.quote or (issue.end is not None and found):
        return False
    return bool(locate(issue.quote, finding.quote or finding.message))


def _span(marked: Finding | KnownIssue, output: str) -> tuple[int, int] | None:
    if marked.start is not None and marked.end is not None:
        return marked.start, marked.end
    return locate(marked.quote or "", output)


def _told(finding: Finding) -> str:
    said = " ".join(filter(None, (finding.message, finding.quote and f'("{finding.quote}")')))
    return ": ".join(filter(None, (finding.criterion, finding.error, said)))
