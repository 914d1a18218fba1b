"""Where the table lies in a grid of cells, as text files and workbooks have them."""
