"""trueup beside its peers, on the same work in one run.

Arguments choose rows: recorded, calls, latency, start, local.
"""

import json
import random
import statistics
import sys
from pathlib import Path

import inputs
from harness import TRUEUP, Provider, in_scratch_folder, measure, peer

HERE = Path(__file__).parent.resolve()
LIVE = "calibrate", "cases.jsonl", "--rubric", "rubric.md", "--judge", "openai:gpt-4o-mini", "--trials", 1, "--full"
JUDGEGATE = {
    "judge": {"endpoint": "http://127.0.0.1:9/v1", "model": "none", "prompt": "{input} {output}"},
    "labels": {"values": ["fail", "pass"]},
    "probes": {name: {"enabled": False} for name in ("stability", "position", "format")},
}


def recorded():
    Path("judge.yaml").write_text(json.dumps(JUDGEGATE))
    for count, repeats in ((1_000_000, 3), (1000, 15)):
        chance = random.Random(0)
        rows = ({**case, "judge_label": inputs.verdict(case, chance)} for case in inputs.cases(count))
        file = inputs.write("verdicts.jsonl", ({"human_label": row.pop("label"), **row} for row in rows))
        named = "--map", "label=human_label", "--map", "verdict=judge_label"
        ours = measure(TRUEUP, "calibrate", file, *named, "--json", codes=(3,), repeats=repeats)
        theirs = measure(peer("judgegate") / "judgegate", "verify", file, "--config", "judge.yaml", repeats=repeats)
        print(f"{count:,} recorded verdicts ({Path(file).stat().st_size / 1e6:.1f} MB)")
        for name, cost in (("trueup", ours), ("judgegate", theirs)):
            print(f"  {name:<10} {cost.seconds:6.2f} s {cost.cpu:6.2f} CPU-s {cost.megabytes:6.0f} MB")
        print(
            f"  judgegate takes {theirs.seconds / ours.seconds:.2f} times the time, {theirs.cpu / ours.cpu:.2f} times "
            f"the CPU and {theirs.megabytes / ours.megabytes:.2f} times the memory"
        )


def calls():
    commands = {
        "trueup": (10_000, [TRUEUP, *LIVE, "--concurrency", 64]),
        "Phoenix": (10_000, [peer("phoenix") / "python", HERE / "peers/phoenix_calls.py", "cases.jsonl"]),
        "Inspect": (1000, [peer("inspect") / "python", HERE / "peers/inspect_calls.py", "cases.jsonl"]),
    }
    print("Live calls at concurrency 64, start-up included")
    each = {}
    for name, (count, command) in commands.items():
        inputs.write("cases.jsonl", inputs.cases(count))
        provider = Provider()
        cost = measure(*command, codes=(0, 3), **provider.variables)
        assert provider.calls == count
        each[name] = 1000 * cost.cpu / count
        print(
            f"  {name:<10} {count:6,} calls {each[name]:6.2f} ms of CPU a call: {each[name] / each['trueup']:.1f} times"
        )


def latency():
    inputs.write("cases.jsonl", inputs.cases(1000))
    providers = [Provider(latency=0.2) for _ in range(5)]
    for provider in providers:
        measure(TRUEUP, *LIVE, "--concurrency", 64, codes=(3,), **provider.variables)
    seconds = statistics.median(provider.last - provider.first for provider in providers)
    print(f"1,000 calls at 200 ms, 64 at once: {seconds:.2f} s from first to last, {seconds / 3.2:.2f} times the ideal")


def start():
    print("Start-up")
    commands = {
        "trueup --help": [TRUEUP, "--help"],
        "judgegate --help": [peer("judgegate") / "judgegate", "--help"],
        "inspect --help": [peer("inspect") / "inspect", "--help"],
        "import phoenix.evals": [peer("phoenix") / "python", "-c", "import phoenix.evals"],
    }
    for name, command in commands.items():
        print(f"  {name:<40} {measure(*command, repeats=5).seconds:.2f} s")
    provider = Provider()
    for judge in ("cmd:echo pass", "openai:gpt-4o-mini", "anthropic:claude-haiku-4-5"):
        Path("trueup.toml").write_text(f'rubric = "rubric.md"\njudge = "{judge}"\n')
        measure(TRUEUP, "attempts", "import", inputs.write("attempts.jsonl", _attempts()))
        seconds = []
        for n in range(5):
            Path("work.txt").write_text(f"good answer {n}")
            seconds.append(measure(TRUEUP, "gate", "work.txt", fresh=False, **provider.variables).seconds)
        print(f"  {'trueup gate, ' + judge:<40} {min(seconds):.2f} s")
    Path("trueup.toml").unlink()


def _attempts():
    return (
        {"outcome": case.pop("label"), "stage": "default", "time": "2027-01-01", **case} for case in inputs.cases(9)
    )


def local():
    def seconds(count, concurrency):
        file = inputs.write("cases.jsonl", inputs.cases(count))
        command = "judge", file, "--rubric", "rubric.md", "--judge", "local:base", "--concurrency", concurrency
        return measure(TRUEUP, *command).seconds

    seconds(1, 1)  # The first run may download the model.
    loading = seconds(1, 1)
    alone, batched = (256 / (seconds(257, concurrency) - loading) for concurrency in (1, 64))
    print(f"local:base: {batched:.1f} cases a second in batches, {alone:.1f} one by one: {batched / alone:.2f} times")


def main():
    Path("rubric.md").write_text("Is it right?")
    for row in (recorded, calls, latency, start, local):
        if row.__name__ in sys.argv[1:] or not sys.argv[1:]:
            row()


if __name__ == "__main__":
    in_scratch_folder(main)
