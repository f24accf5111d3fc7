"""Pure steps from input to stored rows: target lists, document parsers, facts and parts."""
