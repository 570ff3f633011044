"""The data folder: one SQLite file, and the archives of uploaded bots. Each module holds the queries of one subject."""
