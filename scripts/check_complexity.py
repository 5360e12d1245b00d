"""Fail if any function is more tangled than radon's grade C.

radon counts every `and`, `or`, comprehension and conditional expression, which ruff's C901 does not.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from radon.visitors import ComplexityVisitor, Function

ROOT = Path(__file__).resolve().parent.parent
CHECKED = ("app.py", "benchmarks/**/*.py", "pages/*.py", "piiaudit/**/*.py", "scripts/*.py", "tests/**/*.py")
HIGHEST_IN_GRADE_C = 20


def functions_in(source: str) -> Iterator[Function]:
    """Yield every function, method and nested function of a module, each with its complexity."""
    visitor = ComplexityVisitor.from_code(source)
    waiting = [*visitor.functions, *(method for cls in visitor.classes for method in cls.methods)]
    while waiting:
        function = waiting.pop()
        yield function
        waiting += function.closures


def problems_in(file: str, source: str) -> list[str]:
    """Describe each function of a file that is too complex."""
    return [
        f"{file}:{function.lineno}: {function.name} has a complexity of {function.complexity}, over the limit of "
        f"{HIGHEST_IN_GRADE_C}. Split it into named steps."
        for function in functions_in(source)
        if function.complexity > HIGHEST_IN_GRADE_C
    ]


def main() -> None:
    """Check the whole project, and exit with status 1 if there is a problem."""
    problems = []
    for path in sorted(path for pattern in CHECKED for path in ROOT.glob(pattern)):
        problems += problems_in(path.relative_to(ROOT).as_posix(), path.read_text(encoding="utf-8"))
    print("\n".join(problems) or "No function is too complex.")
    sys.exit(1 if problems else 0)


if __name__ == "__main__":
    main()
