"""Web pages. turbohtml parses and converts them, once what a browser shows by styles is spelled out."""
