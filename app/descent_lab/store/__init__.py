"""The data folder: an SQLite database and the files of the datasets."""
