"""The language server: underlines, hovers and quick fixes for a document as it is typed."""
