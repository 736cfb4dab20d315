"""A model as an Excel workbook, for stewards."""
