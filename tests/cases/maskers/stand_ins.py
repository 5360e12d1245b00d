"""Small maskers, one for each kind of reply. Run from this folder."""

import re

NAME = re.compile(r"Tavia Morrick|Orrin Velde|Dastan Orle jr\.|Kelvar J\. Quast|O'Varra")


def each(function):
    return lambda texts: [function(text) for text in texts]


def hide(text):
    return NAME.sub("[PERSON]", text)


name_in_tag = each(lambda t: NAME.sub(lambda m: "[PERSON_" + m[0].upper().replace(" ", "_") + "]", t))
explains = each(lambda t: f"{hide(t)}\n\nI took out {NAME.search(t)[0]}.")
nothing_found = each(lambda t: "No PII found.")
cut_short = each(lambda t: " ".join(t.split()[:4]))
adds_full_stop = each(lambda t: hide(t) + ".")
joined_initials = each(lambda t: NAME.sub(lambda m: "".join(w[0] for w in m[0].split()), t))
html_escapes = each(lambda t: t.replace("'", "&#39;"))
says_per = each(lambda t: [(*m.span(), "PER", 0.9) for m in NAME.finditer(t)])
