"""The model's keys as data, for the JSON Schema, the workbook and conversions."""
