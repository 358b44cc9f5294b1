"""PDF files. PDFium gives each letter and its place, and the places show superscripts, strikes and columns."""
