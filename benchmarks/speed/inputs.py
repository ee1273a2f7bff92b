"""Made-up cases of any size."""

import json
import random
from pathlib import Path

WORDS = "order refund parcel days label account price store item return ship email policy free charge".split()  # noqa: SIM905


def cases(count, words=9, seed=0):
    """Half are good, and say so, which lets a scripted judge be right."""
    chance = random.Random(seed)
    for n in range(count):
        good = n % 2 == 0
        text = " ".join(chance.choices(WORDS, k=chance.randint(1, 2 * words)))
        yield {
            "id": f"case-{n}",
            "input": f"What about {chance.choice(WORDS)} {n}?",
            "output": f"{'good' if good else 'bad'} answer {n}: {text}",
            "label": "pass" if good else "fail",
        }


def verdict(case, chance, errors=0.05):
    return "pass" if (case["label"] == "pass") != (chance.random() < errors) else "fail"


def write(name, rows):
    with Path(name).open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return name
