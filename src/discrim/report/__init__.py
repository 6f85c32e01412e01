"""One table model, and its renderings for the terminal, the web, notebooks and workbooks."""
