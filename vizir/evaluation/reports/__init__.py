"""Results for people: as a web page, a spreadsheet or JSON."""
