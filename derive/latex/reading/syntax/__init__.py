"""Text to untyped trees: `macros`, `tokeniser`, then `layout` for a display and `grammar` for each side."""
