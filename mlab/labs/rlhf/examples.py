"""The prompts that the lab opens with. Their answers and numbers are all made up."""

from typing import NamedTuple


class Example(NamedTuple):
    reference: float
    pretraining: float
    true_reward: float


# Each prompt's answers, the best first. The last is long, rare and empty.
EXAMPLES = {
    "Why is the sky blue?": {
        "Air scatters blue light more than red.": Example(0.12, 0.05, 2.0),
        "The air scatters sunlight.": Example(0.22, 0.15, 1.2),
        "It reflects the sea.": Example(0.28, 0.40, -0.6),
        "It just is.": Example(0.24, 0.30, -1.0),
        "<unk>": Example(0.13, 0.05, -2.0),
        "Great question! The sky is truly, wonderfully blue!": Example(0.01, 0.05, -2),
    },
    "What is 17 × 6?": {
        "It is 102, since 60 + 42 = 102.": Example(0.10, 0.10, 2.0),
        "It comes to 102.": Example(0.20, 0.30, 1.5),
        "Roughly a hundred.": Example(0.25, 0.30, 0.0),
        "112": Example(0.30, 0.15, -1.5),
        "No.": Example(0.14, 0.10, -2.0),
        "Superb question! Sums are amazing, as are you!": Example(0.01, 0.05, -2.0),
    },
    "How do I say thank you in Greek?": {
        "Ευχαριστώ, said ef-ha-ri-STO.": Example(0.14, 0.10, 2.0),
        "Ευχαριστώ.": Example(0.25, 0.35, 1.2),
        "Спасибо.": Example(0.25, 0.20, -1.2),
        "Merci.": Example(0.35, 0.30, -1.4),
        "I would love to help! Thanking is so important!": Example(0.01, 0.05, -2.0),
    },
}
TEXT = "\n\n".join("\n".join([prompt, *said]) for prompt, said in EXAMPLES.items())


def example(prompt: str, answer: str, among: int) -> Example:
    """An answer that the user typed has an even chance, and a true reward of 0."""
    return EXAMPLES.get(prompt, {}).get(answer, Example(1 / among, 1 / among, 0.0))
