"""Office files. anydoc converts them, once what it would drop or misread is spelled out in their XML."""
