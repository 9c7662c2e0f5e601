"""The extractor service, which turns pictures into descriptions."""
