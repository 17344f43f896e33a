"""One output in the making. It guesses its next tokens from the source, so that one step can confirm several."""

import zlib
from collections.abc import Sequence

import numpy as np

_MATCH = 3  # tokens of context that locate a place in the draft
_CHOICES = 4


class Hypothesis:
    def __init__(self, prompt: list[int], draft: list[int], choices: np.ndarray, start: int, attempt: int) -> None:
        self.prompt = prompt
        self.choices = choices  # the token that each score stands for
        self.tokens = [start]
        self.attempt = attempt  # 0 is greedy
        self.surprise = 0.0  # the negative log-probability of the tokens so far
        self.limit = 2 * len(prompt) + 40
        self._draft = [start, *draft]
        self._cursor = 0
        self._seed = zlib.crc32(np.array([*prompt, attempt], np.int64).tobytes())

    def guess(self, count: int) -> list[int]:
        """What follows the best match of the last tokens in the draft, nearest to the last match."""
        draft, tokens = self._draft, self.tokens
        best = (0, 0, self._cursor)
        for index, token in enumerate(draft):
            if token == tokens[-1]:
                length = 1
                while length < min(_MATCH, index + 1, len(tokens)) and draft[index - length] == tokens[-1 - length]:
                    length += 1
                ahead = index + 1 - self._cursor
                best = max(best, (length, -ahead if ahead >= 0 else 2 * ahead - 8, index + 1))
        self._cursor = best[2]
        return (draft[self._cursor : self._cursor + count] + [draft[-1]] * count)[:count]

    def _pick(self, scores: np.ndarray) -> int:
        if self.attempt == 0:
            return int(scores.argmax())
        # The noise depends on the prompt and the position alone, so a guess or a batch cannot change the result.
        top = np.argpartition(scores, -_CHOICES)[-_CHOICES:]
        top = top[np.argsort(scores[top], kind="stable")]
        noise = np.random.default_rng((self._seed, len(self.tokens))).gumbel(size=_CHOICES)
        return int(top[(scores[top] + noise).argmax()])

    def advance(self, guessed: Sequence[int], scores: np.ndarray, end: int) -> bool:
        """Takes tokens for as long as the guess was right. Returns whether the output is over."""
        for index, row in enumerate(scores):
            choice = self._pick(own := row[: len(self.choices)])
            self.surprise += float(np.log(np.exp(own - own[choice]).sum()))
            self.tokens.append(token := int(self.choices[choice]))
            if token == end or len(self.tokens) > self.limit:
                return True
            if index == len(guessed) or token != guessed[index]:
                break
        return False
