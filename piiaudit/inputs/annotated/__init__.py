"""Text with labelled spans, in the formats that annotation tools write."""
