"""Word processors' documents, spreadsheets, slides and e-books."""
