"""Presents a name audit's results: its sentences, charts, tables, report and workbook."""
