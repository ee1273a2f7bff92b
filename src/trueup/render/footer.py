"""What ends every report: its notes, how it read its files, what it spent, and whether it was cut short."""

from trueup.domain.errors import listed
from trueup.domain.report import FilesRead, Report, RubricRead, TableRead, UnreadReply, Weights
from trueup.render.blocks import Document, Verbatim, Words
from trueup.render.numbers import counted, money, percent


def footer(report: Report) -> Document:
    blocks: Document = [Words(note) for note in report.notes]
    blocks += unread_blocks(report.unread) + reading_blocks(report.read)
    if report.stopped:
        blocks.append(Words(f"Cut short: {report.stopped.rstrip('.')}. The same command resumes it.", "bad"))
    spend = report.spend
    parts = [f"run {report.run}"] if report.run else []
    if spend.calls or spend.reused:
        parts += [counted(spend.calls, "call"), money(spend.usd)]
    if spend.reused:
        parts.append(f"reused {counted(spend.reused, 'reply', 'replies')} from the ledger")
    return [*blocks, Words(" · ".join(parts), "quiet")] if parts else blocks


_NOUNS = {"cases": "case", "verdicts": "verdict", "labels": "label", "attempts": "attempt"}
_LONGEST_REPLY = 1500


def reading_blocks(reading: FilesRead | None) -> Document:
    if reading is None:
        return []
    return [Words(line, "quiet") for line in (*map(_table, reading.tables), *map(_rubric, reading.rubrics))]


def unread_blocks(unread: UnreadReply | None) -> Document:
    if unread is None or not unread.reply:
        return []
    reply, half = unread.reply, _LONGEST_REPLY // 2
    if len(reply) > _LONGEST_REPLY:  # An answer stands at one end or the other.
        reply = f"{reply[:half]}\n[{len(reply) - 2 * half:,} more characters]\n{reply[-half:]}"
    blocks: Document = [Verbatim(reply, "A reply in which no verdict could be read")]
    if unread.parse:
        title = "To read it, put this at the top of the rubric. The replies are kept, and are not paid for again."
        blocks.append(Verbatim(f"---\n{unread.parse}\n---", title))
    return blocks


def _table(table: TableRead) -> str:
    columns = listed((ours if ours == theirs else f"{theirs} as {ours}" for ours, theirs in table.columns.items()), 30)
    parts = [f"Read {table.source}: {counted(table.rows, _NOUNS[table.holds])}, from {columns or 'no known column'}."]
    if table.unused:
        parts.append(f"Not used: {listed(table.unused, 20)}.")
    if table.hidden:
        parts.append(f"Hidden from the judge: {listed(table.hidden)}.")
    if table.labels:
        counts = [f"{count:,} × {label}" for label, count in table.labels.items()]
        others = table.rows - (table.unlabelled or 0) - sum(table.labels.values())
        counts += [f"{count:,} {name}" for name, count in (("other", others), ("without", table.unlabelled)) if count]
        parts.append(f"Labels: {', '.join(counts)}.")
    for column, words in table.words.items():
        good, bad = (listed(words[meaning]) or "nothing" for meaning in ("pass", "fail"))
        parts.append(f"Read as a passing {column}: {good}; as a failing one: {bad}.")
    if table.groups is not None:
        parts.append(f"{counted(table.groups, 'group')}.")
    elif table.labels:
        parts.append("No groups: every case counts as independent.")
    if table.weights:
        parts.append(_weights(table, table.weights))
    if table.left_out:
        parts.append(f"Left out or changed: {'; '.join(table.left_out)}.")
    return " ".join(parts)


def _weights(table: TableRead, weights: Weights) -> str:
    said = f"Sampling weights from {weights.low:g} to {weights.high:g} make them worth {weights.effective_cases:,.0f}"
    if not weights.label_shares:
        return f"{said} cases."
    label, share = next(iter(weights.label_shares.items()))
    plain = table.labels[label] / sum(table.labels.values())
    return f"{said} cases, and take the share labelled {label} from {percent(plain)} to {percent(share)}."


def _rubric(rubric: RubricRead) -> str:
    form = "a template, sent with nothing added" if rubric.template else "a rubric, sent inside trueup's own prompt"
    parts = [f"Read {rubric.name} as {form}."]
    if rubric.slots:
        parts.append(f"Slots: {listed((f'{slot} from {source}' for slot, source in rubric.slots.items()), 30)}.")
    if rubric.left_as_written:
        parts.append(f"Left as written, as examples or code: {listed(rubric.left_as_written)}.")
    if rubric.not_shown:
        parts.append(f"It has no slot for: {listed(rubric.not_shown)}.")
    if rubric.quoted_cases:
        parts.append(f"It quotes {counted(rubric.quoted_cases, 'labelled case')}, on which the figures are optimistic.")
    if rubric.unused_settings:
        parts.append(f"Settings not used: {listed(rubric.unused_settings)}.")
    return " ".join(parts)
