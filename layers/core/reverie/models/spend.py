"""What a model call cost, and who served it."""

from dataclasses import dataclass, replace

BUILTIN = "builtin"


@dataclass(frozen=True, slots=True)
class Spend:
    model: str
    provider: str
    cost_usd: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0

    def plus(self, other: "Spend") -> "Spend":
        """Both calls together, under this one's model and provider."""
        return replace(
            self,
            cost_usd=self.cost_usd + other.cost_usd,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )
