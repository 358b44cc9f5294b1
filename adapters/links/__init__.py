"""Reading links to GitHub, and to pages and documents, where the admin allows them."""

from adapters.links.listed import open_links

__all__ = ["open_links"]
