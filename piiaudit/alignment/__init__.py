"""Works out which spans of a text were hidden, for maskers that return only the redacted text.

`ranges.hidden_ranges` is the way in. It reads the usual replies directly (`shortcuts`). Any other reply is unwrapped
(`wrapping`), cut into `tokens` and matched with the text (`pairs`). Each stretch that differs (`gaps`) is searched for
pieces of what it replaced (`remnants`), and the whole reply for the names (`traces`). A reply that is no redaction of
the text is left unscored (`invalid_replies`, `answers`).

`documents.read_redaction` is the way in for a text that may be long and name several people. It reads the usual replies
directly too (`placeholders`), matches the others in short stretches (`anchors`), and seeks a name only in its own place
and in what the reply adds. A reply that lacks whole `passages` is unscored.
"""
