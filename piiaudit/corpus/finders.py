"""Who can find the person that a slot replaces, by the names that a file of templates gives them."""

# Any other finder is a model, under the model's name.
LIST, EXPORT, WORDING, CENSUS, ANNOTATION, REVIEWER = "list", "export", "wording", "census", "annotation", "reviewer"
FINDERS = {
    LIST: "your list of names",
    EXPORT: "the file's other columns or headers",
    WORDING: "the wording round them",
    CENSUS: "the Census's first names",
    ANNOTATION: "the file's own annotations",
    REVIEWER: "a reviewer",
}
# Each of these is enough by itself.
SURE = frozenset(FINDERS) - {CENSUS}
MAY_HOLD_NAMES = "Finders miss names, so a template that nobody has reviewed may still hold a real person's name."
