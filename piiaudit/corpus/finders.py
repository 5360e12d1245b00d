"""Names the finders that can mark a person in a real message, as a file of templates spells them."""

# Any other finder is a model, under the model's name.
LIST = "list"
EXPORT = "export"
WORDING = "wording"
CENSUS = "census"
ANNOTATION = "annotation"
REVIEWER = "reviewer"
FINDERS = {
    LIST: "your list of names",
    EXPORT: "the file's other columns or headers",
    WORDING: "the wording round them",
    CENSUS: "the Census's first names",
    ANNOTATION: "the file's own annotations",
    REVIEWER: "a reviewer",
}
MAY_HOLD_NAMES = "Without a review, a name that is also an ordinary word may have stayed in a template."
