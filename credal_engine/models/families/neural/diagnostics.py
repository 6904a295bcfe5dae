"""Whether the sampler's networks can be trusted, as figures and in words."""

from dataclasses import dataclass

CHECKED_ROWS = 200
HIGHEST_R_HAT = 1.05
LEAST_EFFECTIVE_SIZE = 100


@dataclass(frozen=True)
class SamplerCheck:
    name: str
    figure: str
    aim: str
    meaning: str
    warning: str | None
    """What is wrong and what to do, if the figure is poor."""


@dataclass(frozen=True)
class Diagnostics:
    """`r_hat` and `effective_size` are the worst over the checked training rows."""

    chains: int
    r_hat: float
    effective_size: int
    divergences: int

    @property
    def findings(self) -> tuple[SamplerCheck, ...]:
        return self._agreement(), self._independence(), self._accuracy()

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(finding.warning for finding in self.findings if finding.warning)

    def _agreement(self) -> SamplerCheck:
        warning = (
            f"The neural network's sampler has not settled (R-hat {self.r_hat:.3f}, above "
            f"{HIGHEST_R_HAT}), so its probabilities may change with the seed. Use more draws."
        )
        return SamplerCheck(
            "R-hat",
            f"{self.r_hat:.3f}",
            f"at most {HIGHEST_R_HAT}",
            "Whether separate chains, and the two halves of each, give the same probabilities. "
            "1 is full agreement.",
            warning if self.r_hat > HIGHEST_R_HAT else None,
        )

    def _independence(self) -> SamplerCheck:
        warning = (
            f"The neural networks drawn are worth only {self.effective_size} independent ones "
            f"(effective sample size; aim for {LEAST_EFFECTIVE_SIZE}), so the probabilities are "
            "rough. Use more draws or chains."
        )
        return SamplerCheck(
            "Effective sample size",
            f"{self.effective_size:,}",
            f"at least {LEAST_EFFECTIVE_SIZE}",
            "Each network resembles the one before it. This is how many unrelated networks "
            "would tell as much.",
            warning if self.effective_size < LEAST_EFFECTIVE_SIZE else None,
        )

    def _accuracy(self) -> SamplerCheck:
        warning = (
            f"The neural network's sampler diverged on {self.divergences:,} of its steps, so some "
            "plausible networks may be missing. Try the Gaussian prior, or look for extreme "
            "values in the features."
        )
        return SamplerCheck(
            "Divergences",
            f"{self.divergences:,}",
            "none",
            "Steps on which the sampler lost its way. Many of them mean that it missed some "
            "plausible networks.",
            warning if self.divergences else None,
        )
