"""One module for each group of commands.

Each has `register(app)`, and imports anything heavy inside the command, so that `arena --help` stays quick.
"""
