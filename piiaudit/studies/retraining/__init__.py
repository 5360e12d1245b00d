"""This study asks whether training on synthetic copies with the worst-served names helps, and what it costs."""
