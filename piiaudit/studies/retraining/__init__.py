"""Does training on synthetic copies with the worst-served names help, and what does it cost?"""
