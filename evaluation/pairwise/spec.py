"""A side-by-side judge in one line, and all that its verdicts depend on."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import orjson

from calibration.judges.digest import digest_of
from calibration.judges.model import Model
from calibration.judges.own_code import make_instance
from calibration.judges.spec import (
    CLASS_PATH,
    MODEL_OPTIONS,
    Spec,
    checked,
    number,
    parse_spec,
    split_options,
)
from core.errors import BadInput
from evaluation.pairwise.judge import PairwiseJudge, is_registered, registered_judge
from evaluation.pairwise.keywords import KeywordJudge
from evaluation.pairwise.prompt import PROMPT, PROMPT_VERSION, Showing

USUAL_CHARS = 400
OPTIONS = {**MODEL_OPTIONS, "max_product_chars": number(int, 1, 10**6)}
FORMS = "openai=MODEL[,base_url=URL,max_product_chars=400], mock[=margin=0.05] or module:Class"


def parse_pairwise_spec(text: str) -> Spec:
    head, *items = text.strip().split(",")
    name, _, first = map(str.strip, head.partition("="))
    if (name == "openai" and first) or CLASS_PATH.fullmatch(head):
        return parse_spec(text, OPTIONS)
    if name == "mock":
        return Spec("mock", name, checked(split_options([first, *items]), {"margin": number(float, 0, 1)}))
    if len(name) <= 200 and is_registered(name):
        return Spec("registered", name, split_options([first, *items]))
    raise BadInput(f"A side-by-side judge is written as {FORMS}.")


@dataclass(frozen=True)
class Chosen:
    """The judge that a spec names. Its code is loaded when it is first needed."""

    spec: Spec

    @property
    def name(self) -> str:
        return f"openai={self.spec.target}" if self.model else self.spec.target

    @property
    def most_chars(self) -> int:
        return int(self.spec.options.get("max_product_chars", USUAL_CHARS))

    @cached_property
    def model(self) -> Model | None:
        return Model.of(self.spec.target, self.spec.options) if self.spec.kind == "openai" else None

    @cached_property
    def code(self) -> PairwiseJudge:
        target, options = self.spec.target, self.spec.options
        if self.spec.kind == "code":
            own: PairwiseJudge = make_instance(target, options, "compare")
            return own
        try:
            return (KeywordJudge if self.spec.kind == "mock" else registered_judge(target))(**options)
        except Exception as error:
            raise BadInput(f"{target} could not be loaded: {type(error).__name__}: {error}") from error

    @cached_property
    def digest(self) -> str:
        if model := self.model:
            judge, version, prompt = (
                [model.base_url, model.parameters, self.most_chars],
                PROMPT_VERSION,
                PROMPT,
            )
        else:
            judge, version = [self.spec.options], getattr(self.code, "prompt_version", 1)
            file = Path(inspect.getfile(self.code.compare))
            prompt = sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
        return digest_of({"judge": [self.name, *judge], "version": str(version), "prompt": prompt})

    def key(self, showing: Showing) -> str:
        """What a verdict is cached by."""
        return sha256(orjson.dumps([self.digest, showing])).hexdigest()
