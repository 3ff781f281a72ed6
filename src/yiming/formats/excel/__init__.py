"""Spreadsheets. A workbook that was read is written back with only the changed cells altered."""
