"""What all languages share: the parser, the extractor and the `Language` interface."""
