"""From blocks to a terminal, HTML, Markdown or a notebook."""
