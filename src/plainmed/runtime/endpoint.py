"""Gets candidates from an OpenAI-compatible server that the user names. The same check gates them."""

import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx

from plainmed.errors import InputError, ModelError
from plainmed.runtime.generator import Request
from plainmed.runtime.persona import Persona

_TASK = (
    "Rewrite the medical sentence in plain English. Keep every fact, number, medicine name, limit and negation. "
    "Add nothing. Square brackets give the meaning of the word before them. Reply with the rewrite alone."
)
_PERSONAS = {
    Persona.PLAIN: "The reader is 78 and has no medical training. Use everyday words and sentences of 8 to 14 words.",
    Persona.EXPLAIN: "Keep each medical name and say what it means.",
    Persona.EMPATHIC: "Be warm and respectful, but promise nothing.",
    Persona.REPHRASE: 'End with "Remember:" and the one key point again, in fewer words.',
}
_LITERAL = "Keep the sentence's own words in their order, and only make short whole sentences of them."
_TRIES, _LONGEST_WAIT, _AT_ONCE = 4, 30.0, 4


class EndpointGenerator:
    """`url` is the base, such as http://localhost:11434/v1. A key is read from PLAINMED_API_KEY."""

    def __init__(
        self, url: str, model: str = "default", *, persona_prompt: bool = True, timeout: float = 120.0
    ) -> None:
        if not re.fullmatch(r"https?://[^/\s]+(/\S*)?", url):
            raise InputError("An endpoint is a URL such as http://localhost:11434/v1.")
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._model, self._persona_prompt = model, persona_prompt
        key = os.environ.get("PLAINMED_API_KEY")
        # No proxy from the environment and no redirect: the text goes to the named server alone.
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=timeout, trust_env=False
        )

    def _body(self, request: Request) -> dict[str, Any]:
        heading, sentence = request.prompt.heading, request.prompt.restore(request.prompt.sentence) or ""
        rules = [
            _TASK,
            *(text for persona, text in _PERSONAS.items() if self._persona_prompt and persona in request.personas),
        ]
        rules += [f'The sentence stands under the heading "{heading}". Do not repeat or contradict it.'] * bool(heading)
        rules += [_LITERAL] * request.prompt.literal
        messages = [{"role": "system", "content": " ".join(rules)}, {"role": "user", "content": sentence}]
        sampling = {"temperature": 0.7 if request.attempt else 0.0, "seed": request.attempt}
        return {"model": self._model, "messages": messages, "max_tokens": 200 + len(sentence), **sampling}

    def _post(self, body: dict[str, Any]) -> httpx.Response:
        for attempt in range(_TRIES):
            wait = 0.5 * 2**attempt
            try:
                response = self._client.post(self._url, json=body)
            except httpx.TimeoutException:
                problem = "timed out"
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise ModelError(
                    f"Cannot reach the endpoint ({type(error).__name__}). Is its server running?"
                ) from None
            else:
                if response.is_success:
                    return response
                problem, asked = f"answered {response.status_code}", response.headers.get("Retry-After", "")
                if response.status_code not in (408, 429) and not response.is_server_error:
                    raise ModelError(f"The endpoint {problem}. Check its URL, the model's name and the key.")
                wait = min(float(asked), _LONGEST_WAIT) if asked.isdecimal() else wait
            time.sleep(wait * (attempt < _TRIES - 1))
        raise ModelError(f"The endpoint {problem} {_TRIES} times in a row.")

    def _ask(self, request: Request) -> str | None:
        response = self._post(self._body(request))
        try:
            choice = response.json()["choices"][0]
            text = re.sub(r"(?s)<think>.*?</think>", "", choice["message"]["content"] or "")
        except (ValueError, LookupError, TypeError):
            raise ModelError("The endpoint's reply is not an OpenAI chat completion.") from None
        return " ".join(text.split()) if choice.get("finish_reason") in ("stop", None) else None  # else it was cut off

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self._ask, requests))
