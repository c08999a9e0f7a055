"""A small instruction model on date arithmetic, code infilling and tool choice.

All three tests fail: the model has 135M parameters. The cases are written by a model.
"""

import datetime
import random

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = {"goal": 0.8, "resamples": 4, "batch_size": 32}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


@pytest.fixture(scope="module")
def ask():
    tokenizer = AutoTokenizer.from_pretrained(NAME, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32).eval()

    def ask(prompts, max_new_tokens, temperature=0.0, seed=0):
        chats = [
            [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}]
            for prompt in prompts
        ]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
        )
        sampling = {"do_sample": True, "temperature": temperature} if temperature else {}
        torch.manual_seed(seed)
        output = model.generate(**inputs, max_new_tokens=max_new_tokens, **sampling)
        new_tokens = output[:, inputs["input_ids"].shape[1] :]
        return tokenizer.batch_decode(new_tokens, skip_special_tokens=True)

    return ask


def date_cases():
    for today, day in enumerate(DAYS):
        for word, step in (("after", 1), ("before", -1)):
            expected = DAYS[(today + step) % 7]
            yield {"prompt": f"Which day comes {word} {day}?", "expected": expected, "tags": word}
    draw = random.Random(0)
    for _ in range(14):
        start = datetime.date(2023, 1, 1) + datetime.timedelta(draw.randrange(700))
        days = draw.randrange(2, 20)
        yield {
            "prompt": f"{start} plus {days} days, as YYYY-MM-DD:",
            "expected": str(start + datetime.timedelta(days)),
            "tags": "add days",
        }


def code_cases():
    holes = {
        "function": ("def {name}(x):\n", 4),
        "method": ("class A:\n    def {name}(self, x):\n", 8),
    }
    for name in ["double", "square", "negate", "half", "cube", "first", "last", "size"]:
        for tag, (template, indent) in holes.items():
            prefix = template.format(name=name)
            yield {
                "prompt": f"Write only the next line.\n{prefix}",
                "expected": f"return {BODIES[name]}",
                "indent": indent,
                "tags": tag,
            }


BODIES = {
    "double": "x * 2",
    "square": "x ** 2",
    "negate": "-x",
    "half": "x / 2",
    "cube": "x ** 3",
    "first": "x[0]",
    "last": "x[-1]",
    "size": "len(x)",
}
REQUESTS = {
    "get_weather": [f"Will it rain in {city}?" for city in ("Oslo", "Lima", "Taipei", "Cairo")]
    + [f"How warm is it in {city}?" for city in ("Rome", "Perth", "Quito", "Seoul")],
    "send_email": [f"Email {who} that I am late." for who in ("my boss", "the team", "HR", "Mum")]
    + [f"Write to {who} about the bill." for who in ("the bank", "sales", "support", "Dad")],
    "set_alarm": [f"Wake me at {hour}." for hour in ("six", "seven", "noon", "dawn")]
    + [f"Ring at {hour} pm." for hour in (2, 4, 8, 9)],
}


def tool_cases():
    for tool, requests in REQUESTS.items():
        for request in requests:
            yield {
                "prompt": f"Name the function to call for: {request}",
                "expected": tool,
                "tools": list(REQUESTS),
                "tags": tool,
            }


def test_date_arithmetic(accuracy, ask):
    remedies = {"answer only": "{prompt} Give only the answer."}
    settings = {"max_new_tokens": 14}
    accuracy.behaviour(date_cases(), ask, settings=settings, remedies=remedies, **OPTIONS)


def test_code_infilling(accuracy, ask):
    accuracy.behaviour(code_cases(), ask, settings={"max_new_tokens": 22}, **OPTIONS)


def test_tool_choice(accuracy, ask):
    accuracy.behaviour(tool_cases(), ask, settings={"max_new_tokens": 14}, **OPTIONS)
