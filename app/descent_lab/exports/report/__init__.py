"""A table's segments as a report: one HTML file to read and print, or a workbook."""
