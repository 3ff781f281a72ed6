"""CSV, TSV and plain lists."""
