"""Reading links to GitHub, and to pages and documents, where the admin allows them."""
