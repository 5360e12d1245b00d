"""The check that keeps every function at radon's grade C or better."""

import pytest

from scripts import check_complexity


def function_of(complexity, indent=""):
    """Each `or` adds one, and none of them is a branch that ruff would count."""
    return f"{indent}def dense(x):\n{indent}    return {' or '.join(['x'] * complexity)}\n"


@pytest.mark.parametrize(("opening", "indent"), [("", ""), ("class A:\n", "    "), ("def outer():\n", "    ")])
def test_the_limit_holds_for_functions_methods_and_nested_functions(opening, indent):
    assert check_complexity.problems_in("a.py", opening + function_of(20, indent)) == []
    (problem,) = check_complexity.problems_in("a.py", opening + function_of(21, indent))
    assert "dense has a complexity of 21" in problem
