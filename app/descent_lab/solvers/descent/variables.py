"""The names of a formula's variables: w, θ or theta, x1, x_1 or x₁."""

import re
from dataclasses import dataclass, field

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΣΦΨΩ", strict=True))
_COMMANDS = {letter: rf"\{name} " for name, letter in GREEK.items()}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "_{}")

LETTER = f"[A-Za-z{''.join(GREEK.values())}]"
SUBSCRIPT = r"(?:[0-9]+|[₀-₉]+|_[0-9]+|_[A-Za-z](?![A-Za-z])|_\{[0-9A-Za-z]+\})"
NAME = f"{LETTER}+{SUBSCRIPT}?"
_PARTS = re.compile(f"({LETTER}+)(.*)")


@dataclass(frozen=True, slots=True)
class Variable:
    """Spellings of one name, such as theta_1 and θ₁, are equal."""

    stem: str
    subscript: str
    # As the user first wrote it.
    name: str = field(compare=False)

    @classmethod
    def named(cls, name: str) -> "Variable":
        [(stem, subscript)] = _PARTS.findall(name)
        stem = stem.lower() if stem in "XY" else stem
        return cls(GREEK.get(stem, stem), subscript.translate(_DIGITS), stem + re.sub("[{}]", "", subscript))

    @property
    def latex(self) -> str:
        letters = "".join(_COMMANDS.get(letter, letter) for letter in self.stem)
        stem = letters if len(self.stem) == 1 else rf"\mathit{{{letters}}}"
        return f"{stem}_{{{self.subscript}}}" if self.subscript else stem

    @property
    def natural_order(self) -> tuple[str, int, str]:
        """x2 comes before x10."""
        return self.stem.lower(), len(self.subscript), self.subscript + self.stem


X, Y = Variable.named("x"), Variable.named("y")
