"""Asks a converted model how likely each of a request's choices is."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ctranslate2 import Translator

from trueup.backends.local.source import TOKENIZER
from trueup.backends.local.text import END, UNKNOWN, Vocabulary, legible
from trueup.domain.errors import InputError
from trueup.domain.exchange import Finish, Reply, Request

# Twice the length that the model was trained on. Relative positions let it read that far, though less
# surely; beyond it, time and memory grow with the square of the length.
MOST_TOKENS = 1024

# CTranslate2 sorts by length and cuts batches of this size. Unless told 0, it drops the end of long input.
_BATCHING = {"max_batch_size": 512, "batch_type": "tokens", "max_input_length": 0}

Spellings = list[list[str]]
"""The ways to write one choice, as tokens. The first is the way that the prompt shows."""


@dataclass(frozen=True)
class _Question:
    tokens: list[str]
    choices: dict[str, Spellings]

    @property
    def one_step(self) -> bool:
        return all(len(spellings[0]) == 1 for spellings in self.choices.values())


def _threads() -> dict[str, int]:
    """Whole batches go to separate cores: threads that share one spin while they wait, ruinously on a busy machine."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    batches_at_once = min(cores, 4)
    return {"inter_threads": batches_at_once, "intra_threads": min(4, cores // batches_at_once)}


class Scorer:
    def __init__(self, folder: Path, model: str) -> None:
        self._model = model
        try:
            # The weights are stored as int8, but int8 arithmetic is too coarse for T5's large activations:
            # it moves a probability by up to 0.1 according to what else is in the batch.
            self._translator = Translator(str(folder), compute_type="float32", **_threads())
            self._vocabulary = Vocabulary(folder / TOKENIZER)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"{folder} cannot be loaded ({error}). Delete it to have it made again.") from None

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        prepared = [self._prepare(request) for request in requests]
        questions = [item for item in prepared if isinstance(item, _Question)]
        stepped = iter(self._first_step([question for question in questions if question.one_step]))
        return [
            self._answer(item, next(stepped) if item.one_step else self._whole_names(item))
            if isinstance(item, _Question)
            else item
            for item in prepared
        ]

    def _prepare(self, request: Request) -> _Question | Reply:
        text = request.as_one_text().strip()
        tokens = [*self._vocabulary.tokens(text), END]
        if tokens == [END]:
            return self._reply("the prompt is empty", "refused")
        if len(tokens) > MOST_TOKENS:
            said = f"{len(tokens):,} tokens, and the local judge reads at most {MOST_TOKENS:,}"
            return self._reply(said, "too_long")
        choices = {choice: self._spellings(choice) for choice in request.choices}
        if not legible(text, tokens) or any(UNKNOWN in spellings[0] for spellings in choices.values()):
            return self._reply("the local judge cannot read this text's script or symbols", "refused")
        return _Question(tokens, choices)

    def _spellings(self, choice: str) -> Spellings:
        shown = choice.upper() if len(choice) == 1 else choice
        return [self._vocabulary.tokens(s) for s in dict.fromkeys((shown, choice.lower(), choice.capitalize()))]

    def _first_step(self, questions: Sequence[_Question]) -> list[list[float]]:
        """The log weight of each choice of each question, from the logits of the answer's first token."""
        results = self._translator.translate_batch(
            [question.tokens for question in questions],
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=1,
            return_logits_vocab=True,
            **_BATCHING,
        )
        ids, weights = self._vocabulary.ids, []
        for question, result in zip(questions, results, strict=True):
            logits = np.asarray(result.logits[0][0]).ravel()
            places = [[ids[s[0]] for s in spellings if len(s) == 1] for spellings in question.choices.values()]
            weights.append([float(np.logaddexp.reduce(logits[place])) for place in places])
        return weights

    def _whole_names(self, question: _Question) -> list[float]:
        """Each name is scored through its end mark, so `refund` takes no credit for `refund denied`."""
        targets = [spelling for spellings in question.choices.values() for spelling in spellings]
        results = iter(self._translator.score_batch([question.tokens] * len(targets), targets, **_BATCHING))
        return [
            float(np.logaddexp.reduce([sum(next(results).log_probs) for _ in spellings]))
            for spellings in question.choices.values()
        ]

    def _answer(self, question: _Question, weights: list[float]) -> Reply:
        chances = np.exp(np.array(weights) - np.logaddexp.reduce(weights)).round(6).tolist()
        text = json.dumps(dict(zip(question.choices, chances, strict=True)))
        return Reply(text, model=self._model, input_tokens=len(question.tokens), output_tokens=1, usd=0.0)

    def _reply(self, said: str, finish: Finish) -> Reply:
        return Reply(said, finish, self._model, input_tokens=0, output_tokens=0, usd=0.0)
